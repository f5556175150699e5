namespace NormalizedSync.Tracing.Tests.Hang;

/// <summary>States that need a process to themselves.</summary>
internal sealed class ProgramTests
{
    private static readonly string[] s_runtimes = [Child.Net8, Child.Net10, Child.Net11];

    [TestCaseSource(nameof(s_runtimes))]
    public void Busy_and_idle_look_alikes_are_shown_and_are_no_fault(string framework)
    {
        HangRun run = HangRun.On(HangRun.Scenario(framework, "Healthy"));
        Assert.That(run.ExitCode, Is.Zero, run.Output + run.Errors);
        Assert.That(run.Section("Other threads"), Does.Contain("\"woken\" waits for Healthy.s_wake").And.Contain("room in Healthy.s_backlog").And.Contain("Healthy.EitherAsync")
            .And.Match(@"[\d,]+ tasks wait for Healthy.s_throttle, which changes hands"));
    }

    [TestCaseSource(nameof(s_runtimes))]
    public void A_starved_pool_has_its_threads_its_queue_and_their_code(string framework) => Assert.That(
        HangRun.On(HangRun.Scenario(framework, "StarvedPool"), ("DOTNET_PROCESSOR_COUNT", "2")).Finding("starved"),
        Does.StartWith("The thread pool is starved: 2 threads blocked, and 10 work items queued").And.Contain("StarvedPool.Serve").And.Contain("waits for a thread of the pool\n      StarvedPool.QueryAsync"));

    [TestCase(Child.Net8)]
    [TestCase(Child.Net10)]
    public void A_foreground_thread_that_outlives_Main_is_named(string framework) =>
        Assert.That(HangRun.On(HangRun.Scenario(framework, "Lingering")).Finding("foreground thread"), Does.Contain("\"writer\" waits for an item in Lingering.s_lines"));

    [TestCaseSource(nameof(s_runtimes))]
    [Platform("Linux")]
    public void A_process_that_is_exiting_has_no_port_and_is_still_read(string framework) =>
        Assert.That(HangRun.On(HangRun.Scenario(framework, "Exiting")).Finding("ProcessExit"), Does.Contain("Exiting.Flush").And.Contain("Exiting.s_flushed"));

    [Test]
    public void A_loop_that_only_reads_is_a_spin_and_one_that_computes_is_shown()
    {
        HangRun run = HangRun.On(HangRun.Scenario(Child.Net10, "Looping"));
        Assert.That(run.Findings, Has.One.Items.And.All.Contain("Looping.AwaitFlag  Lifetimes.cs:"), run.Output);
        Assert.That(run.Section("Looping.Compute"), Does.Contain("runs here"));
    }

    [Test]
    public void Tasks_are_found_while_the_collector_moves_them_among_many_threads()
    {
        HangRun run = HangRun.On(HangRun.Scenario(Child.Net10, "Churning", "40", "300"));
        Assert.That(run.Finding("Inventory.s_session"), Does.StartWith("Probable deadlock"));
        Assert.That((int)run.Json["threads"], Is.GreaterThan(300));
    }

    [Test]
    public void The_main_thread_is_followed_down_a_very_long_chain_of_awaits()
    {
        HangRun run = HangRun.On(HangRun.Scenario(Child.Net10, "DeepAwaits", "20000"));
        Assert.That(run.Section("The main thread\n"), Does.Contain("DeepAwaits.RelayAsync").And.Contain("(20,000 times)"));
    }

    [Test]
    public void A_chain_of_threads_is_one_short_finding_that_begins_at_its_head()
    {
        HangRun run = HangRun.On(Child.Scenario(Child.Net10, "LongChain", "100"));
        Assert.That(run.Findings, Has.One.Items.And.All.Contain("\"link 0\" holds LongChain.s_links[0], and sleeps for ever").And.All.Contain("93 more stacks"), run.Output);
        Assert.That(run.Output.Split('\n'), Has.Length.LessThan(60));
    }

    [Test]
    public void Waits_at_the_package_s_signals_are_no_fault()
    {
        HangRun run = HangRun.On(Child.Scenario(Child.Net10, "NoHang"));
        Assert.That(run.ExitCode, Is.Zero, run.Output + run.Errors);
        Assert.That(run.Section("Other threads"), Does.Contain("a task waits for NoHang.s_signal").And.Contain("waits for NoHang.s_ourSignal").And.Contain("a pulse on NoHang.s_jobs"));
    }

    [Test]
    public void A_version_of_the_package_that_is_not_known_gets_a_note_and_the_rest_is_still_found()
    {
        HangRun run = HangRun.On(Child.Scenario(Child.Net10, "OtherVersionHang"));
        Assert.That(run.Sections[0], Does.Contain("does not know the process's version of NormalizedSync.NormalizedLock"), run.Errors);
        Assert.That((bool)run.Json["complete"], Is.False);
        Assert.That(run.Finding("Bank._accounts"), Does.StartWith("Deadlock"));
        Assert.That(run.Finding("\"stranger\" waits for OtherVersionHang.s_gate"), Does.Contain("holder is not known"));
    }

    [Test]
    public void With_the_library_switched_off_its_locks_are_read_as_monitors() => Assert.That(
        HangRun.On(Child.Scenario(Child.Net10, "ManyHangs"), ("NORMALIZEDSYNC_USE_RUNTIME_MONITOR", "1")).Finding("Shop._stock"),
        Does.StartWith("Deadlock of 5 threads").And.Contain("holds Shop._orders \"orders\""));
}
