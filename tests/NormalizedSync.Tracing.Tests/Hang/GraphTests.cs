using NormalizedSync.Tracing.Hangs;

namespace NormalizedSync.Tracing.Tests.Hang;

/// <summary>The analyses, on graphs that are built by hand.</summary>
internal sealed class GraphTests
{
    private const int Many = 100_000;

    [Test]
    public void A_very_long_chain_is_one_finding() => Assert.That(Faults(Ring(Many, WaitKind.Lock, isClosed: false)).Single().Behind, Has.Count.EqualTo(Many - 2));

    [Test]
    public void A_very_long_cycle_is_one_deadlock() => Assert.That(Faults(Ring(Many, WaitKind.Lock)).Single().Parties, Has.Count.EqualTo(Many));

    [Test]
    public void A_thread_that_has_just_been_given_its_lock_is_no_finding() => Assert.That(Faults(Ring(1, WaitKind.Lock)), Is.Empty);

    [TestCase(1, Cause.Deadlock)]
    [TestCase(2, Cause.Stall)]
    public void A_ring_through_a_semaphore_is_a_deadlock_only_if_it_has_every_permit(long permits, Cause cause)
    {
        Party[] ring = Ring(2, WaitKind.Semaphore);
        ring[0].Wait.Resource.MostPermits = permits;
        Assert.That(Faults(ring).Single().Cause, Is.EqualTo(cause));
    }

    [TestCase(false, 1)]
    [TestCase(true, 0)]
    public void A_task_that_awaits_itself_and_a_running_thread_is_stuck_unless_either_will_do(bool needsOne, int faults)
    {
        Party task = Member(1, PartyKind.Task), runner = Member(2);
        Waits(Held(new(WaitKind.Task) { IsWork = true, NeedsOne = needsOne }, runner, task), task);
        Assert.That(Faults(task, runner), Has.Count.EqualTo(faults));
    }

    [TestCase(false, Cause.Deadlock)]
    [TestCase(true, Cause.Stall)]
    public void A_signal_closes_a_cycle_only_if_nobody_else_can_give_it(bool isOpen, Cause cause)
    {
        Party reader = Member(1), setter = Member(2);
        Waits(Held(new(WaitKind.Event) { IsOpen = isOpen }, setter), reader);
        Waits(Held(new(WaitKind.Lock), reader), setter);
        Assert.That(Faults(reader, setter).Single().Cause, Is.EqualTo(cause));
    }

    [TestCase(true, false, 1)]
    [TestCase(false, false, 0)]
    [TestCase(true, true, 0)]
    public void A_signal_is_a_fault_only_if_it_is_unreachable_and_not_meant_to_be(bool isUnreachable, bool isDeliberate, int faults) =>
        Assert.That(Faults(Waits(new(WaitKind.Event) { IsUnreachable = isUnreachable, IsDeliberate = isDeliberate }, Member(1))), Has.Count.EqualTo(faults));

    [TestCase(0, 1)]
    [TestCase(50, 0)]
    public void A_waiter_that_is_in_the_same_place_but_has_been_woken_meanwhile_is_only_busy(int wakeups, int faults)
    {
        Assert.That(Twice(Look(0), Look(wakeups)), Has.Count.EqualTo(faults));

        static Party[] Look(int wakeups)
        {
            Party holder = Member(1), waiter = Member(2);
            waiter.Wakeups = wakeups;
            return [holder, .. Waits(Held(new(WaitKind.Lock), holder), waiter)];
        }
    }

    [TestCase(1, 1)]
    [TestCase(9, 0)]
    public void Waiters_that_time_out_and_are_replaced_are_stuck_if_the_holder_stays(int laterHolder, int faults)
    {
        Assert.That(Twice(Look(1, 2), Look(laterHolder, 3)), Has.Count.EqualTo(faults));

        static Party[] Look(int holderKey, int waiterKey)
        {
            Party holder = Waits(new(WaitKind.InputOutput), Member(holderKey, PartyKind.Task))[0];
            return [holder, .. Waits(Held(new(WaitKind.Semaphore) { Name = "gate" }, holder), Member(waiterKey, PartyKind.Task))];
        }
    }

    [TestCase(8, 3, true)]
    [TestCase(0, 4, false)]
    [TestCase(8, 1, false)]
    public void A_pool_is_starved_if_work_is_queued_and_most_of_its_threads_block(int queued, int blocked, bool isStarved)
    {
        Party[] pool = [.. Enumerable.Range(1, 4).Select(key => Member(key, PartyKind.PoolThread))];
        Waits(new(WaitKind.Task), pool[..blocked]);
        Assert.That(Diagnosis.Of(new(pool) { QueuedWork = queued }).Any(fault => fault.Cause == Cause.Starvation), Is.EqualTo(isStarved));
    }

    [Test]
    public void A_wait_that_is_not_understood_is_shown_with_its_stack_and_says_so()
    {
        var thread = new Party(PartyKind.Thread) { IsUsers = true, Stack = [new("Driver.Poll")] };
        Step step = new Narrator(new(Waits(new(WaitKind.Unknown), thread))).Report("app", 1).Waits.Single();
        Assert.That((step.Text.EndsWith("cannot explain", StringComparison.Ordinal), step.Stack.Single().Method), Is.EqualTo((true, "Driver.Poll")));
    }

    private static Party Member(int key, PartyKind kind = PartyKind.Thread) => new(kind) { Key = (ulong)key, IsUsers = true };

    private static Resource Held(Resource resource, params Party[] holders)
    {
        Array.ForEach(holders, holder => resource.HeldBy(new(holder)));
        return resource;
    }

    private static Party[] Waits(Resource resource, params Party[] waiters)
    {
        Array.ForEach(waiters, waiter => waiter.Await(new(resource)));
        return waiters;
    }

    private static IReadOnlyList<Fault> Faults(params Party[] parties) => Diagnosis.Of(new(parties));

    private static IReadOnlyList<Fault> Twice(Party[] before, Party[] after)
    {
        var graph = new WaitGraph(after);
        graph.CompareWith(new(before));
        return Diagnosis.Of(graph);
    }

    /// <summary>Each thread holds one resource and waits for the one before. Unless the ring is closed, the first waits for nothing.</summary>
    private static Party[] Ring(int length, WaitKind kind, bool isClosed = true)
    {
        Party[] threads = [.. Enumerable.Range(0, length).Select(key => Member(key))];
        for (int index = isClosed ? 0 : 1; index < length; index++)
        {
            Waits(Held(new(kind), threads[(index + length - 1) % length]), threads[index]);
        }

        return threads;
    }
}
