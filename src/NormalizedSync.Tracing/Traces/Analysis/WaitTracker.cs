namespace NormalizedSync.Tracing.Traces;

/// <summary>
/// Adds up waits, from events and samples in the order of their times. A wait between a start and a stop event is timed exactly,
/// and the samples that fall in it add nothing. Any other sample stands for the real gap between rounds of the sampler.
/// </summary>
internal sealed class WaitTracker(Ledger ledger, HoldLog holds, bool isSampled)
{
    /// <summary>Past this many threads, those that have been silent for <see cref="SilenceMs"/> are taken to have ended.</summary>
    private const int ManyThreads = 2_048;
    private const double SilenceMs = 1_000;

    private readonly Dictionary<int, TracedThread> _threads = [];
    private readonly Dictionary<ulong, ContendedLock> _locks = [];
    private readonly Dictionary<int, Sample> _round = [];
    private readonly SampleGap _gap = new();
    private double _roundTime;
    private double _roundFrom;
    private int _pruneAt = ManyThreads;
    private Slice? _slice;
    private TracedThread[] _sampledBlockedOnPool = [];

    public IReadOnlyDictionary<int, TracedThread> Threads => _threads;

    public bool IsSampling => _slice is not null;

    /// <summary>The time for which samples showed threads in managed code.</summary>
    public double RunningMs { get; private set; }

    /// <summary>By the events, or by the latest samples.</summary>
    public int BlockedOnPool => _threads.Values.Where(thread => thread.Wait?.Stack is { IsOnPool: true, Type: not WaitType.None }).Union(_sampledBlockedOnPool).Count();

    /// <summary>The sampler starts on this slice, or stops.</summary>
    public void Switch(Slice? slice, double time)
    {
        EndRound(time);
        if (slice is null)
        {
            _gap.Begin(time);
        }
        else
        {
            _gap.End(time);
        }

        (_slice, _roundFrom) = (slice, time);
    }

    /// <summary>An event has shown that the thread's next sample is of another wait.</summary>
    public void EndStretch(int id) => _threads.GetValueOrDefault(id)?.EndStretch();

    public void Sample(int id, double time, ThreadStack stack, bool isRunning)
    {
        if (_slice is null)
        {
            return;
        }

        if (_round.ContainsKey(id))
        {
            EndRound((_roundTime + time) / 2);
        }

        _roundTime = _round.Count == 0 ? time : _roundTime;
        TracedThread thread = Thread(id, time);
        thread.HasMoved |= (thread.FirstSite ??= stack.SiteAddress) != stack.SiteAddress;
        if (thread.Wait is { } wait && (wait.Stack.SiteAddress != stack.SiteAddress || (wait.Woke is not null && stack.SiteAddress == 0)) && stack.Type != WaitType.SpinUntil)
        {
            Close(thread, wait.Woke ?? time);
        }

        // The owner of a semaphore's inner lock holds no permit by that.
        _round[id] = new(thread, stack, thread.Wait, thread.Wait is { Stack.Type: WaitType.Lock, Lock: { } contended } ? contended.Owner : 0, isRunning);
    }

    public void ContentionStart(int id, double time, ThreadStack stack, ulong lockId, int owner)
    {
        TracedThread thread = Thread(id, time);
        Close(thread, thread.Wait?.Woke ?? time);
        thread.HasMoved = true;
        ContendedLock contended = _locks.GetValueOrDefault(lockId) ?? (_locks[lockId] = new(lockId));
        BlameOwnerUnsampled(contended, time);
        contended.Owner = owner != 0 ? owner : contended.Owner;
        if (lockId != 0 && stack.Type == WaitType.Lock && contended.Waiters is [{ Wait.Stack: { Type: WaitType.Lock } other }, ..])
        {
            ledger.SiteOf(other).Join(ledger.SiteOf(stack));
        }

        contended.Waiters.Add(thread);
        thread.Wait = new(stack, time, contended);
    }

    public void ContentionStop(int id, double time)
    {
        TracedThread thread = Thread(id, time);
        if (thread.Wait is { Lock: { } contended } wait)
        {
            Close(thread, time);
            contended.Owner = id;
            thread.LastAcquired = (contended.Id, wait.Stack.Site);
        }
    }

    // A contended lock raises these too, inside its own pair of events.
    public void WaitStart(int id, double time, ThreadStack stack)
    {
        TracedThread thread = Thread(id, time);
        if (thread.Wait is { Lock: not null } wait && wait.Stack.SiteAddress == stack.SiteAddress)
        {
            wait.Woke = null;
            return;
        }

        Close(thread, thread.Wait?.Woke ?? time);
        thread.Wait = new(stack, time, null);
    }

