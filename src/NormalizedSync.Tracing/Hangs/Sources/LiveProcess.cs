using System.Diagnostics;
using System.Globalization;
using System.Runtime.InteropServices;
using Microsoft.Diagnostics.Runtime;

namespace NormalizedSync.Tracing.Hangs;

/// <summary>A Linux process that is read without a dump. A pause only copies its stacks and its young objects, and they are interpreted while it runs again.</summary>
internal sealed class LiveProcess : IDisposable
{
    /// <summary>Room for a thread's registers on any architecture.</summary>
    public const int ContextSize = 2048;

    /// <summary>A heap up to this size is copied whole. Of a larger one the old objects are read as it runs: they seldom move.</summary>
    private const long MostHeapCopied = 64 << 20;

    private const int MostStackCopied = 1 << 20;

    /// <summary>A look during which a collection moved what was being read is repeated.</summary>
    private const int MostAttempts = 3;

    private static readonly TimeSpan s_collectionLimit = TimeSpan.FromSeconds(20);

    private readonly int _pid;
    private readonly DataTarget _attached;
    private readonly ProcessMemory _memory;
    private readonly DataTarget _target;
    private readonly ProgramCode _code;
    private readonly string _root;
    private Func<ClrRuntime>? _open;
    private ClrRuntime? _runtime;
    private int _pauses;

    /// <exception cref="UnauthorizedAccessException">This user may not read the process.</exception>
    public LiveProcess(int pid)
    {
        File.OpenHandle($"/proc/{pid}/mem").Dispose();
        (_pid, _root) = (pid, ProcessMemory.RootOf(pid));
        _attached = DataTarget.AttachToProcess(pid, suspend: false, DebuggingLibrary.Options);
        _memory = new(pid, _attached.DataReader);
        _target = new(_memory, DebuggingLibrary.Options);
        _code = new(_root);
    }

    public TimeSpan LongestPause { get; private set; }

    public ClrInfo? Runtime => _target.ClrVersions.FirstOrDefault();

    /// <summary>Finds out, before any pause, whether its runtime can be read.</summary>
    public bool Open() => (_open = Runtime is { } runtime ? DebuggingLibrary.Opener(runtime, $"Process {_pid}", _root) : null) is not null;

    public WaitGraph Look()
    {
        for (int attempt = 1; ; attempt++)
        {
            (Dictionary<int, (uint Id, long Wakeups)> threads, long takenAt) = Copy();
            WaitReader reader;
            try
            {
                reader = new(_runtime!, _code);
            }
            catch (Exception failure) when (attempt < MostAttempts && (DumpFile.IsDamage(failure) || failure is UnknownLayoutException))
            {
                continue;
            }

            // What has waited through a few collections is old, so young objects that keep moving hide nothing that lasts.
            if (reader.Heap.Unread.Count > 0 && attempt < MostAttempts)
            {
                continue;
            }

            if (reader.Heap.Unread.Any(kind => kind != GCSegmentKind.Generation0))
            {
                reader.Graph.Gaps.Add("Collections kept moving the heap while it was read, so tasks may be missing. Run this again, or on a dump.");
            }

            Dictionary<uint, long> wakeups = threads.Values.DistinctBy(thread => thread.Id).ToDictionary();
            foreach (Party thread in reader.Graph.Parties)
            {
                thread.Wakeups = wakeups.GetValueOrDefault(thread.OSThreadId);
            }

            reader.Graph.TakenAt = takenAt;
            return reader.Graph;
        }
    }

    public void Dispose()
    {
        _code.Dispose();
        _runtime?.Dispose();
        _target.Dispose();
        _attached.Dispose();
    }

    public static ulong StackPointer(byte[] context) => RuntimeInformation.ProcessArchitecture switch
    {
        Architecture.X64 => BitConverter.ToUInt64(context, 152),
        Architecture.Arm => BitConverter.ToUInt32(context, 56),
        _ => BitConverter.ToUInt64(context, 256),
    };

