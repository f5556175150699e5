using NormalizedSync.Platform;
using NormalizedSync.Waiting;

namespace NormalizedSync.Simulation.FakeClock;

/// <summary>A thread that waits again at once leaves the other a while alone, unless that gains nothing.</summary>
public class BackOffTests : FakeClockFixture
{
    private const long Hold = 400;

    [TestCase(1, 0, ExpectedResult = true)]
    [TestCase(1, 4 * Tuning.LongestGap, ExpectedResult = false)]
    [TestCase(2, 0, ExpectedResult = false)]
    public bool Only_a_wait_for_the_one_permit_that_follows_another_at_once_backs_off(int permits, long between) => SimulateCalibrated(() =>
    {
        var semaphore = new NormalizedSemaphoreSlim(permits, permits);
        while (semaphore.Wait(0))
        {
        }

        Check(WaitForAShortHold(semaphore) < Tuning.LongestGap);
        Work(between);
        return WaitForAShortHold(semaphore) >= Tuning.LongestGap;
    });

    [TestCase(10, ExpectedResult = true)]
    [TestCase(20_000, ExpectedResult = false)]
    public bool A_lock_backs_off_only_while_it_is_too_new_for_concurrency_restriction(int entries) => SimulateCalibrated(() =>
    {
        var gate = new NormalizedLock();
        for (int entry = 0; entry < entries; entry++)
        {
            gate.EnterScope().Dispose();
        }

        ThreadRecord thread = ThreadRecord.Current;
        return TimeOf(() => new Spinner(thread.Pace.LastWaitEnd = Now, Nanoseconds.Infinite).BackOffIfJustMet(gate, thread)) > Tuning.LongestGap / 2;
    });

    [Test]
    public void The_back_off_is_no_longer_than_the_spin_time()
    {
        long second = SimulateCalibrated(() =>
        {
            var semaphore = new NormalizedSemaphoreSlim(1, 1, new SpinPolicy(TimeSpan.FromTicks(8), TimeSpan.Zero));
            semaphore.Wait();
            WaitForAShortHold(semaphore);
            return WaitForAShortHold(semaphore);
        });
        Assert.That(second, Is.LessThan(Tuning.LongestGap));
    }

    [Test]
    public void Threads_that_must_take_turns_learn_not_to_back_off()
    {
        const int Rounds = 2_000;

        // Too short for concurrency restriction.
        const int ShortTimeout = 900;
        long time = SimulateCalibrated(() => TimeOf(() =>
        {
            NormalizedSemaphoreSlim[] turns = [new(1, 1), new(0, 1)];
            StartMany(2, "player", player =>
            {
                for (int round = 0; round < Rounds; round++)
                {
                    Check(turns[player].Wait(ShortTimeout));
                    Work(30);
                    turns[1 - player].Release();
                }
            });
            JoinAll();
        }));
        Assert.That(time / Rounds, Is.LessThan(Tuning.LongestGap / 2));
    }

    [TestCase(20, ExpectedResult = true)]
    [TestCase(400, ExpectedResult = false)]
    public bool The_back_off_stays_whole_only_while_the_other_enters_faster_than_the_word_could_move(long timePerEntry) => SimulateCalibrated(() =>
    {
        ThreadRecord thread = ThreadRecord.Current;
        for (int wait = 0; wait < 3; wait++)
        {
            new Spinner(thread.Pace.LastWaitEnd = Now, Nanoseconds.Infinite).BackOffIfJustMet(new EnteredSteadily(timePerEntry), thread);
        }

        return thread.Policy.BackOff.Of(Tuning.LongestGap) == Tuning.LongestGap;
    });

    private static long WaitForAShortHold(NormalizedSemaphoreSlim semaphore)
    {
        Start("holder", () =>
        {
            Work(Hold);
            semaphore.Release();
        });
        return TimeOf(semaphore.Wait);
    }

    /// <summary>A simulated thread sees no plain write of another while it pauses, so the count follows the clock.</summary>
    private sealed class EnteredSteadily(long timePerEntry) : IWaitable
    {
        public WaitKind Kind => WaitKind.Semaphore;
        public string? Name => null;
        public nint Owner => 0;
        public int Entries => (int)(Now / timePerEntry);
        public ref nint State => throw new NotSupportedException();
        public WaitQueue Queue => throw new NotSupportedException();

        public bool TryTake(ref nint state, WaitMode mode, nint thread) => throw new NotSupportedException();

        public void GiveBack(ref nint state, WaitMode mode) => throw new NotSupportedException();

        public void Update(ref nint state, int argument) => throw new NotSupportedException();
    }
}
