using System.Diagnostics;

namespace NormalizedSync.Tracing.Traces;

/// <summary>Keeps the costly tracks on while the target can afford them, and cuts them into slices while it cannot. It outlasts a recording.</summary>
/// <param name="target">Whom to record.</param>
/// <param name="tool">Starts a process for the <see cref="HeapFeed"/>.</param>
internal sealed class Pacer(TargetProcess target, ProcessStartInfo tool) : IDisposable
{
    /// <summary>The runtime sends its events this often, and counts processor time in tenths of it.</summary>
    private static readonly TimeSpan s_look = TimeSpan.FromMilliseconds(100);

    private readonly Process? _process = ProcessFacts.Try(() => Process.GetProcessById(target.Pid));
    private readonly Stopwatch _clock = Stopwatch.StartNew();
    private readonly CompilerTime _compiler = new(target.Pid);
    private readonly Dictionary<Role, TimeSpan> _restsUntil = [];

    // The latest readings. Only what lasts through all of them is load.
    private readonly Queue<double> _cores = new([0, 0, 0]);
    private (TimeSpan At, TimeSpan? Cpu) _lastLook;
    private Load _load;

    public HeapFeed Heap { get; } = new(tool, target.Pid);

    /// <summary>Null once the target has ended.</summary>
    public TimeSpan? CpuTime
    {
        get
        {
            lock (_clock)
            {
                _process?.Refresh();
                return ProcessFacts.Try(() => _process?.TotalProcessorTime);
            }
        }
    }

    /// <summary>Starts the track before it returns, unless it is due to rest. The task ends when the track has stopped.</summary>
    public Task Run(Track track, CancellationToken stop)
    {
        bool isOn = !IsResting(track.Role) && TryStart(track);
        return Task.Factory.StartNew(
            () =>
            {
                while (isOn || (Rest(track.Role, stop) && TryStart(track)))
                {
                    Record(track, stop);
                    isOn = false;
                }
            },
            CancellationToken.None,
            TaskCreationOptions.LongRunning,
            TaskScheduler.Default);
    }

    public void Dispose()
    {
        _process?.Dispose();
        Heap.Dispose();
    }

    private static bool TryStart(Track track)
    {
        try
        {
            track.Start();
            return true;
        }
        catch (Exception failure) when (TargetProcess.IsConnectionError(failure))
        {
            return false;
        }
    }

    private void Record(Track track, CancellationToken stop)
    {
        (TimeSpan on, TimeSpan off) = Load.Slices(track.Role);
        (TimeSpan from, long bytes) = (_clock.Elapsed, track.Bytes);
        bool isSlice = Look().IsTooHighFor(track.Role);
        while (!stop.WaitHandle.WaitOne(isSlice ? on : s_look) && !isSlice && !track.HasEnded && !Look(Rate(_clock.Elapsed)).IsTooHighFor(track.Role))
        {
        }

        // A slice's events have all arrived only when it has stopped.
        (TimeSpan to, bool hasEnded) = (_clock.Elapsed, track.HasEnded);
        _ = Look();
        track.Stop();
        lock (_clock)
        {
            _load = _load with { AwaitBytes = (isSlice ? Rate(to) : null) ?? _load.AwaitBytes };

            // A fixed period could keep in step with the program's own.
            if (hasEnded || ((isSlice || !stop.IsCancellationRequested) && _load.IsTooHighFor(track.Role)))
            {
                _restsUntil[track.Role] = to + (off * (0.75 + (Random.Shared.NextDouble() / 2)));
                Heap.IsSliced |= track.Role == Role.Awaits;
            }
        }

        double? Rate(TimeSpan now)
        {
            double rate = (track.Bytes - bytes) / (now - from).TotalSeconds;
            (from, bytes) = (now, track.Bytes);
            return track.Role == Role.Awaits ? rate : null;
        }
    }

    /// <summary>False if it is to stop instead.</summary>
    private bool Rest(Role role, CancellationToken stop)
    {
        while (IsResting(role) && !stop.WaitHandle.WaitOne(s_look))
        {
        }

        return !stop.IsCancellationRequested;
    }

    // A rest ends with the load. A busy service that falls idle may have stalled, so that is not waited out.
    private bool IsResting(Role role)
    {
        lock (_clock)
        {
            Load load = Look();
            bool isLoaded = !(load with { Cores = _cores.Last() }).IsIdle && (load with { Cores = _cores.Max() }).IsTooHighFor(role);
            return _clock.Elapsed < _restsUntil.GetValueOrDefault(role) && (isLoaded || _lastLook.Cpu is null);
        }
    }

    private Load Look(double? awaitBytes = null)
    {
        lock (_clock)
        {
            TimeSpan now = _clock.Elapsed;
            if (now - _lastLook.At >= s_look || _lastLook.Cpu is null)
            {
                TimeSpan? cpu = CpuTime;
                _cores.Enqueue((cpu - _lastLook.Cpu - _compiler.Lap()) / (now - _lastLook.At) ?? 0);
                _ = _cores.Dequeue();
                _load = _load with { Cores = _cores.Min() };
                _lastLook = (now, cpu);
            }

            return _load = _load with { AwaitBytes = awaitBytes ?? _load.AwaitBytes };
        }
    }
}
