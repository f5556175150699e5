using System.Diagnostics.Tracing;
using System.Text.Json.Nodes;
using Microsoft.Diagnostics.NETCore.Client;

namespace NormalizedSync.Tracing.Tests.Trace;

public class FormatTests : TraceFixture
{
    // Version 0.2.0 kept the runtime's stream of this one session, as it came.
    [Test]
    public async Task A_recording_that_0_2_0_kept_still_opens_with_all_fields_of_version_1()
    {
        string path = NewPath(".nettrace");
        using var target = new Child(Plain(Child.Net10, "shop", "1"));
        using (EventPipeSession session = new DiagnosticsClient(int.Parse(target.Printed("ready").Pid)).StartEventPipeSession([
            new("Microsoft-Windows-DotNETRuntime", EventLevel.Verbose, 0x420_0002_4018),
            new("NormalizedSync", EventLevel.Informational),
            new("Microsoft-DotNETCore-SampleProfiler", EventLevel.Informational)]))
        {
            using FileStream file = File.Create(path);
            target.Input.WriteLine();
            await session.EventStream.CopyToAsync(file);
        }

        using Child tool = Child.Tool("trace", path, "--json", "-");

        Assert.That(tool.ExitCode(), Is.Zero, tool.Errors);
        var run = new Measured(JsonNode.Parse(tool.Output), tool.Output, target.Output);
        JsonNode finding = run["Lock"], site = finding["sites"][0], holder = run.Holder("Lock");
        Assert.That((int)run.Json["version"], Is.EqualTo(1));
        Assert.That(run.Findings.Select(each => (string)each["kind"]), Is.SupersetOf(["lock", "readerWriterLock", "semaphore", "task", "spinUntil", "sleep"]));
        AssertFields(run.Json, "format version process pid runtime durationMs sampled findings idle warnings");
        AssertFields(finding, "kind name waitMs threads averageWaitMs sites holders libraryHelps advice");
        AssertFields(site, "location call waitMs threads callers");
        AssertFields(holder, "location waitMs inferred calls");
        AssertFields(holder["calls"][0], "waitMs frames");
        AssertAt(holder["location"], "Catalog.Reload", "Reload takes");
        Assert.That(run.Json["warnings"].ToJsonString(), Does.Contain("no task events"));

        static void AssertFields(JsonNode node, string fields) => Assert.That(node.AsObject().Select(field => field.Key), Is.SupersetOf(fields.Split(' ')));
    }
}
