namespace NormalizedSync.Tests;

[TestFixture(Side.Bcl)]
[TestFixture(Side.Ours)]
internal sealed class PoolStarvationTests(Side side)
{
    /// <summary>With its other two ways to grow switched off, the pool adds a thread only for one that says that it is blocked.</summary>
    [Test]
    public void The_pool_replaces_its_threads_that_wait_behind_a_task([Values] bool timed)
    {
        Applies.Only(Host.IsCore, "only the thread pool of .NET 6 and later can be told that a thread is blocked");

        var facts = ChildProcess.Run(
            nameof(ChildScenarios.BlockThePoolBehindATask),
            (ChildScenarios.SideVariable, $"{side}"),
            (ChildScenarios.CaseVariable, $"{(timed ? int.MaxValue : Timeout.Infinite)}"),
            ("DOTNET_ThreadPool_DisableStarvationDetection", "1"),
            ("DOTNET_HillClimbing_Disable", "1"));

        Assert.That(facts["count"], Is.EqualTo("1"));
    }
}
