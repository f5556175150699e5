namespace NormalizedSync.Tests;

internal sealed class ConfigurationTests
{
    private const string Describe = nameof(ChildScenarios.Describe);

    private static readonly Lazy<Dictionary<string, string>> Unconfigured = new(() => ChildProcess.Run(Describe));

    [Test]
    public void Without_settings_the_policy_is_Balanced_and_the_lock_is_ours()
    {
        Assert.That(Unconfigured.Value["policy"], Is.EqualTo("Balanced"));
        Assert.That(Unconfigured.Value["excludes the runtime's monitor"], Is.EqualTo("False"));
        Assert.That(Unconfigured.Value["errors"], Is.Empty);
    }

    [TestCase("NoSpin", "NoSpin")]
    [TestCase(" lowlatency ", "LowLatency")]
    public void The_environment_names_the_policy_in_any_case(string value, string policy) =>
        AssertSettings(ChildProcess.Run(Describe, ("NORMALIZEDSYNC_POLICY", value)), $"policy={policy}");

    [Test]
    public void The_portable_switch_turns_off_native_parking([Values("1", "TRUE")] string value) =>
        AssertSettings(ChildProcess.Run(Describe, ("NORMALIZEDSYNC_PORTABLE", value)), "parking=managed", "timer=coarse", "exit=atomic");

#if NET
    [Test]
    public void The_monitor_switch_holds_on_a_thread_that_took_a_lock_while_the_switch_was_read()
    {
        Applies.Only(Mechanisms.LibraryTarget.StartsWith(".NETCoreApp", StringComparison.Ordinal), "this build loads no assembly while it reads the settings");

        var child = ChildProcess.Run(nameof(ChildScenarios.LockWhileTheSettingsAreRead), ("NORMALIZEDSYNC_USE_RUNTIME_MONITOR", "1"));

        Assert.That(Lines(child), Is.EquivalentTo(new[] { "reentered=True", "holds the runtime's monitor=True", "holds the next one too=True" }));
    }
#endif

    [Test]
    public void The_monitor_switch_makes_the_lock_exclude_code_that_is_not_routed() =>
        AssertSettings(ChildProcess.Run(Describe, ("NORMALIZEDSYNC_USE_RUNTIME_MONITOR", "true")), "exit=runtime monitor", "excludes the runtime's monitor=True");

    [Test]
    public void With_the_monitor_switch_a_cancelled_waiter_swallows_no_pulse_of_code_that_is_not_routed() => Assert.That(
        ChildProcess.Run(nameof(ChildScenarios.CancelAndPulseWithoutRouting), ("NORMALIZEDSYNC_USE_RUNTIME_MONITOR", "1"))["pulse arrived"],
        Is.EqualTo("True"));

    [Test]
    public void First_use_survives_a_throwing_type_resolver_and_keeps_a_pending_interrupt() => Assert.That(
        Lines(ChildProcess.Run(nameof(ChildScenarios.FirstUseUnderDuress))),
        Is.EquivalentTo(new[] { "calibrated=True", "thrown=ThreadInterruptedException", "later wait=False" }));

    [Test]
    public void False_zero_and_empty_values_change_nothing() =>
        AssertSettings(ChildProcess.Run(Describe, ("NORMALIZEDSYNC_PORTABLE", "false"), ("NORMALIZEDSYNC_USE_RUNTIME_MONITOR", "0"), ("NORMALIZEDSYNC_POLICY", "")));

    [Test]
    public void Settings_are_read_once() => AssertSettings(ChildProcess.Run(nameof(ChildScenarios.ChangeSettingsAfterFirstUse)));

    [Test]
    public void The_processor_count_follows_the_runtimes()
    {
        Applies.Only(Host.IsCore, "only .NET reads DOTNET_PROCESSOR_COUNT");

        Assert.That(ChildProcess.Run(Describe, ("DOTNET_PROCESSOR_COUNT", "7"))["processors"], Is.EqualTo("7"));
    }

    [Test]
    public void Runtimeconfig_json_holds_every_setting() => AssertSettings(
        ChildProcess.RunConfigured(Describe, """ "NormalizedSync.Policy": "NoSpin", "NormalizedSync.Portable": true, "NormalizedSync.UseRuntimeMonitor": "1" """),
        "policy=NoSpin",
        "parking=managed",
        "timer=coarse",
        "exit=runtime monitor",
        "excludes the runtime's monitor=True");

    [Test]
    public void The_environment_wins_over_runtimeconfig_json() => AssertSettings(
        ChildProcess.RunConfigured(
            Describe,
            """ "NormalizedSync.Policy": "NoSpin", "NormalizedSync.UseRuntimeMonitor": true """,
            ("NORMALIZEDSYNC_POLICY", "LowLatency"),
            ("NORMALIZEDSYNC_USE_RUNTIME_MONITOR", "false")),
        "policy=LowLatency");

    [Test]
    public void Bad_variables_fall_back_to_the_defaults_and_are_reported() => AssertRejected(
        ChildProcess.Run(Describe, ("NORMALIZEDSYNC_POLICY", "Turbo"), ("NORMALIZEDSYNC_PORTABLE", "maybe"), ("NORMALIZEDSYNC_USE_RUNTIME_MONITOR", "-7")),
        "NORMALIZEDSYNC_POLICY.*Turbo",
        "NORMALIZEDSYNC_PORTABLE.*maybe",
        "NORMALIZEDSYNC_USE_RUNTIME_MONITOR.*-7");

    [Test]
    public void Bad_values_in_runtimeconfig_json_fall_back_to_the_defaults_and_are_reported() => AssertRejected(
        ChildProcess.RunConfigured(Describe, """ "NormalizedSync.Policy": 42, "NormalizedSync.Portable": "maybe" """),
        "NormalizedSync.Policy.*42",
        "NormalizedSync.Portable.*maybe");

    /// <summary>Asserts that the child differs from an unconfigured one by the given lines and no others.</summary>
    private static void AssertSettings(Dictionary<string, string> child, params string[] changes) =>
        Assert.That(Lines(child).Except(Lines(Unconfigured.Value)), Is.EquivalentTo(changes.Except(Lines(Unconfigured.Value))));

    private static void AssertRejected(Dictionary<string, string> child, params string[] patterns)
    {
        string[] errors = child["errors"].Split([" | "], StringSplitOptions.None);

        AssertSettings(child, $"errors={child["errors"]}");
        Assert.That(errors, Has.Length.EqualTo(patterns.Length));
        Array.ForEach(patterns, pattern => Assert.That(errors, Has.One.Match(pattern)));
    }

    private static IEnumerable<string> Lines(Dictionary<string, string> facts) => facts.Select(fact => $"{fact.Key}={fact.Value}");
}
