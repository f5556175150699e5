namespace NormalizedSync.Diagnostics;

/// <summary>
/// The engine's observer. The end of a wait only adds to the library's own tables: the thread holds what it waited for by
/// then, so it must neither call a listener nor throw.
/// </summary>
internal sealed class Recorder : IWaitObserver
{
    private static Recorder? s_instance;

    // Until this time nobody listens. It is a time and not a flag because a meter cannot tell us of a new listener.
    private static long s_nextCheck;

    // One for each running watch, or null. The array is replaced, never changed.
    private static Subscription[]? s_watches;

    public static Recorder Instance => s_instance ??= new Recorder();

    public static void Attach(Subscription watch)
    {
        ReplaceWatches(watches => [.. watches, watch]);
        CheckAtNextWait();
    }

    public static void Detach(Subscription watch) => ReplaceWatches(watches => Array.FindAll(watches, other => other.Totals != watch.Totals));

    /// <summary>Makes the next wait check for listeners.</summary>
    public static void CheckAtNextWait() => Atomic.Exchange(ref s_nextCheck, 0);

    /// <summary>While nobody listens, a thread pays one comparison. A task asks the listeners, which is cheaper than reading the clock.</summary>
    public bool IsListening(long now) =>
        BackgroundThread.IsAvailable && (now == Waiter.Untimed ? AnyoneListens() : now >= Atomic.Read(ref s_nextCheck) && CheckForListeners(now));

    public void WaitEnded(IWaitable? target, Delegate? condition, in WaitOutcome outcome)
    {
        try { }
        finally
        {
            try
            {
                WaitSubject subject = target is null ? WaitSubject.Of(condition) : WaitSubject.Of(target);
                var wait = new FinishedWait(subject, outcome.IsTask ? 0 : Environment.CurrentManagedThreadId, outcome);
                Subscription[]? watches = Atomic.Read(ref s_watches);
                for (int i = 0; i < watches?.Length; i++)
                {
                    watches[i].Totals.Add(wait);
                }

                // The runtime has events and counters of its own for its monitor.
                if (Dispatcher.TakesWaits && target is not MonitorLine)
                {
                    Dispatcher.Post(wait with
                    {
                        Instance = RuntimeHelpers.GetHashCode(target),
                        OSThreadId = outcome.IsTask ? 0 : ThreadRecord.Current.OSId,
                        Ended = Clock.Now,
                    });
                }
            }
            catch (OutOfMemoryException)
            {
                // Better to lose the record than the lock or permit.
            }
        }
    }

    private static bool AnyoneListens() => Dispatcher.RunIfNeeded() || Atomic.Read(ref s_watches) is not null;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static bool CheckForListeners(long now)
    {
        if (AnyoneListens())
        {
            return true;
        }

        // Pairs with the exchange in CheckAtNextWait: either that comes later, or the second check sees the new listener.
        Atomic.Exchange(ref s_nextCheck, now + Limits.ListenerCheckInterval);
        if (AnyoneListens())
        {
            CheckAtNextWait();
        }

        return false;
    }

    private static void ReplaceWatches(Func<Subscription[], Subscription[]> change)
    {
        Subscription[]? before, after;
        do
        {
            before = Atomic.Read(ref s_watches);
            after = change(before ?? []);
        }
        while (Atomic.CompareExchange(ref s_watches, after.Length == 0 ? null : after, before) != before);

        // Two threads may write these in either order, so each goes on until it has written them for the present watches.
        do
        {
            after = Atomic.Read(ref s_watches);
            long stacksAfter = Nanoseconds.Infinite;
            bool tracksPermits = false;
            foreach (Subscription watch in after ?? [])
            {
                stacksAfter = Math.Min(stacksAfter, watch.StacksAfter);
                tracksPermits |= watch.TracksPermits;
            }

            PermitLedger.IsOn = tracksPermits;
            MonitorMode.Watch(after is not null, stacksAfter);
        }
        while (Atomic.Read(ref s_watches) != after);
    }

    /// <summary>What a watch needs from the threads that wait.</summary>
    public readonly record struct Subscription(TotalsTable Totals, long StacksAfter, bool TracksPermits);
}
