using System.Runtime.CompilerServices;

namespace NormalizedSync.Scenarios.Programs;

/// <summary>
/// A process's first lock and its first wait for one, with all the loading and compiling that they cause.
/// The lock is in no field, or Mono would load its assembly along with this class, before the clock is read.
/// </summary>
internal static class FirstUse
{
    private const int HoldMilliseconds = 2;

    public static FirstUseTimes Measure() => LockAndWait(start: Clock.Now);

    // Inlined, it would load the lock's assembly before the clock is read.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static FirstUseTimes LockAndWait(double start)
    {
        LockObject gate = new();
        lock (gate)
        {
        }

        return new FirstUseTimes(Clock.Now - start, LatenessOfAWait(gate));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static double LatenessOfAWait(LockObject gate)
    {
        bool hasAsked = false;
        double entered = 0;
        double released;
        var waiter = new Thread(() =>
        {
            Volatile.Write(ref hasAsked, true);
            lock (gate)
            {
                entered = Clock.Now;
            }
        });

        lock (gate)
        {
            waiter.Start();
            while (!Volatile.Read(ref hasAsked))
            {
                Thread.Yield();
            }

            Thread.Sleep(HoldMilliseconds);
            released = Clock.Now;
        }

        waiter.Join();
        return entered >= released ? entered - released : throw new MeasurementException("The waiter got the lock while it was held.");
    }
}
