namespace NormalizedSync.Tracing.Tests.Hang;

/// <summary>One run against a process that has every trouble at once. Optimized code has fewer frames, and keeps fewer objects on them.</summary>
[TestFixture(Child.Net8, false, false)]
[TestFixture(Child.Net10, false, false)]
[TestFixture(Child.Net10, true, false)]
[TestFixture(Child.Net11, false, false)]
[TestFixture(Child.Net10, false, true)]
internal sealed class FindingsTests(string framework, bool isOptimized, bool isReleased)
{
    private HangRun _run;
    private string _targetOutput;

    public static string InRepository(string path) => Path.GetFullPath(Path.Combine(Path.GetDirectoryName(Child.Scenario(Child.Net10)[1])!, "../../../..", path));

    [OneTimeSetUp]
    public void Run()
    {
        using var folder = new TemporaryFolder();
        string[] command = Child.Scenario(framework, "ManyHangs");
        if (isReleased)
        {
            command[1] = folder.Copy(command[1]);
            File.WriteAllBytes(Path.Combine(Path.GetDirectoryName(command[1]), "NormalizedSync.dll"), LibraryLayoutTests.Released());
        }

        using Child target = folder.Start(command, ("DOTNET_TieredCompilation", isOptimized ? "0" : "1"));
        _run = HangRun.Of(folder, "-p", target.Pid);
        target.Input.WriteLine("afterwards");
        _targetOutput = target.Printed("heard").Output;
    }

    [Test]
    public void It_leaves_the_target_running_and_no_dump()
    {
        Assert.That(_run.Errors, Does.Not.Contain("Pausing"));
        Assert.That(_run.ExitCode, Is.EqualTo(1), _run.Errors);
        Assert.That(_run.LeftBehind, Is.Empty);
        Assert.That(_targetOutput, Does.EndWith("heard afterwards"));
    }

    [Test]
    public void Deadlocks_come_first_and_each_finding_ends_with_what_to_do()
    {
        Assert.That(_run.Findings, Has.Length.EqualTo(18), _run.Output);
        Assert.That(_run.Findings[..5], Has.All.StartWith("Deadlock"));
        Assert.That(_run.Findings[5..7], Has.All.StartWith("Probable deadlock"));
    }

    [Test]
    public void A_cycle_of_routed_monitors_is_named_by_instance_and_static_fields() => Assert.That(
        _run.Finding("Bank._accounts"),
        Does.StartWith("Deadlock of 2 threads")
            .And.Contain("\"transfer\" holds Bank._accounts, and waits for Bank.s_ledger")
            .And.Contain("\"audit\" holds Bank.s_ledger, and waits for Bank._accounts")
            .And.Contain("\"teller\" also waits for Bank._accounts"));

    [Test]
    public void A_frame_has_its_file_and_line() =>
        Assert.That(_run.Finding("Bank._accounts"), Does.Contain("Bank.Transfer  " + Line("Deadlocks.cs", "void Transfer", "lock (s_ledger)")));

    [Test]
    public void A_cycle_runs_through_every_kind_of_lock() => Assert.That(
        _run.Finding("Shop._stock"),
        Does.StartWith("Deadlock of 5 threads")
            .And.Contain("\"order\" holds Shop._orders \"orders\", and waits for Shop._stock")
            .And.Contain("\"restock\" holds Shop._stock, and waits for Shop._prices to read")
            .And.Contain("\"reprice\" holds Shop._prices to write, and waits for Shop._catalog to read")
            .And.Contain("\"publish\" holds Shop._catalog to write, and waits for Shop._basket")
            .And.Contain("\"checkout\" holds Shop._basket, and waits for Shop._orders"));

    [Test]
    public void A_cycle_runs_through_readers() => Assert.That(
        _run.Finding("Atlas.s_roads"),
        Does.StartWith("Deadlock of 2 threads")
            .And.Contain("\"towns\" holds Atlas.s_roads to read, and waits for Atlas.s_towns to write")
            .And.Contain("\"roads\" holds Atlas.s_towns to read, and waits for Atlas.s_roads to write"));

    [TestCase("\"importer\" holds Importer._rows, and waits for a task", "\"parser\" must finish that task, and waits for Importer._rows")]
    [TestCase("\"stopper\" holds Worker.s_state, and waits for the end of a thread", "\"worker\" is that thread, and waits for Worker.s_state")]
    public void A_cycle_runs_through_a_task_or_a_join(string holder, string other) =>
        Assert.That(_run.Finding(holder), Does.StartWith("Deadlock of 2 threads").And.Contain(other));

    [Test]
    public void A_cycle_of_semaphores_is_only_probable() => Assert.That(
        _run.Finding("Mover.s_source"),
        Does.StartWith("Probable deadlock of 2 tasks")
            .And.Contain("probably holds Mover.s_source (inferred from the code of Mover.CopyAsync), and waits for Mover.s_target")
            .And.Contain("probably holds Mover.s_target (inferred from the code of Mover.RestoreAsync), and waits for Mover.s_source"));

    [Test]
    public void A_home_made_async_lock_that_is_entered_twice_is_a_probable_deadlock() => Assert.That(
        _run.Finding("Turnstile._turn"),
        Does.StartWith("Probable deadlock of 1 task").And.Contain("inferred from the code of Store.UpdateAsync").And.Contain("Store.ReadAsync").And.Contain("not re-entrant"));

