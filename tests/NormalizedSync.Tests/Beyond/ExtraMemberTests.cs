namespace NormalizedSync.Tests;

/// <summary>The members that the BCL types do not have.</summary>
internal sealed class ExtraMemberTests
{
    private readonly CancellationTokenSource _source = new();

    [Test]
    public void Every_constructor_keeps_the_name([Values("orders", "", null)] string? name)
    {
        string?[] names =
        [
            new NormalizedLock(name).Name,
            new NormalizedLock(name, SpinPolicy.NoSpin).Name,
            new NormalizedSemaphoreSlim(0, 1, name).Name,
            new NormalizedSemaphoreSlim(0, 1, name, SpinPolicy.NoSpin).Name,
            new NormalizedManualResetEventSlim(false, name).Name,
            new NormalizedManualResetEventSlim(false, name, SpinPolicy.NoSpin).Name,
        ];

        Assert.That(names, Is.All.EqualTo(name));
    }

    [Test]
    public void Without_a_name_it_is_null() =>
        Assert.That(new[] { new NormalizedLock().Name, new NormalizedSemaphoreSlim(0).Name, new NormalizedManualResetEventSlim().Name }, Is.All.Null);

    [Test]
    public void The_short_constructors_match_the_BCLs()
    {
        var semaphore = new NormalizedSemaphoreSlim(2);

        Assert.That(semaphore.Release(int.MaxValue - 2), Is.EqualTo(2));
        Assert.That(new NormalizedManualResetEventSlim().IsSet, Is.False);
        Expect.OutOfRange("initialCount", () => _ = new NormalizedSemaphoreSlim(-1));
    }

    [Test]
    public void A_null_policy_is_rejected()
    {
        SpinPolicy policy = null!;

        Expect.Null("policy", () => _ = new NormalizedLock(policy));
        Expect.Null("policy", () => _ = new NormalizedLock("name", policy));
        Expect.Null("policy", () => _ = new NormalizedSemaphoreSlim(0, 1, policy));
        Expect.Null("policy", () => _ = new NormalizedSemaphoreSlim(0, 1, "name", policy));
        Expect.Null("policy", () => _ = new NormalizedManualResetEventSlim(false, policy));
        Expect.Null("policy", () => _ = new NormalizedManualResetEventSlim(false, "name", policy));
        Expect.Null("policy", () => _ = new NormalizedSpinWait(policy));
        Expect.Null("policy", () => NormalizedSpinWait.SpinUntil(() => true, TimeSpan.Zero, policy));
        Expect.Null("policy", () => NormalizedSpinWait.SpinUntil(true, state => state, TimeSpan.Zero, policy));
    }

    [Test]
    public void A_policy_keeps_its_budgets_and_rejects_negative_ones()
    {
        var policy = new SpinPolicy(Time.Ms(0.02), Time.Ms(3));

        Assert.That(policy.SpinTime, Is.EqualTo(Time.Ms(0.02)));
        Assert.That(policy.SleepAfter, Is.EqualTo(Time.Ms(3)));
        Assert.That(SpinPolicy.NoSpin.SpinTime, Is.EqualTo(TimeSpan.Zero));
        Expect.OutOfRange("spinTime", () => _ = new SpinPolicy(Time.Ms(-2), TimeSpan.Zero));
        Expect.OutOfRange("sleepAfter", () => _ = new SpinPolicy(TimeSpan.Zero, Time.Ms(-2)));
    }

    [Test]
    public void A_subclass_sees_Dispose()
    {
        var semaphore = new WatchedSemaphore();
        var signal = new WatchedEvent();

        semaphore.Dispose();
        signal.Dispose();

        Assert.That(semaphore.Disposing && signal.Disposing);
        Expect.Throws<ObjectDisposedException>(() => semaphore.Wait(0));
        Expect.Throws<ObjectDisposedException>(() => signal.Wait(0));
    }

    [Test]
    public void A_cancelled_Enter_does_not_hold_the_lock()
    {
        var gate = new NormalizedLock();
        gate.Enter(_source.Token);
        var waiter = Worker.StartBlocked(() => Expect.Thrown(() => gate.Enter(_source.Token)) is OperationCanceledException && !gate.IsHeldByCurrentThread);

        _source.Cancel();

        Assert.That(waiter.Result());
        Assert.That(Locks.Adapt(gate).ExitAll(), Is.EqualTo(1));
    }

    [Test]
    public void A_cancelled_Wait_leaves_with_every_level_held_and_spends_no_pulse()
    {
        var gate = new NormalizedLock();
        var monitor = Locks.Adapt(gate);
        var cancelled = monitor.StartDoomedWaiter<OperationCanceledException>(() => gate.Wait(_source.Token));
        var live = monitor.StartWaiter(gate.Wait);

        _source.Cancel();

        Assert.That(cancelled.Result(), Is.EqualTo(2));
        monitor.Holding(monitor.Pulse);
        Assert.That(live.Result());
    }

