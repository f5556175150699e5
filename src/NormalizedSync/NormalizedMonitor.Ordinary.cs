namespace NormalizedSync;

// Ordinary objects, whose lock stays the runtime's monitor. An entry that has to wait may go through a MonitorWait.
//
// On .NET 10 the first attempt is the runtime's TryEnter. Elsewhere that is slower than Enter, so an entry tests one static
// field instead. An exit tests it too on the targets that can meet the old spin, and on the others is only the runtime's Exit.
public static partial class NormalizedMonitor
{
    [MethodImpl(Routed)]
    private static void EnterOrdinary(object obj, ref bool lockTaken)
    {
        if (!Runtime.HasSlowTryEnter)
        {
            Throw.IfAlreadyTaken(lockTaken);
            EnterOrdinary(obj);
            lockTaken = true;
        }
        else if (MonitorMode.IsDirect)
        {
            Monitor.Enter(obj, ref lockTaken);
        }
        else
        {
            TryEnterOrdinary(obj, Timeout.Infinite, ref lockTaken);
        }
    }

    [MethodImpl(Routed)]
    private static void EnterOrdinary(object obj)
    {
        if (Runtime.HasSlowTryEnter && MonitorMode.IsDirect)
        {
            Monitor.Enter(obj);
        }
        else if (Runtime.HasSlowTryEnter)
        {
            TryEnter(obj, Timeout.Infinite);
        }
        else if (!Monitor.TryEnter(obj))
        {
            AwaitOrdinary(obj);
        }
    }

    [MethodImpl(Routed)]
    private static void ExitOrdinary(object obj)
    {
        if (Runtime.AbortsThreads && !MonitorMode.IsDirect)
        {
            MonitorLine.Exit(obj);
        }
        else
        {
            Monitor.Exit(obj);
        }
    }

    /// <summary>Returns its argument, for the runtime's <c>Wait</c>.</summary>
    private static object BeforeWait(object obj)
    {
        if (Runtime.AbortsThreads && !MonitorMode.IsDirect)
        {
            MonitorLine.BeforeWait(obj);
        }

        return obj;
    }

    private static void TryEnterOrdinary(object obj, int milliseconds, ref bool lockTaken)
    {
        if (Runtime.HasSlowTryEnter)
        {
            MonitorMode.Probe();
        }

        bool mayWait = milliseconds is > 0 or Timeout.Infinite;
        Monitor.TryEnter(obj, mayWait ? 0 : milliseconds, ref lockTaken);
        if (!lockTaken && mayWait)
        {
            AwaitOrdinary(obj, milliseconds, ref lockTaken);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void AwaitOrdinary(object obj)
    {
        bool taken = false;
        AwaitOrdinary(obj, Timeout.Infinite, ref taken);
    }

    private static void AwaitOrdinary(object obj, int milliseconds, ref bool taken)
    {
        if ((MonitorMode.IsWatched || MonitorWait.Parks) && TryAwaitInFront(obj, ref milliseconds, ref taken))
        {
            return;
        }

        if (milliseconds == Timeout.Infinite)
        {
            Monitor.Enter(obj, ref taken);
        }
        else
        {
            Monitor.TryEnter(obj, milliseconds, ref taken);
        }
    }

    /// <summary>False on a full heap, with the time that is left. The runtime's monitor needs no memory of the heap.</summary>
    private static bool TryAwaitInFront(object obj, ref int milliseconds, ref bool taken)
    {
        long start = Clock.Now, timeout = Timeouts.Check(milliseconds);
        MonitorWait? wait = null;
        try
        {
            wait = new MonitorWait(obj, SpinPolicy.Default.SpinNanoseconds, timeout);
            wait.Take(Recorder.Instance, ref taken);
            return true;
        }
        catch (OutOfMemoryException) when (wait is not { IsInRuntimeMonitor: true })
        {
            milliseconds = milliseconds == Timeout.Infinite ? milliseconds : Nanoseconds.ToMillisecondsRoundedUp(start + timeout - Clock.Now);
            return taken;
        }
    }
}
