using System.Globalization;
using NormalizedSync.Migration;
using NormalizedSync.Testing;

namespace NormalizedSync.Tool.Tests;

/// <summary>What try does with its options and with the programs that it runs. Shell scripts stand in for the two builds.</summary>
[Platform("Linux")]
public sealed class TryTests : ToolFixture
{
    private const string LeavesAnOrphan = "(sleep 3600 & echo $! >> pids); echo $$ >> pids; ";

    [TestCase("needs --figure", "--higher-is-better")]
    [TestCase("not a regular expression", "--figure", "(")]
    [TestCase("needs a group", "--figure", "[0-9]+")]
    [TestCase("--budget takes", "--budget", "0")]
    [TestCase("'--budgt' is not an option", "--budgt", "5", "--", "x")]
    [TestCase("does not exist", "--", "--budget", "0")]
    public void A_bad_command_line_is_refused_before_any_build(string message, params string[] options) => AssertRefused(Run(["try", PathOf("Absent.csproj"), .. options]), message);

    [TestCase("12.5", 12.5)]
    [TestCase("12,5", 12.5)]
    [TestCase("0,125", 0.125)]
    [TestCase("1,234,567.5", 1234567.5)]
    [TestCase("1e3", 1000.0)]
    [TestCase("NaN", null)]
    [TestCase("-1", null)]
    [TestCase("1.2.3", null)]
    public void A_figure_is_read_as_programs_print_it(string text, double? expected) => Assert.That(Figure.Parse(text), Is.EqualTo(expected));

    [Test]
    public async Task The_last_figure_counts_and_the_trial_stops_when_it_is_clear()
    {
        Rounds rounds = await MeasureAsync("echo took 1; echo took 10", LeavesAnOrphan + "echo took 99; printf 'took 5\\r\\ndone'");

        Assert.That((rounds.Verdict.Value, rounds.Verdict.Finding, rounds.Pairs.Count), Is.EqualTo((0.5, Finding.Better, 8)));
        AssertNothingRuns();
    }

    [TestCase("echo 'Unhandled exception. Oops' >&2; echo '  at Main' >&2; exit 3", "The converted program failed with exit code 3. It printed: Unhandled exception. Oops")]
    [TestCase("echo hello", "The converted program gave no line that matches --figure 'took (.+)'. It printed: hello")]
    [TestCase("echo took ages", "The converted program gave 'ages' for --figure, which is not a number of zero or more.")]
    public void A_run_that_goes_wrong_gets_one_line(string script, string message)
    {
        Assert.That(() => MeasureAsync("echo took 1", LeavesAnOrphan + script), Throws.TypeOf<ToolException>().With.Message.EqualTo(message));
        AssertNothingRuns();
    }

    [Test]
    public void A_fault_of_both_builds_is_not_blamed_on_the_conversion_whichever_runs_first([Values] bool isConvertedFirst)
    {
        int seed = Enumerable.Range(0, 100).First(seed => new Random(seed).Next(2) == 0 == isConvertedFirst);

        Assert.That(() => MeasureAsync("exit 3", seed: seed), Throws.TypeOf<ToolException>().With.Message.StartsWith("The program as it is failed"));
        Assert.That(() => MeasureAsync("echo took 1", "exit 3", seed: seed), Throws.TypeOf<ToolException>().With.Message.StartsWith("The converted program failed"));
    }

    [Test]
    public void A_program_that_outlasts_the_budget_is_stopped()
    {
        Assert.That(() => MeasureAsync(LeavesAnOrphan + "sleep 3600", budget: 1), Throws.TypeOf<ToolException>().With.Message.Contains("had not ended after 1 s"));
        AssertNothingRuns();
    }

    [Test]
    public void An_interruption_leaves_nothing_running()
    {
        using var stop = new CancellationTokenSource();
        Task trial = MeasureAsync(LeavesAnOrphan + "touch started; sleep 3600", stop: stop.Token);
        Patience.Until(() => File.Exists(PathOf("started")));

        stop.Cancel();

        Assert.That(() => trial, Throws.InstanceOf<OperationCanceledException>());
        AssertNothingRuns();
    }

    [Test]
    public void A_server_that_ends_is_blamed_and_not_its_load() => Assert.That(
        () => MeasureAsync("echo port taken; exit 7", load: "exit 1"),
        Throws.TypeOf<ToolException>().With.Message.EndsWith("ended with exit code 7 before the load was done. It printed: port taken"));

    private Task<Rounds> MeasureAsync(string original, string converted = null, string load = null, int budget = 600, int seed = 0, CancellationToken stop = default) => new TrialRunner(
        new TrialBuilds(["sh", "-c", original], ["sh", "-c", converted ?? original], Folder, null, []),
        new TrySettings([], load, new Figure("took (.+)"), HigherIsBetter: false, TimeSpan.FromSeconds(budget)),
        new Terminal(TextWriter.Null, TextWriter.Null),
        new Random(seed),
        stop).MeasureAsync();

    // A process that nobody has reaped yet has no command line.
    private void AssertNothingRuns() => Patience.Until(() =>
        SystemFile.Lines(PathOf("pids")).All(pid => SystemFile.Lines($"/proc/{int.Parse(pid, CultureInfo.InvariantCulture)}/cmdline").Length == 0));
}