    [Test]
    public void A_pulse_that_races_a_cancellation_reaches_a_waiter()
    {
        foreach (int round in Race.Rounds())
        {
            var gate = new NormalizedLock();
            var monitor = Locks.Adapt(gate);
            var source = new CancellationTokenSource();
            var first = monitor.StartWaiter(() => Expect.Thrown(() => gate.Wait(source.Token)) is null);
            var second = monitor.StartWaiter(gate.Wait);

            Race.Run(round, source.Cancel, () => monitor.Holding(monitor.Pulse));

            if (first.Result())
            {
                monitor.Holding(monitor.Pulse);
            }

            Assert.That(second.Result());
        }
    }

    [Test]
    public void The_state_overloads_pass_the_state_and_behave_like_the_others()
    {
        var (raised, lowered) = (new Flag(), new Flag());
        raised.Raise();
        static bool IsRaised(Flag flag) => flag.IsRaised();
        Func<Flag, TimeSpan, bool>[] overloads =
        [
            (flag, time) => NormalizedSpinWait.SpinUntil(flag, IsRaised, time),
            (flag, time) => NormalizedSpinWait.SpinUntil(flag, IsRaised, time, _source.Token),
            (flag, time) => NormalizedSpinWait.SpinUntil(flag, IsRaised, time, SpinPolicy.NoSpin),
            (flag, time) => NormalizedSpinWait.SpinUntil(flag, IsRaised, time, SpinPolicy.NoSpin, _source.Token),
        ];

        foreach (var spin in overloads)
        {
            Assert.That(spin(raised, TimeSpan.Zero));
            Time.AssertTimesOut(2, () => spin(lowered, Time.Ms(2)));
            Expect.OutOfRange("timeout", () => spin(raised, Time.Ms(-2)));
        }

        Expect.Null("condition", () => NormalizedSpinWait.SpinUntil(raised, null!));
        var endless = Worker.StartBlocked(() => NormalizedSpinWait.SpinUntil(lowered, IsRaised));
        var cancellable = Worker.StartBlocked(() => overloads[1](lowered, Timeout.InfiniteTimeSpan));
        _source.Cancel();
        Expect.CancelledBy(cancellable.Failure(), _source.Token);
        lowered.Raise();
        endless.Join();
    }

    [Test]
    public void A_spinner_lives_across_await_and_a_copy_is_independent()
    {
        static async Task<int[]> Counts()
        {
            var spinner = default(NormalizedSpinWait);
            for (int i = 0; i < 15; i++)
            {
                spinner.SpinOnce();
                await Task.Yield();
            }

            var copy = spinner;
            copy.SpinOnce();
            return [spinner.Count, copy.Count];
        }

        Assert.That(Task.Run(Counts).Outcome(), Is.EqualTo(new[] { 15, 16 }));
    }

    [Test]
    public void SpinFor_never_returns_early([Values(0, 0.001, 0.05, 3)] double milliseconds)
    {
        NormalizedSpinWait.SpinFor(Time.Ms(0.001));

        Assert.That(Time.Of(() => NormalizedSpinWait.SpinFor(Time.Ms(milliseconds))), Is.AtLeast(Time.Ms(milliseconds * 0.9)));
    }

    [Test]
    public void SpinFor_rejects_a_negative_time() => Expect.Throws<ArgumentOutOfRangeException>(() => NormalizedSpinWait.SpinFor(Timeout.InfiniteTimeSpan));

    [Test]
    public void Calibration_reports_this_machine()
    {
        Assert.That(SpinCalibration.PauseNanoseconds, Is.GreaterThan(0).And.LessThan(1e6));
        Assert.That(SpinCalibration.ProcessorCount, Is.EqualTo(Environment.ProcessorCount));
        Assert.That(SpinCalibration.ParkingMechanism, Is.AnyOf("managed", Host.IsWindows ? "WaitOnAddress" : "futex"));
        Assert.That(SpinCalibration.LockExit, Is.AnyOf("atomic", "runtime monitor"));
        Assert.That(SpinCalibration.ConfigurationErrors, Is.Empty);
    }

    private sealed class WatchedSemaphore() : NormalizedSemaphoreSlim(1)
    {
        public bool Disposing { get; private set; }

        protected override void Dispose(bool disposing) => base.Dispose(Disposing = disposing);
    }

    private sealed class WatchedEvent : NormalizedManualResetEventSlim
    {
        public bool Disposing { get; private set; }

        protected override void Dispose(bool disposing) => base.Dispose(Disposing = disposing);
    }
}
