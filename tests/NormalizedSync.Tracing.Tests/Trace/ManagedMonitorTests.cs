using System.Text.Json.Nodes;

namespace NormalizedSync.Tracing.Tests.Trace;

/// <summary>From .NET 11 the monitor is managed code, and its events do not have the owner's id in the operating system.</summary>
public class ManagedMonitorTests : TraceFixture
{
    [Test]
    public void A_lock_has_its_total_its_line_and_its_holder()
    {
        Measured run = Measure(Plain(Child.Net11, "shop", "2"), []);
        JsonNode holder = run.Holder("Lock");

        Assert.That((string)run.Json["runtime"], Does.StartWith("11."));
        Array.ForEach(["Lock", "ReaderWriterLock", "Semaphore", "Task"], run.AssertTotal);
        AssertAt(run["Lock"]["sites"][0]["location"], "Catalog.Find", "Find waits");
        AssertAt(holder["location"], "Catalog.Reload", "Reload takes");
        Assert.That(run.Text, Does.Contain("compiled as runtime async are not seen"));
    }
}
