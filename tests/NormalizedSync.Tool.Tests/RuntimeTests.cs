using NormalizedSync.Testing;

namespace NormalizedSync.Tool.Tests;

/// <summary>The built program in a process of its own, on each runtime that it is built for.</summary>
public class RuntimeTests : ToolFixture
{
    [TestCase("net10.0", ".NET 10.", new[] { "NormalizedLock", "Monitor", "Lock" })]
    [TestCase("net8.0", ".NET 8.", new[] { "NormalizedLock", "Monitor" })]
    [TestCase("net462", "Mono", new[] { "NormalizedLock", "Monitor" })]
    public void The_tool_measures_the_portable_path_in_a_child_and_reads_its_own_file(string framework, string runtime, string[] contenders)
    {
        using Child compare = Start(framework, "compare", "--quick", "--scenario", "lock-portable", "--length", "0.01", "--json", PathOf("r.json"), "--html", PathOf("r.html"));
        Outcome measured = Finish(compare);
        Assert.That(measured.ExitCode, Is.Zero, measured.Errors);

        Report report = ReportFile.Read(PathOf("r.json"));
        Assert.That(report.Machine.Runtime, Does.StartWith(IsRealFramework(framework) ? ".NET Framework" : runtime));
        Assert.That(report.Measurements.Single().Series.Select(series => series.Contender), Is.EqualTo(contenders));

        using Child diff = Start(framework, "diff", PathOf("r.json"), PathOf("r.json"));
        Outcome compared = Finish(diff);
        Assert.That(compared.ExitCode, Is.Zero, compared.Errors);
        Assert.That(compared.Output, Does.Contain("Nothing got worse").And.Not.Match("\u001b"));
    }

    [TestCase("net10.0")]
    [TestCase("net8.0")]
    [TestCase("net462")]
    public void A_program_and_the_cold_start_run_beside_busy_processes(string framework)
    {
        using Child compare = Start(
            framework, "compare", "--quick", "--busy", "--scenario", "program-queue-2,cold-start", "--rounds", "1", "--length", "0.01", "--json", PathOf("r.json"), "--html", PathOf("r.html"));
        Outcome outcome = Finish(compare);
        Assert.That(outcome.ExitCode, Is.Zero, outcome.Errors);

        IReadOnlyList<Measurement> measurements = ReportFile.Read(PathOf("r.json")).Measurements;
        Assert.That(measurements.Select(measurement => measurement.Metric), Is.EqualTo(new[] { "time", "cpu", "99.9th percentile", "longest operation", "time", "first lock", "lateness" }));
        Assert.That(measurements.Select(measurement => measurement.Busy), Has.All.True);
        Assert.That(File.ReadAllText(PathOf("r.html")), Does.Match(@"</h1>\s*<section><h2>The programs[^<]*</h2>\s*<div[^>]*><svg"), "the page opens with their chart");
    }

    [Test]
    public void A_loop_that_is_recompiled_under_its_lock_reports_its_longest_turn()
    {
        using Child child = Start("net10.0", "measure-recompiled-loop", bool.TrueString);

        Assert.That(ChildProcess.Parse(Finish(child).Output), Is.Positive);
    }

    [Test]
    [Platform("Linux")]
    public void The_busy_processes_end_when_the_tool_is_killed()
    {
        using Child compare = Start("net10.0", "compare", "--quick", "--busy", "--scenario", "pause", "--rounds", "200");
        string[] children = [];
        try
        {
            Patience.Until(() => (children = [.. Directory.GetDirectories("/proc").Where(folder => Status(folder) is [_, string parent, ..] && parent == compare.Pid)])
                .Length == Environment.ProcessorCount);
        }
        finally
        {
            compare.Signal("KILL");
        }

        Assert.That(() => Patience.Until(() => children.All(child => Status(child) is [] or ["Z", ..])), Throws.Nothing);

        // The fields after the program's name: its state, then its parent.
        static string[] Status(string folder) => SystemFile.Lines(folder + "/stat") is [string line] ? line[(line.LastIndexOf(')') + 2)..].Split(' ') : [];
    }

    [Test]
    public void Dotnet_run_starts_the_tool_without_being_told_a_framework()
    {
        using var run = new Child([Child.Dotnet, "run", "--no-build", "-c", Child.Metadata("configuration"), "--project", Child.Metadata("project"), "--", "diff", KeptFile, KeptFile]);
        Outcome outcome = Finish(run);

        Assert.That(outcome.Output, Does.Contain("Nothing got worse"), outcome.Errors);
    }

    private static bool IsRealFramework(string framework) => framework == "net462" && OperatingSystem.IsWindows();

    private static Child Start(string framework, params string[] arguments) => new(framework switch
    {
        _ when IsRealFramework(framework) => [Child.Metadata(framework), .. arguments],
        "net462" => [Prerequisite.Program("mono"), Child.Metadata(framework), .. arguments],
        "net8.0" => [Prerequisite.Dotnet8, Child.Metadata(framework), .. arguments],
        _ => [Child.Dotnet, Child.Metadata(framework), .. arguments],
    });

    private static Outcome Finish(Child child) => new(child.ExitCode(), child.Output, child.Errors);
}
