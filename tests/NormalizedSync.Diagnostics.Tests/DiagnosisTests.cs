namespace NormalizedSync.Diagnostics.Tests;

public class DiagnosisTests : Stage
{
    [Test]
    public void Sixty_three_workers_behind_a_slow_holder_give_one_report_that_names_it()
    {
        var gate = new NormalizedLock("catalog");
        Worker importer = Hold("importer", gate);
        for (int i = 0; i < 63; i++)
        {
            Run("worker", () => Visit(gate));
        }

        Seen("catalog", 63);
        Watch();
        ContentionReport report = SettledReports().Single();

        Assert.That((report.Kind, report.Cause, report.WaiterCount, report.HasChangedHands), Is.EqualTo((WaitKind.Lock, ContentionCause.LongHolder, 63, false)));
        Assert.That((report.Owner!.Name, report.Owner.ManagedThreadId), Is.EqualTo(("importer", importer.Thread.ManagedThreadId)));
        Assert.That(report.WaitTime, Is.GreaterThanOrEqualTo(Threshold));
        Assert.That(report.ToString(), Does.StartWith("Long holder: 63 threads have waited up to ")
            .And.Contain($"lock \"catalog\" is held by \"importer\" (thread {importer.Thread.ManagedThreadId})").And.EndWith("and 60 more"));
    }

    [Test]
    public void A_chain_of_three_is_one_report_that_ends_at_its_root()
    {
        NormalizedLock orders = new("orders"), prices = new("prices");
        Hold("feed", prices);
        Hold("checkout", orders, () => Visit(prices));
        Run("request", () => Visit(orders));
        Seen("orders", when: report => report.WaitTime > Threshold && report.Owner!.WaitTime > Threshold);
        Watch();

        Assert.That(SettledReports().Single().Chain.Select(owner => (owner.Name, owner.WaitingFor)), Is.EqualTo(new[] { ("checkout", "prices"), ("feed", null) }));
    }

    [Test]
    public void A_chain_is_not_told_again_when_its_inner_wait_passes_the_threshold_too()
    {
        NormalizedLock orders = new("orders"), prices = new("prices");
        var go = new TaskCompletionSource();
        Hold("feed", prices);
        Hold("checkout", orders, () =>
        {
            go.Task.Wait();
            Visit(prices);
        });
        Run("request", () => Visit(orders));
        Seen("orders", when: report => report.WaitTime > Threshold);
        go.SetResult();
        Seen("prices");
        Watch();

        Assert.That(SettledReports().Single().Chain, Has.Count.EqualTo(2));
    }

    [Test]
    public void A_deadlock_older_than_the_watch_is_one_report()
    {
        Deadlock("accounts", "ledger");
        Watch();
        ContentionReport report = SettledReports().Single();

        Assert.That(report.Cause, Is.EqualTo(ContentionCause.Deadlock));
        Assert.That(report.Chain.Select(owner => (owner.Name, owner.WaitingFor)), Is.EquivalentTo(new[] { ("transfer", "ledger"), ("audit", "accounts") }));
    }

    [Test]
    public void Threads_that_lock_in_one_order_are_never_called_deadlocked_or_ended()
    {
        NormalizedLock a = new("a"), b = new("b");
        bool stop = false;
        Worker[] workers = Worker.StartMany(4, () =>
        {
            while (!Volatile.Read(ref stop))
            {
                using (a.EnterScope())
                using (b.EnterScope())
                {
                    Thread.Sleep(0);
                }

                Visit(b);
            }
        });
        ContentionCause[] causes = [.. Enumerable.Range(0, 5_000).Select(_ => ContentionWatch.Snapshot()).SelectMany(all => all).Select(report => report.Cause)];
        Volatile.Write(ref stop, true);
        Worker.JoinAll(workers);

        Assert.That(causes, Has.None.AnyOf(ContentionCause.Deadlock, ContentionCause.OwnerEnded));
    }