    public void WaitStop(int id, double time)
    {
        TracedThread thread = Thread(id, time);
        if (thread.Wait is { Lock: not null } wait)
        {
            wait.Woke = time;
        }
        else
        {
            Close(thread, time);
        }
    }

    public void Finish()
    {
        _gap.End(ledger.Duration);
        foreach (TracedThread thread in _threads.Values)
        {
            thread.EndStretch();
            Close(thread, thread.Wait?.Woke ?? ledger.Duration);
        }
    }

    private TracedThread Thread(int id, double time)
    {
        if (_threads.Count >= _pruneAt)
        {
            foreach (TracedThread silent in _threads.Values.Where(thread => thread.Wait is null && thread.LastSeen < time - SilenceMs))
            {
                silent.EndStretch();
                _ = _threads.Remove(silent.Id);
            }

            _pruneAt = _threads.Count + ManyThreads;
        }

        TracedThread found = _threads.GetValueOrDefault(id) ?? (_threads[id] = new(id));
        found.LastSeen = time;
        return found;
    }

    private void Close(TracedThread thread, double end)
    {
        if (thread.Wait is not { Stack: var stack } wait)
        {
            return;
        }

        if (wait.Lock is { } contended)
        {
            BlameOwnerUnsampled(contended, end);
            _ = contended.Waiters.Remove(thread) && contended.Waiters.Count == 0 && _locks.Remove(contended.Id);
        }

        thread.Wait = null;
        thread.EndStretch();
        end = Math.Max(end, wait.Start);
        thread.TimedMs += end - wait.Start;
        if (!isSampled)
        {
            thread.Remember(stack, wait.Start, end);
        }

        // Without samples, the library's own event times its waits. The runtime sees at most the part that was spent parked.
        if (stack.Type != WaitType.None && (isSampled || !stack.IsOurs))
        {
            SiteTotals site = ledger.SiteOf(stack);
            ledger.AddWait(site, stack, thread.Id, wait.Start, end);

            // Contention inside a semaphore or an event is for its inner lock, and is not one of its waits.
            if (!stack.IsOurs && (wait.Lock is null || stack.Type == WaitType.Lock))
            {
                site.CountWait(wait.Start, end);
            }
            else
            {
                site.Stretches.Add(wait.Start, end);
            }
        }
    }

    private void EndRound(double to)
    {
        if (_round.Count == 0)
        {
            return;
        }

        (double from, double scale) = (_roundFrom, _slice!.ScaleOf(_roundFrom, to));
        foreach (Sample sample in _round.Values)
        {
            TracedThread thread = sample.Thread;
            thread.Remember(sample.Stack, from, to);
            HolderFinder.Log(holds, sample.Stack, from, to);
            RunningMs += sample.IsRunning ? (to - from) * scale : 0;
            SiteTotals? site = sample is { Wait: null, Waiting: { Type: not WaitType.None } stack } ? ledger.SiteOf(stack) : null;
            if (thread.Stretch?.Site != site)
            {
                thread.EndStretch();
            }

            if (sample.Wait is null)
            {
                _gap.Add(thread, sample.Stack, site, (to - from) * (scale - 1));
            }

            if (site is not null)
            {
                ledger.AddWait(site, sample.Stack, thread.Id, from, to);
                thread.Stretch = (site, thread.Stretch?.From ?? from, to);
            }
        }

        _sampledBlockedOnPool = [.. _round.Values.Where(sample => sample is { Wait: null, IsRunning: false, Waiting: { IsOnPool: true, Type: not WaitType.None } }).Select(sample => sample.Thread)];
        HolderFinder.Blame(ledger, holds, _round, from, to, scale);
        _round.Clear();
        _roundFrom = to;
    }

    // Events alone show no holder's stack. The best that they have is where the owner last waited for this lock.
    private void BlameOwnerUnsampled(ContendedLock contended, double time)
    {
        if (!isSampled && time > contended.Changed && _threads.GetValueOrDefault(contended.Owner) is { LastAcquired: { Site: { } taken } last } owner && last.Lock == contended.Id)
        {
            foreach (ThreadStack stack in contended.Waiters.Where(waiter => waiter != owner).Select(waiter => waiter.Wait!.Stack).Where(stack => stack.Type == WaitType.Lock))
            {
                ledger.SiteOf(stack).Holders.Add(new(taken, null, IsBlocked: false, IsInferred: true), time - contended.Changed);
                ledger.AddHolding(ledger.SiteOf(stack), owner.Id, contended.Changed, time);
            }
        }

        contended.Changed = Math.Max(contended.Changed, time);
    }
}
