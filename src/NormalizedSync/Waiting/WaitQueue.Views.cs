namespace NormalizedSync.Waiting;

// What wait handles, counts and watches need from a queue.
internal sealed partial class WaitQueue
{
    /// <summary>The handle that follows the word. From the first call on, the word stays guarded so that no change is missed.</summary>
    public HandleMirror AttachMirror()
    {
        HandleMirror mirror = Mirror ?? Atomic.Publish(ref _mirror, new HandleMirror(Target));
        try { }
        finally
        {
            Enter();
            Exit();
        }

        return mirror;
    }

    /// <summary>The queued waiters of this mode.</summary>
    public int Count(WaitMode mode)
    {
        int count = 0;
        try { }
        finally
        {
            _guard.Enter();
            for (Waiter? waiter = (mode == WaitMode.Shared ? _shared : _line).First; waiter is not null; waiter = waiter.Next)
            {
                count += waiter.Mode == mode ? 1 : 0;
            }

            _guard.Exit();
        }

        return count;
    }

    /// <summary>When the first queued task began to wait, or null if there is none.</summary>
    public long? FirstTaskSince()
    {
        long? since;
        try { }
        finally
        {
            _guard.Enter();
            Waiter? first = _tasks == 0 ? null : _line.First;
            while (first is ThreadWaiter)
            {
                first = first.Next;
            }

            since = first?.SinceOrFromNow();
            _guard.Exit();
        }

        return since;
    }

    /// <summary>Asks the holder to fill out a note as it releases. Null if nobody waits any more, or it has released since that time.</summary>
    public ReleaseNote? Flag(long lastRelease)
    {
        if ((_line.First ?? _shared.First) is not { } first)
        {
            return null;
        }

        var fresh = new ReleaseNote(first.Mode, first.ThreadId);
        ReleaseNote? note;
        try { }
        finally
        {
            Enter();
            note = first.QueuedIn == this && LastRelease == lastRelease && !fresh.WaiterFits(Target, _copy) ? _flag ??= fresh : null;
            Exit();
        }

        return note;
    }

    private ReleaseNote? TakeFlagIfReleased()
    {
        ReleaseNote note = _flag!;
        if (note.WaiterFits(Target, _copy))
        {
            _flag = null;
            return note;
        }

        // Readers that overlap may never all be gone, and a flag that stayed would send each of them through the guard.
        if (IsEmpty && Target.Owner == 0)
        {
            _flag = null;
            note.Abandon();
        }

        return null;
    }
}