    [TestCase("Journal.s_pages")]
    [TestCase("Journal.s_index")]
    public void An_owner_that_has_ended_is_reported(string field) =>
        Assert.That(_run.Finding(field), Does.Match("which has ended, holds|that has ended holds").And.Contain("never be free"));

    [Test]
    public void A_holder_that_blocks_on_a_task_is_shown_with_that_task_s_methods() => Assert.That(
        _run.Finding("Cache._entries"),
        Does.StartWith("3 threads blocked at Cache._entries")
            .And.Contain("\"refresher\" holds Cache._entries, and waits for a task")
            .And.Match(@"Cache\.FetchAsync .*\n +Cache\.LoadAsync")
            .And.Contain("Await the task"));

    [Test]
    public void A_holder_that_waits_for_an_event_is_shown_with_it() =>
        Assert.That(_run.Finding("Startup.Services"), Does.Contain("\"initializer\" holds Startup.Services, and waits for Startup.s_configured"));

    [Test]
    public void A_lock_inside_the_framework_is_named_by_the_field_that_leads_to_it() =>
        Assert.That(_run.Finding("Settings.Load"), Does.Match("\"loader\" holds the \\w+ in Settings.s_value").And.Contain("\"late loader\" waits"));

    [Test]
    public void A_semaphore_has_its_count_its_waiting_methods_and_its_inferred_holder() => Assert.That(
        _run.Finding("Gateway._connection"),
        Does.StartWith("3 tasks blocked at Gateway._connection: semaphore, 0 of 1 free")
            .And.Contain("(inferred from the code of Gateway.SendAsync), and waits for ManyHangs.s_never\n      Gateway.SendAsync  " + Line("Stalls.cs", "SendAsync", "await reply"))
            .And.Contain("2 tasks wait for Gateway._connection\n      Gateway.PingAsync")
            .And.Contain("a task waits for Gateway._connection\n      Gateway.SendAsync  " + Line("Stalls.cs", "SendAsync", "WaitAsync")));

    [Test]
    public void Our_semaphore_has_threads_and_tasks_in_one_line() => Assert.That(
        _run.Finding("Gateway._uploads"),
        Does.StartWith("1 thread and 1 task blocked at Gateway._uploads: semaphore, 0 of 2 free")
            .And.Contain("a task, like 1 more, probably holds Gateway._uploads (inferred from the code of Gateway.UploadAsync)"));

    [Test]
    public void An_async_lock_s_holder_is_known_and_not_inferred() => Assert.That(
        _run.Finding("Gateway._token"),
        Does.Contain("it was taken in RenewAsync (" + Line("Stalls.cs", "RenewAsync", "EnterScopeAsync").TrimEnd())
            .And.Contain("a task holds Gateway._token, and waits for ManyHangs.s_never\n      Gateway.RenewAsync")
            .And.Contain("2 tasks wait for Gateway._token\n      Gateway.SignAsync"));

    [Test]
    public void A_method_that_can_reach_a_semaphore_but_has_not_taken_it_is_not_blamed()
    {
        Assert.That(_run.Finding("Gateway._leaked"), Does.StartWith("1 thread and 1 task").And.Contain("may have leaked").And.Not.Contain("holds"));
        Assert.That(_run.Findings, Has.None.Contain("ListenAsync").And.None.Contain("LaterAsync"));
    }

    [Test]
    public void The_same_field_of_two_objects_is_two_semaphores() => Assert.That(
        _run.Finding("Account.Gate"),
        Does.StartWith("1 task blocked at Account.Gate")
            .And.Contain("\"freezer\" probably holds Account.Gate (inferred from the code of Account.Freeze)")
            .And.Contain("a task waits for Account.Gate, probably held by Account.PayAsync"));

    [Test]
    public void A_method_that_is_not_resumed_is_a_finding_and_a_thread_that_blocks_on_a_delay_is_only_shown()
    {
        Assert.That(_run.Finding("Window.LoadAsync"), Does.Contain("synchronization context").And.Contain("Window.Click"));
        Assert.That(_run.Section("Other threads"), Does.Contain("2 tasks wait for Task.Delay\n      Handler.QueryAsync"));
    }

    [Test]
    public void Only_our_waiters_have_an_age() => Assert.That(
        _run.Output,
        Does.Match(@"waits for Shop\._catalog to read \([\d.]+ m?s so far\)\n").And.Contain("waits for Shop._basket\n"));

    [Test]
    public void Idle_threads_are_in_no_finding() => Assert.That(_run.Findings, Has.None.Contain("idle ").And.None.Contain("NoHang"));

    [Test]
    public void Names_from_the_target_stay_text() => Assert.That(
        _run.Finding("Journal.s_index"),
        Does.Contain(@"""index\u001B[31m\u000A[red]""").And.Contain(@"""searcher\u001B[2J\u000A"""));

    /// <summary>The first line of a source file of the target that has <paramref name="text"/>, from the one that has <paramref name="after"/>.</summary>
    private static string Line(string file, string after, string text)
    {
        string sources = InRepository("tests/NormalizedSync.Tracing.Programs/Target/Hang");
        List<string> lines = [.. File.ReadLines(Path.Combine(sources, file))];
        int start = lines.FindIndex(line => line.Contains(after, StringComparison.Ordinal));
        return $"{file}:{lines.FindIndex(start, line => line.Contains(text, StringComparison.Ordinal)) + 1}\n";
    }
}
