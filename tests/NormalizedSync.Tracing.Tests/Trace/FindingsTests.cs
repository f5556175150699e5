using System.Text.Json.Nodes;

namespace NormalizedSync.Tracing.Tests.Trace;

/// <summary>One trace of a program with a planted problem of each kind. Without tiers, all of it is optimized and inlined from the start.</summary>
[TestFixture(Child.Net8, "1")]
[TestFixture(Child.Net10, "1")]
[TestFixture(Child.Net10, "0")]
public class FindingsTests(string framework, string tieredCompilation) : TraceFixture
{
    private Measured _run;
    private string _nettrace;
    private string _html;

    [OneTimeSetUp]
    public void Record() => _run = Measure(
        Plain(framework, "shop", "3"), ["--nettrace", _nettrace = NewPath(".nettrace"), "--html", _html = NewPath(".html")], ("DOTNET_TieredCompilation", tieredCompilation));

    [Test]
    public void A_total_is_within_15_percent_of_what_the_program_measured([Values("Lock", "ReaderWriterLock", "Semaphore", "Task", "SpinUntil")] string kind) => _run.AssertTotal(kind);

    [Test]
    public void The_headline_names_the_lock_its_waiter_and_its_holder_with_their_lines() => Assert.That(
        _run.Text[.._run.Text.IndexOf("Weight", StringComparison.Ordinal)],
        Does.Contain("lock Catalog.s_gate").And.Contain($"Catalog.Find (Shop.cs:{LineOf("Find waits")})").And.Contain($"Catalog.Reload (Shop.cs:{LineOf("Reload takes")}) held it"));

    [Test]
    public void A_holder_is_followed_to_the_call_that_it_makes_under_the_lock()
    {
        JsonNode holder = _run.Holder("Lock");
        JsonArray frames = holder["calls"][0]["frames"].AsArray();

        Assert.That((bool)holder["inferred"], Is.False);
        Assert.That(frames.Select(frame => (string)frame["method"]), Is.EqualTo(["Catalog.Reload", "Catalog.Download", "Thread.Sleep"]));
        AssertAt(frames[1], "Catalog.Download", "Download sleeps");
    }

    [TestCase("ReaderWriterLock", "Prices.s_table", "Prices.Quote", "Quote waits", "Prices.Update", "Update takes")]
    [TestCase("Semaphore", "Database.s_connections", "Database.Query", "Query waits", "Database.Query", "Query waits")]
    public void A_holder_that_the_runtime_does_not_name_is_inferred_and_labelled(string kind, string field, string waiter, string waits, string holder, string takes)
    {
        Assert.That((string)_run[kind]["name"], Is.EqualTo(field));
        AssertAt(_run[kind]["sites"][0]["location"], waiter, waits);
        AssertAt(_run.Holder(kind)["location"], holder, takes);
        Assert.That((bool)_run.Holder(kind)["inferred"], Is.True);
    }

    [Test]
    public void Blocking_on_a_task_is_found_by_line() => AssertAt(_run["Task"]["sites"][0]["location"], "Reports.Fetch", "Fetch waits");

    [Test]
    public void Scattered_spins_are_added_up_and_listed_by_line() => Assert.That(
        _run["SpinUntil"]["sites"].AsArray().Select(site => (int)site["location"]["line"]), Is.EquivalentTo(Enumerable.Range(LineOf("first spin"), 6)), _run.Text);

    [Test]
    public void Idle_threads_are_in_no_finding()
    {
        Assert.That(_run.Findings.SelectMany(finding => finding["sites"].AsArray()).Select(site => (string)site["location"]["method"]), Has.None.StartWith("Idlers"), _run.Text);
        Assert.That(_run.Json["idle"].AsArray().Select(site => (string)site["call"]), Does.Contain("Monitor.Wait").And.Contain("BlockingCollection.Take"));
    }

    [TestCase("Lock", false, "would not help")]
    [TestCase("Task", false, "would not help")]
    [TestCase("SpinUntil", true, "NormalizedSpinWait")]
    public void The_advice_says_whether_the_library_would_help(string kind, bool helps, string advice)
    {
        Assert.That((bool)_run[kind]["libraryHelps"], Is.EqualTo(helps));
        Assert.That((string)_run[kind]["advice"], Does.Contain(advice));
        Assert.That(_run.Text, Does.Contain(((string)_run[kind]["advice"]).Replace(": normalized-sync try", ": - normalized-sync try")));
    }

    [Test]
    public void A_target_that_exits_gets_one_line_and_a_report() => Assert.That((string)_run.Json["warnings"][0], Does.StartWith("The target exited after"));

    [Test]
    public void The_text_fits_120_columns() => Assert.That(_run.Lines.Split('\n').Max(line => line.Length), Is.LessThanOrEqualTo(120));

    [Test]
    public void Other_tools_can_read_a_saved_trace()
    {
        using var source = new Microsoft.Diagnostics.Tracing.EventPipeEventSource(_nettrace);
        int waits = 0;
        source.Clr.ContentionStart += _ => waits++;
        _ = source.Process();

        Assert.That(waits, Is.Positive);
    }

    [Test]
    public void The_page_has_timelines_with_holders_and_refers_to_no_other_file() =>
        Assert.That(File.ReadAllText(_html), Does.Contain("class=\"timeline\"").And.Contain("holds while others wait").And.Not.Match("<script|href=|src=|url\\("));

    [Test]
    public void A_saved_trace_gives_the_same_findings()
    {
        using Child tool = Child.Tool("trace", _nettrace, "--json", "-");

        Assert.That(tool.ExitCode(), Is.Zero, tool.Errors);
        JsonNode json = JsonNode.Parse(tool.Output);
        Assert.That(((string)json["format"], (int)json["version"]), Is.EqualTo(("normalized-sync trace", 1)));
        Assert.That(json["findings"].ToJsonString(), Is.EqualTo(_run.Findings.ToJsonString()));
    }

    [Test]
    public void A_trace_that_is_cut_off_is_refused_in_one_line([Values(0.0, 0.5)] double kept)
    {
        string cut = NewPath(".nettrace");
        byte[] whole = File.ReadAllBytes(_nettrace);
        File.WriteAllBytes(cut, whole[..(20 + (int)(whole.Length * kept))]);
        using Child tool = Child.Tool("trace", cut);

        AssertRefused(tool, "cut off");
    }
}
