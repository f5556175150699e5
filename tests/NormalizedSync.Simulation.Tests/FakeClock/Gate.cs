using NormalizedSync.Platform;

namespace NormalizedSync.Simulation.FakeClock;

public enum Primitive
{
    Lock,
    Semaphore,
    Event,
    SpinUntil,
    SpinLock,
}

/// <summary>Any primitive as something that one thread closes and opens, and that others wait for.</summary>
internal sealed record Gate(Action Close, Action Open, Func<int, bool> TryEnter, Action Exit)
{
    /// <summary>The primitives with a queue.</summary>
    public static Primitive[] Queued => [Primitive.Lock, Primitive.Semaphore, Primitive.Event];

    /// <summary>The primitives with a queue that let one thread in at a time.</summary>
    public static Primitive[] Exclusive => [Primitive.Lock, Primitive.Semaphore];

    public static Gate Closed(Primitive primitive, SpinPolicy? policy = null)
    {
        Gate gate = Create(primitive, policy ?? SpinPolicy.Default);
        gate.Close();
        return gate;
    }

    /// <summary>A closed gate at which spins have been winning, so that a waiter gets the whole budget.</summary>
    public static Gate Calm(Primitive primitive)
    {
        Gate gate = Closed(primitive);
        for (int wait = 0; wait < 3; wait++)
        {
            gate.OpenAfter(2 * Microsecond);
            gate.Close();
            Work(5 * Microsecond);
        }

        return gate;
    }

    public bool Pass(int timeout = Timeout.Infinite)
    {
        bool entered = TryEnter(timeout);
        if (entered)
        {
            Exit();
        }

        return entered;
    }

    /// <summary>Has a new thread wait at the closed gate, opens it after a time, and returns when the thread has passed.</summary>
    public (Meter Waiter, long Lateness) OpenAfter(long delay)
    {
        long passed = 0;
        SimulatedThread waiter = Start("waiter", () =>
        {
            Check(TryEnter(Timeout.Infinite));
            passed = Now;
            Exit();
        });
        Work(delay);
        long opened = Now;
        Open();
        JoinAll();
        return (waiter.Meter, passed - opened);
    }

    /// <summary>Has one thread wait at the closed gate again and again, for each of these times.</summary>
    public Meter[] WaitsOfOneThread(IEnumerable<long> lengths)
    {
        var meters = new List<Meter>();
        long[] all = [.. lengths];

        // By a timetable, with room for a wake-up. A signal between the threads would arrive later than a short wait ends.
        long first = Now + (100 * Microsecond), slot = all.Max() + (200 * Microsecond);
        Start("waiter", () =>
        {
            while (meters.Count < all.Length)
            {
                Work(first + (meters.Count * slot) - Now);
                Meter meter = Me.Meter = new Meter();
                long start = Now;
                Check(Pass() && Now - start > all[meters.Count] - Microsecond);
                Me.Meter = new Meter();
                meters.Add(meter);
            }
        });
        for (int wait = 0; wait < all.Length; wait++)
        {
            Work(first + (wait * slot) + all[wait] - Now);
            Open();
            Work(100 * Microsecond);
            Close();
        }

        JoinAll();
        return [.. meters];
    }

    private static Gate Create(Primitive primitive, SpinPolicy policy)
    {
        switch (primitive)
        {
            case Primitive.Lock:
                var gate = new NormalizedLock(policy);
                return new(gate.Enter, gate.Exit, gate.TryEnter, gate.Exit);
            case Primitive.Semaphore:
                var semaphore = new NormalizedSemaphoreSlim(1, 1, policy);
                return new(semaphore.Wait, () => semaphore.Release(), semaphore.Wait, () => semaphore.Release());
            case Primitive.Event:
                var signal = new NormalizedManualResetEventSlim(initialState: true, policy);
                return new(signal.Reset, signal.Set, signal.Wait, () => { });
            case Primitive.SpinUntil:
                bool open = true;
                return new(
                    () => Atomic.Write(ref open, false),
                    () => Atomic.Write(ref open, true),
                    timeout => NormalizedSpinWait.SpinUntil(() => Atomic.Read(ref open), TimeSpan.FromMilliseconds(timeout), policy),
                    () => { });
            default:
                var spinLock = default(NormalizedSpinLock);
                return new(() => TryEnter(Timeout.Infinite), () => spinLock.Exit(), TryEnter, () => spinLock.Exit());

                bool TryEnter(int timeout)
                {
                    bool taken = false;
                    spinLock.TryEnter(timeout, ref taken);
                    return taken;
                }
        }
    }
}
