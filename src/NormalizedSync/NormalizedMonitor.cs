using System.Runtime.Versioning;

namespace NormalizedSync;

/// <summary>
/// The members of <see cref="Monitor"/>. A <see cref="NormalizedLock"/> goes to that lock, and any other object to the
/// runtime's monitor. The source generator routes <c>lock</c> statements and <c>Monitor</c> calls here.
/// </summary>
public static partial class NormalizedMonitor
{
    // AggressiveOptimization (512, which older targets cannot name) keeps these methods from being profiled. One profile
    // would serve every lock statement in the process, and mark as cold whichever kind of lock was not in use at start-up.
    private const MethodImplOptions Routed = MethodImplOptions.AggressiveInlining | (MethodImplOptions)512;

    /// <summary>How often an entry had to wait in line, on any <see cref="NormalizedLock"/> and, where it counts them, the runtime's monitors.</summary>
    public static long LockContentionCount => Runtime.MonitorContentionCount + BlockingWait.LockContentions;

    /// <summary>Enters the lock, waiting as long as it takes.</summary>
    /// <param name="obj">The lock, or any other object.</param>
    [MethodImpl(Routed)]
    public static void Enter(object obj)
    {
        if (obj is NormalizedLock gate)
        {
            gate.Enter();
        }
        else
        {
            EnterOrdinary(obj);
        }
    }

    /// <inheritdoc cref="Enter(object)"/>
    /// <param name="lockTaken">False on the way in. True afterwards exactly if the lock was entered, also after an exception.</param>
    [MethodImpl(Routed)]
    public static void Enter(object obj, ref bool lockTaken)
    {
        // Here and in Exit, the ordinary object comes first so that its path has the fewest jumps. For a lock that is typed as
        // ours, the JIT drops the test.
        if (obj is null || obj.GetType() != typeof(NormalizedLock))
        {
            EnterOrdinary(obj!, ref lockTaken);
        }
        else
        {
            Throw.IfAlreadyTaken(lockTaken);
            ((NormalizedLock)obj).Acquire(Nanoseconds.Infinite, ref lockTaken);
        }
    }

    /// <summary>Undoes one entry by the calling thread.</summary>
    /// <param name="obj">The lock, or any other object.</param>
    [MethodImpl(Routed)]
    public static void Exit(object obj)
    {
        // Fewer statements for the JIT than a type pattern: see NormalizedLock.Exit.
        if (obj is null || obj.GetType() != typeof(NormalizedLock))
        {
            ExitOrdinary(obj!);
        }
        else
        {
            NormalizedLock.Exit((NormalizedLock)obj);
        }
    }

    /// <summary>Tells whether the calling thread holds the lock.</summary>
    /// <param name="obj">The lock, or any other object.</param>
    /// <returns>Whether it does.</returns>
    public static bool IsEntered(object obj) =>
        obj is NormalizedLock gate ? gate.IsHeldByCurrentThread : Monitor.IsEntered(obj);

    /// <summary>Enters the lock if that needs no wait.</summary>
    /// <param name="obj">The lock, or any other object.</param>
    /// <returns>Whether the lock was entered.</returns>
    public static bool TryEnter(object obj) =>
        obj is NormalizedLock gate ? gate.TryEnter() : Monitor.TryEnter(obj);

    /// <summary>Enters the lock if that needs no wait.</summary>
    /// <param name="obj">The lock, or any other object.</param>
    /// <param name="lockTaken">False on the way in. True afterwards exactly if the lock was entered, also after an exception.</param>
    public static void TryEnter(object obj, ref bool lockTaken) => TryEnter(obj, 0, ref lockTaken);

    /// <inheritdoc cref="TryEnter(object)"/>
    /// <summary>Enters the lock, waiting for a limited time.</summary>
    /// <param name="millisecondsTimeout">How long to wait, or -1 for no limit.</param>
    public static bool TryEnter(object obj, int millisecondsTimeout)
    {
        bool taken = false;
        TryEnter(obj, millisecondsTimeout, ref taken);
        return taken;
    }

    /// <inheritdoc cref="TryEnter(object, ref bool)"/>
    /// <summary>Enters the lock, waiting for a limited time.</summary>
    /// <param name="millisecondsTimeout">How long to wait, or -1 for no limit.</param>
    public static void TryEnter(object obj, int millisecondsTimeout, ref bool lockTaken)
    {
        if (obj is NormalizedLock gate)
        {
            Throw.IfAlreadyTaken(lockTaken);
            gate.Acquire(Timeouts.Check(millisecondsTimeout), ref lockTaken);
        }
        else
        {
            TryEnterOrdinary(obj, millisecondsTimeout, ref lockTaken);
        }
    }

