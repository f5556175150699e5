using System.Text.Json.Nodes;
using NormalizedSync.Tracing.Traces;

namespace NormalizedSync.Tracing.Tests.Trace;

/// <summary>What the report concludes of programs that go on in one state.</summary>
public class VerdictTests : TraceFixture
{
    [Test]
    public void A_starved_pool_leads_the_report_also_where_its_handler_is_inlined([Values(Child.Net8, Child.Net10)] string framework)
    {
        Measured run = Observe(Plain(framework, "starved"), "--duration", "4");

        Assert.That((string)run.Json["verdict"], Is.EqualTo("starvedPool"), run.Text);
        Assert.That(run.Text, Does.Contain("4 of its 4 threads blocked, and up to 96 pieces of work").And.Contain("Troubles.Checkout (Troubles.cs:"));
    }

    [Test]
    public void Where_nothing_queues_the_first_line_says_so_unless_the_heap_was_not_read()
    {
        string kept = NewPath(".nettrace");
        Measured run = Observe(Plain(Child.Net10, "calm"), "--duration", "2", "--nettrace", kept);
        using FileStream file = File.OpenRead(kept);
        using var reader = new TraceReader(livePid: null, _ => { });
        Capture capture = Capture.Read(file, kept);
        TraceReport blind = reader.Analyze(capture with { Parts = [.. capture.Parts.Where(part => part.Role != Role.Looks)] });

        Assert.That(run.Text, Does.StartWith("Locks are not the problem in ").And.Not.Contain("normalized-sync try"));
        Assert.That(run.Findings.Select(finding => (bool)finding["libraryHelps"]), Has.None.True);
        Assert.That(blind.Verdict, Is.EqualTo(Conclusion.Unknown));
        Assert.That(blind.Warnings, Has.Some.Contains("the heap was not read"));
    }

    [Test]
    public void Each_cause_gets_its_own_advice()
    {
        Measured run = Observe(Plain(Child.Net10, "mixed"), "--duration", "2");

        Assert.That(Advice("Troubles.s_sweep", "lock"), Does.Contain("callbacks overlap"));
        Assert.That(Advice("Troubles.s_types", "readerWriterLock"), Does.Contain("EnterReadLock").And.Not.Contain("swap"));
        Assert.That(Advice("Troubles.s_file", "lock"), Does.Contain("never have been released"));
        Assert.That(Advice("Troubles.s_rates", "lock"), Does.Contain("Lazy's factory"));
        Assert.That(Advice("Troubles.s_backlog", "queue"), Does.Contain("The queue is full"));

        string Advice(string name, string kind) => (string)run.Named(name, kind)["advice"];
    }

    [Test]
    public void Until_stall_drops_quiet_windows_and_then_reports_the_stall_and_its_holder()
    {
        string json = NewPath(".json"), kept = NewPath(".nettrace");
        using var target = new Child(Plain(Child.Net10, "calm"));
        using Child tool = Child.Tool("trace", "-p", target.Printed("ready").Pid, "--until-stall", "1000", "--json", json, "--nettrace", kept).Printed("Recording");
        if (OperatingSystem.IsLinux())
        {
            string[] first = [.. RecordingFiles(tool).Keys];
            Patience.Until(() => !RecordingFiles(tool).Keys.Intersect(first).Any(), "the first window is dropped");
        }

        target.Input.WriteLine("stall");

        Assert.That(tool.ExitCode(), Is.Zero, tool.Errors);
        Assert.That(Unwrapped(tool.Output), Does.Match(@"A wait for lock Troubles\.s_index lasted .* in Troubles\.Find .* Troubles\.Rebuild \(Troubles\.cs:\d+\) held it"));
        using Child again = Child.Tool("trace", kept, "--json", "-");
        Assert.That(again.ExitCode(), Is.Zero, again.Errors);
        Assert.That(JsonNode.Parse(again.Output)["findings"].ToJsonString(), Is.EqualTo(JsonNode.Parse(File.ReadAllText(json))["findings"].ToJsonString()));
    }

    [Test]
    public void Until_stall_ends_when_the_pool_starves() =>
        Assert.That(Observe(Plain(Child.Net10, "starved"), "--until-stall", "3000").Text, Does.Contain("The stall came after").And.Contain("starved thread pool"));
}
