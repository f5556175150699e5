using System.Text.Json.Nodes;

namespace NormalizedSync.Tracing.Tests.Trace;

/// <summary>One trace of tasks that queue in every usual way, beside others that await work, signals, timers and sockets.</summary>
[TestFixture(Child.Net8)]
[TestFixture(Child.Net10)]
public class AwaitTests(string framework) : TraceFixture
{
    private Measured _run;

    [OneTimeSetUp]
    public void Record() => _run = Measure(Plain(framework, "awaits", "3"), []);

    [TestCase("Uploads.s_slots", "semaphore", "Uploads.SendAsync", "Uploads.SendAsync")]
    [TestCase("Readings.s_checked", "queue", "Readings.CheckAsync", "Readings.StoreAsync")]
    [TestCase("Drafts.s_saving", "semaphore", "Drafts.SaveAsync", "Drafts.SaveAsync")]
    [TestCase("Drafts.s_publishing", "semaphore", "Drafts.PublishAsync", "Drafts.PublishAsync")]
    [TestCase("Printers.s_idle", "pool", "Printers.PrintAsync", "Printers.PrintAsync")]
    [TestCase("Ledgers.s_turns", "asyncLock", "Ledgers.PostAsync", "Ledgers.PostAsync")]
    [TestCase("Invoices.Desk", "semaphore", "Invoices.FileAsync", "Invoices.FileAsync")]
    [TestCase("Partners.s_admit", "semaphore", "Partners.CallAsync", "Partners.CallAsync")]
    [TestCase("Dataflow", "queue", "Thumbnails.SubmitAsync", null)]
    [TestCase("HttpClient", "pool", "Downloads.GetAsync", null)]
    public void An_await_is_timed_to_20_percent_and_has_its_line_and_its_holder(string name, string kind, string waiter, string holder)
    {
        JsonNode finding = _run.Named(name, kind), location = finding["sites"][0]["location"];

        Assert.That((double)finding["waitMs"], Is.EqualTo(_run.TruthOf(name)).Within(20).Percent, _run.Text);
        Assert.That(((string)location["method"], (int?)location["line"] > 0), Is.EqualTo((waiter, true)));
        Assert.That((string)finding["holders"].AsArray().FirstOrDefault()?["location"]["method"], Is.EqualTo(holder));
    }

    [Test]
    public void Awaiting_work_a_signal_a_timer_or_a_socket_is_no_contention()
    {
        IEnumerable<string> awaiting = _run.Findings.SelectMany(finding => finding["sites"].AsArray())
            .Where(site => ((string)site["call"]).StartsWith("await", StringComparison.Ordinal)).Select(site => (string)site["location"]["method"]);

        Assert.That(awaiting, Has.None.StartWith("Listeners").And.None.AnyOf("Downloads.ServeAsync", "Readings.StoreAsync", "Readings.ProduceAsync"), _run.Text);
        Assert.That(_run.Text, Does.Not.Contain("may be for room"));
    }

    [Test]
    public void A_wait_that_spans_the_trace_is_counted() =>
        Assert.That((double)_run.Named("Leaks.s_permit", "semaphore")["waitMs"], Is.EqualTo(3 * (double)_run.Json["durationMs"]).Within(20).Percent, _run.Text);
}
