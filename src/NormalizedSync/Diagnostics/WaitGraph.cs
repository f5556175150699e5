namespace NormalizedSync.Diagnostics;

/// <summary>The current waits of the process: what is waited for, who owns it, and what that thread waits for. Reading it takes linear time.</summary>
/// <remarks>
/// The threads run meanwhile, so a cycle may be pieced together from different moments. It is real if each of its threads is
/// still in the same wait after all owners were read: a thread cannot exit a lock while it waits.
/// </remarks>
internal sealed class WaitGraph
{
    private readonly Dictionary<Key, WaitLine> _lines = [];
    private readonly Dictionary<nint, WaitSnapshot> _innermost = [];
    private readonly Dictionary<Key, WaitSnapshot> _monitorHolders = [];
    private Dictionary<nint, ThreadRecord>? _threads;

    public WaitGraph()
    {
        foreach (WaitSnapshot wait in WaitSnapshot.All())
        {
            _innermost[wait.Thread.Id] = wait;
            foreach (object gate in wait.StackRequest?.Held ?? [])
            {
                _monitorHolders[new Key(gate)] = wait;
            }

            // Spin locks are structs, so the waiters of one cannot be told from those of another.
            if (wait.Subject.Kind != WaitKind.SpinLock)
            {
                Add(wait.Target, wait.Subject, wait.Since).Threads.Add(wait);
            }
        }

        foreach (QueueListing listing in QueueListing.All)
        {
            if (listing.Target?.Queue is { Tasks: > 0 and int tasks } queue && queue.FirstTaskSince() is { } since)
            {
                Add(queue.Target, WaitSubject.Of(queue.Target), since).Tasks = tasks;
            }
        }

        var path = new List<WaitLine>();
        foreach (WaitLine line in Lines)
        {
            Follow(line, path);
        }
    }

    /// <summary>Read first: a wait may end just after it is seen, and must not be reported as longer than it was.</summary>
    public long Now { get; } = Clock.Now;

    public ICollection<WaitLine> Lines => _lines.Values;

    /// <summary>The innermost wait of each thread that waits.</summary>
    public ICollection<WaitSnapshot> Waits => _innermost.Values;

    private static bool IsOwnerStillBlocked(WaitLine line) => line.OwnerWait!.IsStillBlocked;

    private WaitLine Add(IWaitable? target, WaitSubject subject, long since)
    {
        var key = new Key(target, subject);
        if (!_lines.TryGetValue(key, out WaitLine? line))
        {
            _lines[key] = line = new WaitLine(target, subject);
        }

        line.Since = Math.Min(line.Since, since);
        return line;
    }

    /// <summary>Reads owners as far as the chain is new, and then diagnoses its lines from the far end back.</summary>
    private void Follow(WaitLine first, List<WaitLine> path)
    {
        path.Clear();
        WaitLine? end = first;
        for (; end is { Root: null }; end = end.Next)
        {
            // Until it is diagnosed, this marks the line as on the present path.
            end.Root = first;
            path.Add(end);
            ReadOwner(end);
        }

        int tail = path.Count;
        if (end?.Root == first && path.IndexOf(end) is >= 0 and int start)
        {
            List<WaitLine> cycle = path.GetRange(start, path.Count - start);
            ContentionCause? cause = cycle.TrueForAll(IsOwnerStillBlocked) ? ContentionCause.Deadlock : null;
            cycle.ForEach(line => Diagnose(line, end, cycle.Count, cause));
            tail = start;
        }

        for (int i = tail - 1; i >= 0; i--)
        {
            WaitLine line = path[i];
            if (line.Next is { } next)
            {
                Diagnose(line, next.Root!, next.ChainLength + 1, next.Cause >= ContentionCause.OwnerEnded && IsOwnerStillBlocked(line) ? next.Cause : null);
            }
            else
            {
                bool hasEnded = line.Owner != 0 && line.OwnerRecord is not { Thread.IsAlive: true } && line.Target!.Owner == line.Owner;
                Diagnose(line, line, line.Owner == 0 ? 0 : 1, hasEnded ? ContentionCause.OwnerEnded : null);
            }
        }
    }

    private void ReadOwner(WaitLine line)
    {
        if (!line.Subject.IsOwnable)
        {
            return;
        }

        var ordinary = line.Target as MonitorLine;

        // What a thread has told holds only while the wait in which it did so lasts.
        line.Owner = ordinary is not null && _monitorHolders.TryGetValue(new Key(ordinary.Gate), out WaitSnapshot? told) && told.IsStillWaiting
            ? told.Thread.Id
            : line.Target!.Owner;

        // Read after the owner, so that a thread that has only just got the lock is not blamed for the time before.
        line.LastRelease = ordinary?.LastRelease ?? line.Target!.Queue.LastRelease;
        if (line.Owner == 0)
        {
            return;
        }

        // A thread that has only just started may be missing from the table, and must not be taken for one that has ended.
        line.OwnerRecord = (_threads ??= ThreadRecord.ById()).TryGetValue(line.Owner, out ThreadRecord? record) ? record : ThreadRecord.Find(line.Owner);

        // An owner seen waiting for its own lock has just got it, is giving it up to wait for a pulse, or is upgrading.
        if (_innermost.TryGetValue(line.Owner, out WaitSnapshot? wait) && wait.Target != line.Target)
        {
            line.OwnerWait = wait;
            line.Next = wait.Subject.IsOwnable ? _lines[new Key(wait.Target, wait.Subject)] : null;
        }
    }

    private void Diagnose(WaitLine line, WaitLine root, int chainLength, ContentionCause? deadEnd)
    {
        line.Root = root;
        line.ChainLength = chainLength;
        line.Cause = deadEnd ?? (
            line.Owner == 0 && (line.Subject.Kind != WaitKind.Lock || line.Target is MonitorLine) ? ContentionCause.NoOwner
            : line.Owner != 0 && line.LastRelease - line.Since <= Math.Max(0, Now - line.Since) / 2 ? ContentionCause.LongHolder
            : ContentionCause.Convoy);
    }

    /// <summary>Compares by reference: an ordinary object, or a class derived from a primitive, may have its own idea of equality.</summary>
    private readonly record struct Key(object? Target, WaitSubject Subject = default)
    {
        public bool Equals(Key other) => Target == other.Target && Subject.Equals(other.Subject);

        public override int GetHashCode() => Target is null ? Subject.GetHashCode() : RuntimeHelpers.GetHashCode(Target);
    }
}
