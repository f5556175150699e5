using System.Diagnostics;

namespace NormalizedSync.Platform;

/// <summary>
/// The internal lock around a few instructions of bookkeeping. It is not re-entrant, never pumps and never throws. Its holder
/// is inside a <c>finally</c> block (see <see cref="Runtime.AbortsThreads"/>), and neither allocates nor throws: even an
/// exception that is caught runs the application's first-chance handlers.
/// </summary>
internal struct SpinGuard
{
    private const int Held = -1;

    // 0 or Held. Where invariants are checked, the holder's managed thread id replaces Held.
    private int _holder;

    public void Enter()
    {
        Invariant.Check(_holder != Environment.CurrentManagedThreadId);
        for (long start = 0; !TryEnter();)
        {
            AwaitExit(start = start == 0 ? Clock.Now : start);
        }
    }

    public bool TryEnter()
    {
        int holder = Held;
        UseThreadId(ref holder);
        return Atomic.CompareExchange(ref _holder, holder, 0) == 0;
    }

    public void Exit()
    {
        CheckHeld();

        // The release pairs with the compare-exchange of the next Enter, which then sees all that was written under the guard.
        Atomic.Write(ref _holder, 0);
    }

    [Conditional(Invariant.Symbol)]
    public readonly void CheckHeld() => Invariant.Check(_holder == Environment.CurrentManagedThreadId);

    [Conditional(Invariant.Symbol)]
    private static void UseThreadId(ref int holder) => holder = Environment.CurrentManagedThreadId;

    /// <summary>Returns once it has seen the guard free. With 0, the wait counts from now.</summary>
    public void AwaitExit(long start = 0)
    {
        while (Atomic.Read(ref _holder) != 0)
        {
            // A longer wait than one gap means that the holder is off the processor.
            long now = Clock.Now, waited = now - (start = start == 0 ? now : start);
            if (waited < Tuning.LongestGap && Cpu.Count > 1)
            {
                Cpu.Pause(1);
            }
            else if (waited < Tuning.LongestYielding)
            {
                Scheduler.Yield();
            }
            else
            {
                Scheduler.SleepUninterrupted();
            }
        }
    }
}