    private (Dictionary<int, (uint Id, long Wakeups)> Threads, long TakenAt) Copy()
    {
        for (long start = Stopwatch.GetTimestamp(); Stopwatch.GetElapsedTime(start) < s_collectionLimit; Thread.Sleep(Random.Shared.Next(2, 30)))
        {
            ulong[] pages = Rehearse(out long heapSize);
            _memory.Prepare(Math.Min(heapSize, MostHeapCopied) + (pages.Length << 13));
            Dictionary<int, (uint Id, long Wakeups)> threads = ProcessPause.ThreadsOf(_pid).ToDictionary(thread => thread, Identify);
            bool canWalk = false;
            long takenAt = Inspection.Now;
            TimeSpan pause = ProcessPause.While(_pid, stopped =>
            {
                // Flushing a runtime is not enough: ClrMD would keep what it first read of whether a collection is under way.
                _runtime = _open!();
                if (canWalk = _runtime.Heap.CanWalkHeap)
                {
                    Array.ForEach(pages, page => _memory.Copy(page, page + 1));
                    CopyStacks(stopped.Select(thread => (thread, (threads.TryGetValue(thread, out var known) ? known : Identify(thread)).Id)));
                    CopyHeap(_runtime.Heap);
                }
            });
            (_memory.Keeps, LongestPause) = (false, pause > LongestPause ? pause : LongestPause);
            _pauses++;
            if (canWalk)
            {
                return (threads, takenAt);
            }
        }

        throw new TracingException($"Process {_pid} has been in a garbage collection for {s_collectionLimit.TotalSeconds} s, and its heap cannot be read during one.");
    }

    // Reading the runtime's own records while they change gives nonsense, but shows which pages the pause must copy.
    private ulong[] Rehearse(out long heapSize)
    {
        _runtime?.Dispose();
        _runtime = null;
        _ = _memory.Clear();
        (_memory.Keeps, heapSize) = (true, 0);
        try
        {
            using ClrRuntime runtime = _open!();
            heapSize = runtime.Heap.Segments.Sum(segment => (long)segment.Length);
            _ = runtime.Threads.Length + runtime.Heap.EnumerateSyncBlocks().Count() + runtime.Heap.EnumerateAllocationContexts().Count() + runtime.EnumerateHandles().Count();
        }
        catch (Exception failure) when (DumpFile.IsDamage(failure))
        {
            // What it missed is read from the running process.
        }

        return _memory.Clear();
    }

    // In a pid namespace a thread has another id for itself. Each pause makes a blocked thread stop, and then block again.
    private (uint Id, long Wakeups) Identify(int thread)
    {
        Dictionary<string, string> status = ProcessTree.Status($"{_pid}/task/{thread}");
        return (
            status.TryGetValue("NSpid", out string? ids) ? uint.Parse(ids.Split('\t')[^1], CultureInfo.InvariantCulture) : (uint)thread,
            long.Parse(status.GetValueOrDefault("voluntary_ctxt_switches", "0"), CultureInfo.InvariantCulture) - (2 * _pauses));
    }

    private void CopyStacks(IEnumerable<(int Thread, uint Id)> threads)
    {
        ulong[] ends = [.. File.ReadLines($"/proc/{_pid}/maps").Select(line => ulong.Parse(line.AsSpan()[(line.IndexOf('-') + 1)..line.IndexOf(' ')], NumberStyles.HexNumber, CultureInfo.InvariantCulture))];
        _attached.DataReader.FlushCachedData();
        foreach ((int thread, uint id) in threads)
        {
            byte[] context = new byte[ContextSize];
            if (_attached.DataReader.GetThreadContext((uint)thread, 0, context) && StackPointer(context) is var top && ~Array.BinarySearch(ends, top | 1) is >= 0 and var index && index < ends.Length)
            {
                _memory.Registers[id] = context;
                _memory.Copy(top, Math.Min(ends[index], top + MostStackCopied));
            }
        }
    }

    private void CopyHeap(ClrHeap heap)
    {
        _ = _runtime!.Threads.Length + heap.EnumerateAllocationContexts().Count();
        long left = MostHeapCopied;
        bool fits = heap.Segments.Sum(segment => (long)segment.Length) <= left;
        foreach (ClrSegment segment in heap.Segments.OrderByDescending(segment => segment.Kind is GCSegmentKind.Pinned or GCSegmentKind.Generation1))
        {
            if ((fits || segment.Kind is not (GCSegmentKind.Generation2 or GCSegmentKind.Large)) && (long)segment.Length <= left)
            {
                left -= (long)segment.Length;
                _memory.Copy(segment.Start - (ulong)IntPtr.Size, segment.End);
            }
        }
    }
}
