namespace NormalizedSync.Diagnostics;

/// <summary>Carries finished waits to the event source and the meter, on a thread that lives only while they have listeners.</summary>
/// <remarks>
/// A waiter cannot call a listener itself: it has just taken a lock or permit, which the listener may need or may be slow
/// under. Nor can it create the source and the meter, which takes many milliseconds and the runtime's locks. So the first
/// contended wait of the process starts the thread once for that, and tools can attach from then on.
/// </remarks>
internal static partial class Dispatcher
{
    private const int Unpublished = 0;
    private const int Publishing = 1;
    private const int Idle = 2;
    private const int Delivering = 3;
    private const int Failed = 4;

    private static int s_state;
    private static long s_retryAt;

    // Set before the state first leaves Publishing.
    private static IWaitSink[]? s_sinks;
    private static Stripe?[]? s_stripes;

    /// <summary>Also before the source and the meter exist: a listener may be waiting for them.</summary>
    public static bool TakesWaits => Atomic.Read(ref s_state) is Publishing or Delivering;

    private static IWatchingSink? Source => s_sinks is [IWatchingSink source, ..] ? source : null;

    /// <summary>Starts the thread if there is work for it. True if there may be listeners. Never throws.</summary>
    public static bool RunIfNeeded()
    {
        int state = Atomic.Read(ref s_state);
        if ((state == Failed && Clock.Now < Atomic.Read(ref s_retryAt)) || (state == Idle && !HasListeners()))
        {
            return false;
        }

        if (state is Unpublished or Idle or Failed)
        {
            Start(state);
        }

        return true;
    }

    public static void Post(in FinishedWait wait)
    {
        ref Stripe? stripe = ref (s_stripes ?? Atomic.Publish(ref s_stripes, new Stripe?[Limits.Stripes]))[Environment.CurrentManagedThreadId % Limits.Stripes];
        (stripe ?? Atomic.Publish(ref stripe, new Stripe())).Add(wait);
    }

    /// <summary>Has a body on the targets that have meters.</summary>
    static partial void AddMeter(List<IWaitSink> sinks);

    /// <summary>Has a body on the targets that can unload an assembly without ending its threads.</summary>
    static partial void DisposeIfUnloading(IWaitSink[] sinks);

    private static bool HasListeners() => s_sinks is [{ HasListeners: true }, ..] or [_, { HasListeners: true }];

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Start(int from)
    {
        try { }
        finally
        {
            try
            {
                if (Atomic.CompareExchange(ref s_state, from == Idle ? Delivering : Publishing, from) == from)
                {
                    BackgroundThread.Start("NormalizedSync dispatcher", from == Unpublished ? PauseAndRun : Run);
                }
            }
            catch (ThreadInterruptedException)
            {
                Atomic.Write(ref s_state, from);
                Scheduler.RestoreInterrupt();
            }
            catch (Exception)
            {
                Fail();
            }
        }
    }

    // A method of its own, so that Run is not even compiled during the pause.
    private static void PauseAndRun()
    {
        Interrupts.SleepAndDiscard(Limits.PublishAfterMilliseconds);
        Run();
    }

    /// <summary>An exception that left this thread would end the process, so nothing is allocated outside a catch.</summary>
    private static void Run()
    {
        try
        {
            s_sinks ??= Publish();
            DeliverWhileHeard();
        }
        catch (Exception)
        {
            // There was no memory to publish with, or the thread is being aborted.
            try
            {
                Source?.StopWatch();
            }
            catch (Exception)
            {
                // A watch stops even if its Dispose runs out of memory.
            }

            Fail();
        }
    }

    /// <summary>No thread or no memory was to be had. Trying again at every wait would make a bad state worse.</summary>
    private static void Fail()
    {
        Atomic.Write(ref s_retryAt, Clock.Now + Limits.DispatcherRetryInterval);
        Atomic.Write(ref s_state, Failed);
    }

    private static IWaitSink[] Publish()
    {
        var sinks = new List<IWaitSink>();
        Shielded(() => sinks.Add(new SyncEventSource()));
        AddMeter(sinks);
        return [.. sinks];
    }

    private static void DeliverWhileHeard()
    {
        WaitBatch? spare = null;
        do
        {
            while (HasListeners())
            {
                Atomic.Write(ref s_state, Delivering);
                Recorder.CheckAtNextWait();
                DeliverAfter(Limits.DispatcherIntervalMilliseconds, ref spare);
            }

            DeliverAfter(0, ref spare);
            Atomic.Write(ref s_stripes, null);

            // Pairs with the read in RunIfNeeded: a listener that came too late to start a new thread is seen below.
            Atomic.Exchange(ref s_state, Idle);
        }
        while (HasListeners() && Atomic.CompareExchange(ref s_state, Delivering, Idle) == Idle);
    }

    private static void DeliverAfter(int milliseconds, ref WaitBatch? spare)
    {
        try
        {
            // Asleep first: a round that keeps failing must not become a busy loop.
            // Only a listener can have interrupted this thread, and the round must still take place.
            Interrupts.SleepAndDiscard(milliseconds);
            DisposeIfUnloading(s_sinks!);
            foreach (Stripe? stripe in Atomic.Read(ref s_stripes) ?? [])
            {
                spare = milliseconds == 0 ? null : spare;
                spare?.Clear();
                if (stripe is not null && (spare = stripe.Exchange(spare)) is { Waits.Count: > 0 } batch)
                {
                    foreach (IWaitSink sink in s_sinks!)
                    {
                        Shielded(() => sink.Deliver(batch));
                    }
                }
            }

            Source?.Tick();
        }
        catch (Exception)
        {
            // A listener threw in the tick, or memory ran out. The next round may have some again.
        }
    }

    private static void Shielded(Action call)
    {
        try
        {
            call();
        }
        catch (Exception e) when (e is not OutOfMemoryException)
        {
            // A listener threw, or the runtime lacks tracing. Neither may affect the other sink.
        }
    }

    private sealed class Stripe
    {
        private SpinGuard _guard;
        private WaitBatch? _batch;

        public void Add(in FinishedWait wait)
        {
            // Made outside the guard. If the dispatcher swaps in null meanwhile, the next round makes another.
            for (bool added = false; !added;)
            {
                WaitBatch? fresh = Atomic.Read(ref _batch) is null ? new WaitBatch(s_sinks is null ? Limits.FirstWaits : Limits.DispatcherCapacity) : null;
                _guard.Enter();
                (_batch ??= fresh)?.Add(wait);
                added = _batch is not null;
                _guard.Exit();
            }
        }

        /// <summary>Swaps an empty batch or null for this stripe's, which may be either too.</summary>
        public WaitBatch? Exchange(WaitBatch? batch)
        {
            try { }
            finally
            {
                _guard.Enter();
                batch = Atomic.Exchange(ref _batch, batch);
                _guard.Exit();
            }

            return batch;
        }
    }
}
