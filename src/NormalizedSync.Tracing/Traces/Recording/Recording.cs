using System.Diagnostics;

namespace NormalizedSync.Tracing.Traces;

/// <summary>The tracks of one stretch of time: the events all through it, and samples, awaits and looks at the heap as far as the target can afford them.</summary>
internal sealed class Recording : IDisposable
{
    private readonly TargetProcess _target;
    private readonly Pacer _pacer;
    private readonly List<Track> _tracks = [];
    private readonly List<Task> _paced = [];
    private readonly CancellationTokenSource _stop = new();
    private readonly Dictionary<int, string> _threadNames = [];
    private readonly FileStream _looks = Track.TemporaryFile();
    private (long At, TimeSpan? Cpu) _start;
    private double? _busyCores;
    private Part[]? _parts;

    private Recording(TargetProcess target, Pacer pacer) => (_target, _pacer) = (target, pacer);

    /// <summary>True before <see cref="Stop"/> if the target has ended.</summary>
    public bool HasEnded => _tracks[0].HasEnded;

    public long Bytes => _tracks.Sum(track => track.Bytes);

    /// <param name="target">Whom to record.</param>
    /// <param name="pacer">Knows what the target can afford.</param>
    /// <param name="sample">Whether to run the sampler.</param>
    /// <param name="namesFirst">Begins with a rundown, so that the code has names also if the target is killed.</param>
    /// <param name="namesLast">Ends with one, where other tools expect it.</param>
    public static Recording Start(TargetProcess target, Pacer pacer, bool sample, bool namesFirst, bool namesLast)
    {
        var recording = new Recording(target, pacer);
        try
        {
            recording.Add(Role.Events, namesLast).Start();
            if (namesFirst)
            {
                recording.TakeNames();
            }

            foreach (Role role in sample ? [Role.Awaits, Role.Samples] : new[] { Role.Awaits })
            {
                recording._paced.Add(pacer.Run(recording.Add(role, endsWithRundown: false), recording._stop.Token));
            }

            pacer.Heap.WriteTo(recording._looks);
            recording._start = (Stopwatch.GetTimestamp(), pacer.CpuTime);
            return recording;
        }
        catch (Exception failure) when (TargetProcess.IsConnectionError(failure))
        {
            recording.Dispose();
            throw new TracingException($"Cannot record {target}: {failure.Message}");
        }
    }

    /// <summary>One capture of recordings that have stopped, each of which began before the last one ended.</summary>
    public static Capture Join(params IReadOnlyList<Recording> recordings)
    {
        TargetProcess target = recordings[0]._target;
        Dictionary<int, string> names = recordings.SelectMany(each => each._threadNames).GroupBy(name => name.Key).ToDictionary(name => name.Key, name => name.Last().Value);
        return new(
            new(target.Name, target.Runtime.ToString(), recordings.Average(each => each._busyCores), Stopwatch.Frequency, names),
            [.. recordings.SelectMany(each => each._parts ??= [.. each._tracks.SelectMany(track => track.Parts), new(Role.Looks, each._looks.SafeFileHandle, 0, each._looks.Length)])]);
    }

    /// <summary>Notes what is gone once the target has ended. It is to be called a few times a second.</summary>
    public void Look()
    {
        ProcessFacts.AddThreadNames(_target.Pid, _threadNames);
        _busyCores = (_pacer.CpuTime - _start.Cpu) / Stopwatch.GetElapsedTime(_start.At) ?? _busyCores;
    }

    public void TakeNames()
    {
        Track names = Add(Role.Names, endsWithRundown: true);
        _parts = null;
        try
        {
            names.Start();
            names.Stop();
        }
        catch (Exception failure) when (TargetProcess.IsConnectionError(failure))
        {
            // The target has ended. Its events may still have named its code.
        }
    }

    public void Stop()
    {
        _pacer.Heap.Leave(_looks);
        _stop.Cancel();
        Task.WhenAll(_paced).GetAwaiter().GetResult();
        _tracks[0].Stop();
    }

    public void Dispose()
    {
        _stop.Cancel();
        _ = Task.WaitAny(Task.WhenAll(_paced));
        _pacer.Heap.Leave(_looks);
        _looks.Dispose();
        _tracks.ForEach(track => track.Dispose());
        _stop.Dispose();
    }

    private Track Add(Role role, bool endsWithRundown)
    {
        _tracks.Add(new(_target, role, endsWithRundown));
        return _tracks[^1];
    }
}
