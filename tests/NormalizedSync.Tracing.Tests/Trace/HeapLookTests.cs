using System.Runtime.InteropServices;
using NormalizedSync.Tracing.Traces;

namespace NormalizedSync.Tracing.Tests.Trace;

/// <summary>The target is not paused, so its collector can move what a look is looking for.</summary>
public class HeapLookTests : TraceFixture
{
    private const double Duration = 8_000;

    [Test]
    public void Waits_that_a_full_collection_has_moved_are_found([Values(Child.Net8, Child.Net10)] string framework)
    {
        using Child target = new Child(Plain(framework, "moving")).Printed("ready");
        var walker = new HeapWalker(int.Parse(target.Pid));

        // It is made to last as long as its process, and not to be finalized.
        _ = GCHandle.Alloc(walker);
        Assert.That(Leaks(), Is.EqualTo(3));

        target.Input.WriteLine();
        target.Printed("moved");

        Assert.That(Leaks(), Is.EqualTo(3));

        int Leaks() => walker.Walk().Values.Distinct().Count(box => box.At.Machine.Contains("Leaks", StringComparison.Ordinal));
    }

    [TestCase("33033333", 1, 24_000)]
    [TestCase("33333233", 1, 24_000)]
    [TestCase("03333333", 1, 24_000)]
    [TestCase("33333033", 0.8, 24_000)]
    [TestCase("33300000", 1, 10_500, Description = "It has ended, in a step that named no method.")]
    public void One_look_that_misses_a_wait_does_not_end_it(string counts, double awaitsPart, double expected)
    {
        using var code = new CodeMap(path => path);
        var analysis = new Analysis(code, Duration, isSampled: false, awaitsPart, runtime: 10);
        analysis.Add(new(MomentKind.SliceBegins, 0, 0, Payload: new Slice(Role.Awaits, 0, Duration, 1)));
        foreach ((int index, char count) in counts.Index())
        {
            double time = 500 + (index * 1_000);
            analysis.Add(new(MomentKind.Look, time, 0, Payload: new HeapLook(time, [new([new("A.RateLimiting.Limiter+<WaitAsync>d__1", 0)], false, count - '0', AgeMs: time, 0)])));
        }

        analysis.Finish();

        Assert.That(analysis.Ledger.Sites.Sum(site => site.Time), Is.EqualTo(expected));
    }
}
