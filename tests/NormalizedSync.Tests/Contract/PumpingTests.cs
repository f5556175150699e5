namespace NormalizedSync.Tests;

[TestFixtureSource(typeof(Gates), nameof(Gates.Parking))]
internal sealed class PumpingTests(GateKind<Gate> kind)
{
    private readonly Flag _pumped = new();

    [SetUp]
    public void RequireWaitNotification() => Applies.Only(kind.Side == Side.Ours || !Host.IsMono, "Mono's monitor does not notify the context");

    [Test]
    public void A_context_that_asked_for_it_is_told_of_the_wait()
    {
        var gate = kind.Close();
        var waiter = StartPumping(gate.Pass, message: () => { });

        gate.Open();

        waiter.Join();
    }

    [Test]
    public void A_wait_inside_a_wait_goes_on_and_the_outer_wake_is_kept()
    {
        var (outer, inner) = (kind.Close(), kind.Close());
        bool innerPassed = false;
        var waiter = StartPumping(outer.Pass, message: () => innerPassed = inner.PassWithin(Timeout.Infinite));

        outer.Open();
        waiter.AwaitBlocked();
        Assert.That(innerPassed, Is.False);
        inner.Open();

        waiter.Join();
        Assert.That(innerPassed);
    }

    [Test]
    public void A_wait_inside_a_wait_for_the_same_primitive_passes_and_so_does_the_outer_one()
    {
        var gate = kind.Close();
        bool innerPassed = false;
        var waiter = StartPumping(gate.Pass, message: () => innerPassed = gate.PassWithin(Timeout.Infinite));

        gate.Open();

        waiter.Join();
        Assert.That(innerPassed);
    }

    [Test]
    public void A_waiter_that_is_stuck_in_its_callback_does_not_hold_up_the_others()
    {
        Applies.Only(!kind.IsUpgrade, "a thread that waits to upgrade holds the mode that the others need");
        var gate = kind.Close();
        var resume = new Flag();
        var stuck = StartPumping(gate.Pass, message: resume.Await);
        var other = Worker.StartBlocked(gate.Pass);

        gate.Open();

        other.Join();
        resume.Raise();
        stuck.Join();
    }

    private Worker StartPumping(Action wait, Action message)
    {
        var waiter = Worker.Start(() =>
        {
            PumpingContext.Install(() =>
            {
                _pumped.Raise();
                message();
            });
            wait();
        });
        _pumped.Await();
        waiter.AwaitBlocked();
        return waiter;
    }
}