    /// <inheritdoc cref="TryEnter(object)"/>
    /// <summary>Enters the lock, waiting for a limited time.</summary>
    /// <param name="timeout">How long to wait, or <see cref="Timeout.InfiniteTimeSpan"/>.</param>
    public static bool TryEnter(object obj, TimeSpan timeout)
    {
        bool taken = false;
        TryEnter(obj, timeout, ref taken);
        return taken;
    }

    /// <inheritdoc cref="TryEnter(object, ref bool)"/>
    /// <summary>Enters the lock, waiting for a limited time.</summary>
    /// <param name="timeout">How long to wait, or <see cref="Timeout.InfiniteTimeSpan"/>.</param>
    public static void TryEnter(object obj, TimeSpan timeout, ref bool lockTaken)
    {
        if (obj is NormalizedLock gate)
        {
            long nanoseconds = Timeouts.Check(timeout);
            Throw.IfAlreadyTaken(lockTaken);
            gate.Acquire(nanoseconds, ref lockTaken);
        }
        else if ((long)timeout.TotalMilliseconds is >= Timeout.Infinite and <= int.MaxValue and long milliseconds)
        {
            TryEnterOrdinary(obj, (int)milliseconds, ref lockTaken);
        }
        else
        {
            // For the runtime's own exception.
            Monitor.TryEnter(obj, timeout, ref lockTaken);
        }
    }

    /// <summary>Gives up the lock until a pulse, and then enters it again.</summary>
    /// <param name="obj">The lock, or any other object.</param>
    /// <returns>True.</returns>
    [UnsupportedOSPlatform("browser")]
    public static bool Wait(object obj) =>
        obj is NormalizedLock gate ? gate.Wait() : Monitor.Wait(BeforeWait(obj));

    /// <summary>Gives up the lock until a pulse or the timeout, and then enters it again.</summary>
    /// <param name="obj">The lock, or any other object.</param>
    /// <param name="millisecondsTimeout">How long to wait, or -1 for no limit.</param>
    /// <returns>Whether a pulse came before the timeout.</returns>
    [UnsupportedOSPlatform("browser")]
    public static bool Wait(object obj, int millisecondsTimeout) =>
        obj is NormalizedLock gate ? gate.Wait(millisecondsTimeout) : Monitor.Wait(BeforeWait(obj), millisecondsTimeout);

    /// <inheritdoc cref="Wait(object, int)"/>
    /// <param name="timeout">How long to wait, or <see cref="Timeout.InfiniteTimeSpan"/>.</param>
    [UnsupportedOSPlatform("browser")]
    public static bool Wait(object obj, TimeSpan timeout) =>
        obj is NormalizedLock gate ? gate.Wait(timeout) : Monitor.Wait(BeforeWait(obj), timeout);

    /// <inheritdoc cref="Wait(object, int)"/>
    /// <param name="exitContext">Passed on for an ordinary object. A <see cref="NormalizedLock"/> has no remoting context to exit.</param>
    [UnsupportedOSPlatform("browser")]
    public static bool Wait(object obj, int millisecondsTimeout, bool exitContext) =>
        obj is NormalizedLock gate ? gate.Wait(millisecondsTimeout) : Monitor.Wait(BeforeWait(obj), millisecondsTimeout, exitContext);

    /// <inheritdoc cref="Wait(object, int)"/>
    /// <param name="timeout">How long to wait, or <see cref="Timeout.InfiniteTimeSpan"/>.</param>
    /// <param name="exitContext">Passed on for an ordinary object. A <see cref="NormalizedLock"/> has no remoting context to exit.</param>
    [UnsupportedOSPlatform("browser")]
    public static bool Wait(object obj, TimeSpan timeout, bool exitContext) =>
        obj is NormalizedLock gate ? gate.Wait(timeout) : Monitor.Wait(BeforeWait(obj), timeout, exitContext);

    /// <summary>Lets the thread that has waited longest for a pulse go on.</summary>
    /// <param name="obj">The lock, or any other object.</param>
    public static void Pulse(object obj) => Pulse(obj, all: false);

    /// <summary>Lets every thread that waits for a pulse go on.</summary>
    /// <param name="obj">The lock, or any other object.</param>
    public static void PulseAll(object obj) => Pulse(obj, all: true);

    private static void Pulse(object obj, bool all)
    {
        if (obj is NormalizedLock gate)
        {
            gate.Pulse(all);
        }
        else
        {
            RuntimeMonitor.Pulse(obj, all);
        }
    }
}
