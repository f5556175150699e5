using System.Text.Json.Nodes;

namespace NormalizedSync.Tracing.Tests.Trace;

[TestFixture(Child.Net8)]
[TestFixture(Child.Net10)]
public class AttributionTests(string framework) : TraceFixture
{
    [Test]
    public void A_convoy_is_blamed_on_the_long_hold_and_not_on_the_brief_one()
    {
        Measured run = Measure(Plain(framework, "convoy", "2"), []);

        run.AssertTotal("Lock");
        AssertAt(run.Holder("Lock")["location"], "Orders.Audit", "Audit takes");
        Assert.That((string)run.Holder("Lock")["calls"][0]["frames"][1]["method"], Is.EqualTo("Orders.Checksum"));
    }

    [Test]
    public void Waits_are_counted_also_where_their_slow_paths_are_inlined() =>
        Array.ForEach(["Semaphore", "ReaderWriterLock", "Task"], Measure(Plain(framework, "turnstiles", "3"), []).AssertTotal);

    [Test]
    public void Free_passes_are_no_waits()
    {
        Measured run = Measure(Plain(framework, "free", "2"), []);

        Assert.That((double)run.Json["runningMs"], Is.Positive, run.Text);
        Assert.That(
            run.Findings.SelectMany(finding => finding["sites"].AsArray()).Where(site => (string)site["location"]["method"] == "Turnstiles.PassFreely").Sum(site => (double)site["waitMs"]),
            Is.LessThan(0.15 * (double)run.Json["durationMs"]),
            run.Text);
    }

    [Test]
    public void A_lock_is_named_also_where_the_JIT_inlines_it_into_the_platforms_code()
    {
        Measured run = Observe(Plain(framework, "inlined"), "--duration", "1");

        Assert.That(run["Lock"].ToJsonString(), Does.Contain("Tallies.Count").And.Not.Contain("inside the platform"), run.Text);
    }

    [Test]
    public void Without_the_sampler_a_lock_is_still_timed_and_placed()
    {
        Measured run = Measure(Plain(framework, "shop", "2"), ["--no-sampler"]);

        run.AssertTotal("Lock");
        AssertAt(run["Lock"]["sites"][0]["location"], "Catalog.Find", "Find waits");
        Assert.That((bool)run.Json["sampled"], Is.False);
        Assert.That(run.Findings.Select(finding => (string)finding["kind"]), Has.None.EqualTo("sleep"));
    }

    [Test]
    public void Our_primitives_show_by_name_and_are_counted_once([Values] bool sample)
    {
        Measured run = Measure(Child.Scenario(framework, "MigratedShop", "3"), sample ? [] : ["--no-sampler"]);

        run.AssertTotal("Lock");
        run.AssertTotal("AsyncLock");
        Assert.That(((string)run["Lock"]["name"], (string)run["AsyncLock"]["name"]), Is.EqualTo(("catalog", "journal")));
        Assert.That((string)run["AsyncLock"]["sites"][0]["location"]["method"], Is.EqualTo("MigratedShop.AppendAsync"));
        Assert.That((string)run.Holder("AsyncLock")["location"]["method"], Does.EndWith("AppendAsync"));
        if (sample)
        {
            JsonNode holder = run.Holder("Lock");
            Assert.That(((string)holder["location"]["method"], (bool)holder["inferred"]), Is.EqualTo(("MigratedShop.Reload", false)));
        }
    }
}