    [Test]
    public void An_owner_that_has_ended_is_reported_again_as_such()
    {
        var gate = new NormalizedLock("orphan");
        Worker owner = Run("careless", () =>
        {
            gate.Enter();
            Run("waiter", gate.Enter);
            Forever();
        });
        Watch();
        Assert.That(Reported("orphan").Cause, Is.EqualTo(ContentionCause.LongHolder));
        owner.Thread.Interrupt();

        ContentionReport report = Reported("orphan", 2);
        Assert.That((report.Cause, report.Owner!.ManagedThreadId), Is.EqualTo((ContentionCause.OwnerEnded, owner.Thread.ManagedThreadId)));
    }

    [Test]
    public void A_lock_that_keeps_changing_hands_is_a_convoy()
    {
        var gate = new NormalizedLock("busy");
        for (int i = 0; i < 16; i++)
        {
            Run("worker", () =>
            {
                while (true)
                {
                    using (gate.EnterScope())
                    {
                        Thread.Sleep(2);
                    }
                }
            });
        }

        Assert.That(Seen("busy", 15, report => report is { Cause: ContentionCause.Convoy, Owner: not null }).HasChangedHands);
    }

    [Test]
    public void A_long_hold_after_a_change_of_hands_is_blamed_on_the_new_owner()
    {
        var gate = new NormalizedLock("passed");
        Worker first = Hold("first", gate);

        // Either may be next, since a waiter that is still running can barge.
        string? next = null;
        Array.ForEach(["second", "third"], name => Run(name, () =>
        {
            using (gate.EnterScope())
            {
                next = name;
                Forever();
            }
        }));
        Seen("passed", 2);
        first.Thread.Interrupt();

        ContentionReport report = Seen("passed", 1, report => next is not null && report.Cause == ContentionCause.LongHolder);
        Assert.That((report.Owner!.Name, report.HasChangedHands), Is.EqualTo((next, true)));
    }

    [Test]
    public void Waiting_for_a_pulse_is_idle_and_does_not_count_towards_the_wait_for_the_lock()
    {
        var gate = new NormalizedLock("queue");
        Watch();
        Hold("consumer", gate, () => gate.Wait());
        Assert.That(Seen("queue").Kind, Is.EqualTo(WaitKind.Pulse));
        Assert.That(SettledReports(), Is.Empty);

        var sincePulse = System.Diagnostics.Stopwatch.StartNew();
        using (gate.EnterScope())
        {
            gate.Pulse();
            Assert.That(Seen("queue", when: report => report.Kind == WaitKind.Lock).WaitTime, Is.LessThanOrEqualTo(sincePulse.Elapsed));
        }
    }

    [Test]
    public void Stalls_on_a_semaphore_an_event_and_a_condition_have_no_owner()
    {
        NormalizedSemaphoreSlim slots = new(0, 2, "slots");
        NormalizedManualResetEventSlim ready = new(false, "ready");
        Watch();
        _ = slots.WaitAsync();
        Run("a", ready.Wait);
        Run("b", () => NormalizedSpinWait.SpinUntil(Never));

        foreach ((string name, WaitKind kind) in new[] { ("slots", WaitKind.Semaphore), ("ready", WaitKind.Event), ($"{GetType()}.Never", WaitKind.SpinUntil) })
        {
            Assert.That((Reported(name).Kind, Reported(name).Cause, Reported(name).Owner), Is.EqualTo((kind, ContentionCause.NoOwner, (ReportedThread?)null)));
        }

        Run("c", slots.Wait);
        Assert.That(Seen("slots", 2).ToString(), Does.Contain("1 thread and 1 task"));
        slots.Release(2);
    }

    [Test]
    public void A_second_stall_on_the_same_lock_is_a_second_report()
    {
        var gate = new NormalizedLock("twice");
        Watch();
        for (int round = 1; round <= 2; round++)
        {
            Action end = Stall("twice", gate);
            Reported("twice", round);
            end();
        }

        Assert.That(SettledReports(), Has.Length.EqualTo(2));
    }

    private static bool Never() => false;
}
