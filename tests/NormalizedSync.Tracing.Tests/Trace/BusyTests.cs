using System.Text.Json.Nodes;

namespace NormalizedSync.Tracing.Tests.Trace;

/// <summary>One trace of a program that awaits too much to be recorded all the time.</summary>
[TestFixture(Child.Net8)]
[TestFixture(Child.Net10)]
[TestFixture(Child.Net11)]
public class BusyTests(string framework) : TraceFixture
{
    private Measured _run;

    [OneTimeSetUp]
    public void Record() => _run = Measure(Plain(framework, "flood", "4"), []);

    [Test]
    public void Awaits_are_timed_to_20_percent_however_short_or_long([Values("Flood.s_turn", "Flood.s_exports")] string name) =>
        Assert.That((double)_run.Named(name, "semaphore")["waitMs"], Is.EqualTo(_run.TruthOf(name)).Within(20).Percent, _run.Text);

    [Test]
    public void An_await_that_outlasts_a_slice_has_its_line_and_its_holder()
    {
        JsonNode finding = _run.Named("Flood.s_exports", "semaphore"), location = finding["sites"][0]["location"];

        Assert.That(((string)location["method"], (int?)location["line"] > 0), Is.EqualTo(("Flood.ExportAsync", true)));
        Assert.That((string)finding["advice"], Does.Contain("holds a permit while it awaits Task.Delay"));
    }

    [Test]
    public void A_wait_that_spans_the_trace_is_counted() =>
        Assert.That((double)_run.Named("Leaks.s_permit", "semaphore")["waitMs"], Is.EqualTo(3 * (double)_run.Json["durationMs"]).Within(20).Percent, _run.Text);

    [Test]
    public void Tasks_that_await_work_a_signal_or_a_timer_are_no_contention() => Assert.That(
        _run.Findings.SelectMany(finding => finding["sites"].AsArray()).Where(site => (int)site["threads"] == 0).Select(site => (string)site["location"]["method"]), Has.None.StartWith("Listeners"), _run.Text);

    [Test]
    public void The_report_says_that_it_has_slices() =>
        Assert.That(_run.Text.Contains("awaits were recorded for", StringComparison.Ordinal), Is.EqualTo((double)_run.Json["awaitsPart"] < 0.9));
}
