using NormalizedSync.Platform;

namespace NormalizedSync.Simulation.Interleavings;

/// <summary>Tests of the search itself.</summary>
public class SearchTests
{
    private static readonly Machine s_machine = new();

    [Test]
    public void Without_a_bound_or_the_reduction_every_interleaving_is_run_once()
    {
        Search search = new Search(s_machine, () =>
        {
            int cell = 0;
            StartMany(3, "writer", _ =>
            {
                Atomic.Write(ref cell, 1);
                Atomic.Write(ref cell, 2);
            });
        }).Exhaust(new Bounds(Preemptions: 100), reduce: false);

        // 6! / (2! 2! 2!)
        Assert.That((search.Failure, search.Executions), Is.EqualTo(((string?)null, 90L)));
    }

    [Test]
    public void A_lost_update_needs_one_preemption()
    {
        Assert.That(new Search(s_machine, LoseAnUpdate).Exhaust(new Bounds(Preemptions: 0)).Failure, Is.Null);
        Assert.That(new Search(s_machine, LoseAnUpdate).Exhaust(new Bounds(Preemptions: 1)).Failure, Does.Contain("count == 2"));
    }

    [Test]
    public void The_printed_schedule_replays_a_failure([Values] bool random)
    {
        var search = new Search(s_machine, LoseAnUpdate);
        _ = random ? search.Sample(firstSeed: 0, count: 1_000) : search.Exhaust(new Bounds(Preemptions: 2));
        Search replay = new Search(s_machine, LoseAnUpdate).Replay(search.Schedule.ToString());
        Assert.That(search.Failure, Is.Not.Null);
        Assert.That((replay.Failure, replay.Trace()), Is.EqualTo((search.Failure, search.Trace())));
    }

    [Test]
    public void A_schedule_survives_printing_and_parsing() =>
        Assert.That(Schedule.Parse("3:1 17:2t 40:0s 41:0m 42:0h").ToString(), Is.EqualTo("3:1 17:2t 40:0s 41:0m 42:0h"));

    [TestCase(0, 1)]
    [TestCase(1, 1 + 3)]
    [TestCase(2, 1 + 3 + 3)]
    [TestCase(3, 8)]
    public void Every_set_of_allocations_within_the_bound_fails_once(int bound, int sets)
    {
        HashSet<string> seen = [];
        Search search = new Search(s_machine, () =>
        {
            Me.MayRunOutOfMemory = true;
            seen.Add($"{TryAllocate()} {TryAllocate()} {TryAllocate()}");
        }).Exhaust(new Bounds(FailedAllocations: bound));
        Assert.That((search.Failure, search.Executions, seen.Count), Is.EqualTo(((string?)null, (long)sets, sets)));
    }

    [Test]
    public void No_allocation_fails_on_another_thread_or_while_the_stage_is_set()
    {
        Search search = new Search(s_machine, () =>
        {
            Me.MayRunOutOfMemory = true;
            ((Execution)World.Current).Prepare(() => Check(TryAllocate()));
            Start("other", () => Check(TryAllocate()));
        }).Exhaust(new Bounds(FailedAllocations: 1));
        Assert.That(search.Failure, Is.Null);
    }

    [TestCase(0, 1)]
    [TestCase(1, 1 + 2)]
    [TestCase(2, 4)]
    public void A_handler_runs_on_the_throwing_thread_before_its_finally_blocks_and_not_inside_itself(int bound, int sets)
    {
        HashSet<string> seen = [];
        Search search = new Search(s_machine, () => Start("thrower", () =>
        {
            string events = "";
            int carrier = Environment.CurrentManagedThreadId;
            Me.Handler = () =>
            {
                Check(Environment.CurrentManagedThreadId == carrier);
                ThrowAndCatch(() => events += "h");
            };
            ThrowAndCatch(() => events += "1");
            ThrowAndCatch(() => events += "2");
            seen.Add(events);
        })).Exhaust(new Bounds(Handlers: bound));
        Assert.That((search.Failure, search.Executions), Is.EqualTo(((string?)null, (long)sets)));
        Assert.That(seen, Is.EquivalentTo(new[] { "12", "h12", "1h2", "h1h2" }[..sets]));
    }

    [Test]
    public void A_handler_that_blocks_for_ever_is_reported_as_a_deadlock()
    {
        Search search = new Search(s_machine, () =>
        {
            Me.Handler = () => WaitFor(() => false);
            ThrowAndCatch(() => { });
        }).Exhaust(new Bounds(Handlers: 1));
        Assert.That(search.Failure, Does.StartWith("Deadlock"));
    }

