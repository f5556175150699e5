namespace NormalizedSync.Tracing.Tests.Hang;

/// <summary>One run against a process without the package that is stuck in many ways at once.</summary>
[TestFixture(Child.Net8, HangRun.Stuck, false)]
[TestFixture(Child.Net10, HangRun.Stuck, true)]
[TestFixture(Child.Net11, HangRun.Stuck, false)]
[TestFixture(Child.Net11, HangRun.WithoutStateMachines, false)]
internal sealed class KnotTests(string framework, string program, bool isOptimized)
{
    private HangRun _run;

    [OneTimeSetUp]
    public void Run() => _run = HangRun.On([.. Child.Program(program, framework), "Knots"], ("DOTNET_TieredCompilation", isOptimized ? "0" : "1"));

    [Test]
    public void Each_knot_is_one_finding()
    {
        Assert.That((_run.ExitCode, _run.Findings.Length), Is.EqualTo((1, 19)), _run.Output + _run.Errors);
        Assert.That((bool)_run.Json["complete"]);
    }

    [TestCase("Editor.Open", "Editor.ParseAsync", "\"editor\" must run what is posted")]
    [TestCase("Gauge.Sample", "Gauge.Draw", "holds Gauge.s_readings")]
    [TestCase("Actor.Handle", "Actor.AskSelfAsync", "its turn on")]
    [TestCase("Wire.Receive", "Wire.HandshakeAsync", "RunContinuationsAsynchronously")]
    [TestCase("Tariffs.Add", "Tariffs.Rates.cctor", "the static constructor of Tariffs.Rates")]
    [TestCase("Upload.Finish", "Upload.Abort", "Unregister")]
    [TestCase("Warmup.Read", "probably has to signal Warmup.s_warm", "holds Warmup.s_cache")]
    [TestCase("Poller.LoopAsync", "Poller.ShutDownAsync", "wait for each other")]
    [TestCase("Inventory.RestockAllAsync", "Inventory.s_session", "inferred from the code of Inventory.ListAsync")]
    [TestCase("Quota.InnerAsync", "Quota.s_permits", "inferred from the code of Quota.OuterAsync")]
    public void A_cycle_is_a_deadlock(string place, string other, string words) => AssertFinding("deadlock", place, other, words);

    [TestCase("Telemetry.EmitAsync", "room in Telemetry.s_events", "failed in Telemetry.ShipAsync, and nobody has looked: InvalidDataException: The collector refused.")]
    [TestCase("Vault.s_keys", "Vault.RotateAsync (Threads.cs:", "\"rotator\" holds Vault.s_keys to write, and has moved on")]
    [TestCase("Vault.s_file", "Vault.SaveAsync (Threads.cs:", "has moved on")]
    [TestCase("Tokens.s_free", "Tokens.UseAsync", "may have leaked")]
    public void A_lasting_wait_has_its_reason(string place, string other, string words) => AssertFinding("stall", place, other, words);

    [TestCase("Peer.SendAsync  Tasks.cs:", "the TaskCompletionSource in Peer._outstanding", "\"caller\" waits")]
    [TestCase("Batch.Gather", "Batch._parts", "Nothing can end")]
    public void A_wait_that_nothing_can_reach_is_endless(string place, string other, string words) => AssertFinding("endless", place, other, words);

    [TestCase("spin", "Sweeper.Drain", "SpinWait.SpinUntil", "spins")]
    [TestCase("console", "Logbook.Write", "\"second logger\" waits for Console.Error", "Nothing reads")]
    [TestCase("finalizer", "Texture.Finalize", "Texture.s_frameDone", "memory grows")]
    public void A_spin_the_console_and_the_finalizer_are_findings(string cause, string place, string other, string words) => AssertFinding(cause, place, other, words);

    [Test]
    public void The_main_thread_is_shown_although_it_is_in_no_finding() =>
        Assert.That(_run.Section("The main thread\n"), Does.Contain("waits for input or output").And.Contain("Stage.Serve"));

    private void AssertFinding(string cause, string place, string other, string words)
    {
        string finding = _run.Finding(place);
        Assert.That(finding, Does.Contain(other).And.Contain(words));
        Assert.That((string)_run.Json["findings"][Array.IndexOf(_run.Findings, finding)]["cause"], Is.EqualTo(cause), finding);
    }
}
