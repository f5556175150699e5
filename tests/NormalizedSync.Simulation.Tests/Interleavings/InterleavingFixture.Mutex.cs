using NormalizedSync.Waiting;

namespace NormalizedSync.Simulation.Interleavings;

public abstract partial class InterleavingFixture
{
    /// <summary>Any primitive that lets one thread in at a time, with a check that it does.</summary>
    private protected sealed class Mutex(IWaitable primitive, Func<int, CancellationToken, bool> tryEnter, Action exit, Action joinAndCheck)
    {
        private readonly Room _room = new();

        public bool IsReserved => primitive.Queue.IsReserved;

        public bool TryEnter(int timeout, CancellationToken token)
        {
            bool entered = tryEnter(timeout, token);
            if (entered)
            {
                _room.Enter();
            }

            return entered;
        }

        public void Exit()
        {
            _room.Leave();
            exit();
        }

        public Outcome TryVisit(int timeout, CancellationToken token)
        {
            Outcome outcome = Attempt(() => TryEnter(timeout, token));
            if (outcome == Outcome.Succeeded)
            {
                Exit();
            }

            return outcome;
        }

        public void Visit() => Check(TryVisit(Timeout.Infinite, default) == Outcome.Succeeded);

        /// <summary>Exits, and if it can barge in again, stays for longer than a waiter may be passed over.</summary>
        public bool RetakeAndHoldPastTheBound()
        {
            Exit();
            bool barged = TryEnter(0, default);
            if (barged)
            {
                Work(Millisecond);
                Exit();
            }

            return barged;
        }

        /// <summary>Passes over the threads started so far, and lets the first find that it is overdue and park again.</summary>
        public void MakeTheFirstInLineOverdue()
        {
            BargePastTheFirstInLine(Millisecond);
            Settle();
        }

        /// <summary>Passes over the first in line for so long that its reservation stands while it is parked.</summary>
        public void MakeTheFirstInLineReserve()
        {
            BargePastTheFirstInLine(100 * Millisecond);
            Settle();
            Prepare(() => Check(IsReserved));
        }

        /// <summary>Wakes the first in line, enters again before it runs, and stays for a time. That thread has yet to run.</summary>
        public void BargePastTheFirstInLine(long duration) => Prepare(() =>
        {
            Settle();
            Exit();
            Check(TryEnter(0, default));
            Work(duration);
        });

        public void CheckFree()
        {
            joinAndCheck();
            Check(TryEnter(0, default), "free at the end");
        }
    }
}