    [Test]
    public void A_failure_that_needs_an_allocation_a_handler_and_a_preemption_is_found_and_replayed([Values] bool random)
    {
        foreach (Bounds tooFew in new Bounds[] { new(0, 0, 0, 1, 1), new(1, 0, 0, 0, 1), new(1, 0, 0, 1, 0) })
        {
            Assert.That(new Search(s_machine, LoseAnUpdateInAHandler).Exhaust(tooFew).Failure, Is.Null);
        }

        var search = new Search(s_machine, LoseAnUpdateInAHandler);
        _ = random ? search.Sample(firstSeed: 0, count: 10_000) : search.Exhaust(new Bounds(1, FailedAllocations: 1, Handlers: 1));
        Search replay = new Search(s_machine, LoseAnUpdateInAHandler).Replay(search.Schedule.ToString());
        Assert.That(search.Failure, Does.Contain("count == expected"));
        Assert.That(search.Schedule.ToString(), Does.Match(@"\d+:1m \d+:1h"));
        Assert.That(search.Trace(), Does.Contain("(OutOfMemory) Object (Handler) InsufficientMemoryException"));
        Assert.That((replay.Failure, replay.Trace()), Is.EqualTo((search.Failure, search.Trace())));
    }

    [Test]
    public void The_reduction_loses_no_behaviour_around_a_failed_allocation_and_a_handler()
    {
        Assert.That(Behaviours(reduce: true), Is.EquivalentTo(Behaviours(reduce: false)));

        static HashSet<string> Behaviours(bool reduce)
        {
            HashSet<string> seen = [];
            Search search = new Search(s_machine, () =>
            {
                int[] log = [0], own = [0, 0];
                StartMany(2, "writer", index =>
                {
                    Me.MayRunOutOfMemory = true;
                    Me.Handler = () => Append(5 + index);
                    Atomic.Write(ref own[index], 1);
                    Append(TryAllocate() ? 1 + index : 3 + index);
                    Atomic.Write(ref own[index], 2);
                });
                JoinAll();
                seen.Add($"{log[0]}");

                void Append(int digit) => Atomic.Write(ref log[0], (Atomic.Read(ref log[0]) * 10) + digit);
            }).Exhaust(new Bounds(2, FailedAllocations: 2, Handlers: 2), reduce);
            Assert.That(search.Failure, Is.Null);
            return seen;
        }
    }

    [Test]
    public void Locks_taken_in_opposite_orders_are_reported_as_a_deadlock()
    {
        Search search = new Search(s_machine, () =>
        {
            NormalizedLock[] gates = [new(), new()];
            StartMany(2, "philosopher", index =>
            {
                using NormalizedLock.Scope left = gates[index].EnterScope(), right = gates[1 - index].EnterScope();
            });
        }).Exhaust(new Bounds(Preemptions: 1));
        Assert.That(search.Failure, Does.StartWith("Deadlock"));
    }

    [Test]
    public void The_reduction_loses_no_behaviour([Values] bool native)
    {
        (HashSet<string> all, long many) = Behaviours(reduce: false);
        (HashSet<string> kept, long fewer) = Behaviours(reduce: true);
        TestContext.Out.WriteLine($"{all.Count} behaviours from {many} schedules, or from {fewer} with the reduction");
        Assert.That(kept, Is.EquivalentTo(all));
        Assert.That(fewer, Is.LessThan(many));

        // A behaviour is the result of the wait, and how many steps, parks and yields each thread needed.
        (HashSet<string>, long) Behaviours(bool reduce)
        {
            HashSet<string> seen = [];
            Search search = new Search(s_machine with { HasAddressWait = native, Processors = 1 }, () =>
            {
                var gate = new NormalizedLock();
                var quitter = new Quitter(native ? Outcome.Canceled : Outcome.TimedOut);
                bool entered = false;
                gate.Enter();
                quitter.Provoke(Start("waiter", () =>
                {
                    try
                    {
                        entered = gate.TryEnter(quitter.Timeout, quitter.Token);
                    }
                    catch (OperationCanceledException)
                    {
                    }
                }));
                gate.Exit();
                JoinAll();
                seen.Add($"{entered} {string.Join(' ', World.Current.Threads.Select(t => (t.Meter.Steps, t.Meter.Parks, t.Meter.Yields)))}");
            }).Exhaust(new Bounds(Preemptions: 3, Timeouts: native ? 0 : 1), reduce);
            Assert.That(search.Failure, Is.Null);
            return (seen, search.Executions);
        }
    }

    private static bool TryAllocate()
    {
        try
        {
            object? cell = null;
            Atomic.Publish(ref cell, new object());
            return true;
        }
        catch (OutOfMemoryException)
        {
            return false;
        }
    }

    private static void ThrowAndCatch(Action whileUnwinding)
    {
        try
        {
            try
            {
                throw new InvalidOperationException();
            }
            finally
            {
                whileUnwinding();
            }
        }
        catch (InvalidOperationException)
        {
        }
    }

    private static void LoseAnUpdateInAHandler()
    {
        int count = 0, expected = 0;
        Start("allocator", () =>
        {
            Me.MayRunOutOfMemory = true;
            Me.Handler = Add;
            TryAllocate();
        });
        Start("adder", Add);
        JoinAll();
        Check(count == expected);

        void Add()
        {
            expected++;
            Atomic.Write(ref count, Atomic.Read(ref count) + 1);
        }
    }

    private static void LoseAnUpdate()
    {
        int count = 0;
        StartMany(2, "adder", _ => Atomic.Write(ref count, Atomic.Read(ref count) + 1));
        JoinAll();
        Check(count == 2);
    }
}
