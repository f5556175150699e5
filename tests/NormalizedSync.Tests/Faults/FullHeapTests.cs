using System.Reflection;

namespace NormalizedSync.Tests;

internal sealed class FullHeapTests
{
    public static Type[] Finalizable => [.. typeof(NormalizedLock).Assembly.GetTypes()
        .Where(type => type.GetMethod("Finalize", BindingFlags.Instance | BindingFlags.NonPublic | BindingFlags.DeclaredOnly) is not null)];

    // Each case fills the heap of a process of its own, so a quick run takes a sample.
    private static IEnumerable<string> Paths => FirstUses.All.Keys.Where((_, index) => Depth.IsFull || index % 8 == 0);

    private static object[][] Releases => [[Depth.IsFull ? 1000 : 100, false], [100, true]];

    /// <summary>The runtime remembers a static constructor's failure for ever. A lambda that captures nothing brings one with its cache.</summary>
    [Test]
    public void No_type_of_the_library_has_a_static_constructor() =>
        Assert.That(string.Join(", ", typeof(NormalizedLock).Assembly.GetTypes().Where(type => type.TypeInitializer is not null)), Is.Empty);

    [TestCaseSource(nameof(Paths))]
    public void A_path_whose_first_use_met_a_full_heap_works_once_memory_is_back(string path)
    {
        var facts = Run(nameof(ChildScenarios.FirstUseOnAFullHeap), Side.Ours, path);

        Assert.That(facts["errors"], Is.Empty);
        Assert.That(facts["parking"], Is.EqualTo(Host.IsLinux ? "futex" : Host.IsWindows ? "WaitOnAddress" : "managed"), "no fall-back is remembered");
    }

    [Test]
    public void A_Wait_that_ends_on_a_full_heap_has_the_lock_again_and_leaves_it_whole([Values] Side side, [Values("timeout", "pulse")] string ending)
    {
        Applies.Only(side == Side.Ours || Environment.Version.Major < 11, "the monitor of .NET 11 can leave such a wait without the lock");
        var facts = Run(nameof(ChildScenarios.EndAWaitOnAFullHeap), side, ending);

        Assert.That(facts["depth"], Is.EqualTo("2"));
        Assert.That(facts["later waiter entered"], Is.EqualTo("True"));
    }

    [Test]
    public void An_interrupt_on_a_full_heap_ends_a_watched_wait_for_an_ordinary_object([Values] Side side)
    {
        Applies.Only(Environment.Version.Major < 11, "the monitor of .NET 11 needs memory itself");

        Assert.That(Run(nameof(ChildScenarios.InterruptOnAFullHeap), side, "watched")["ended"], Is.EqualTo("True"));
    }

    /// <summary>The BCL is no oracle here: its semaphore leaves tasks waiting.</summary>
    [TestCaseSource(nameof(Releases))]
    public void A_release_to_many_tasks_on_a_full_heap_neither_loses_nor_doubles_a_permit(int tasks, bool withTimeoutAndToken)
    {
        var facts = Run(nameof(ChildScenarios.ReleaseToTasksOnAFullHeap), Side.Ours, $"{tasks} {withTimeoutAndToken}");

        Assert.That(facts["entered"], Is.EqualTo($"{tasks}"));
        Assert.That(facts["count"], Is.EqualTo("0"));
        Assert.That(facts["later wait"], Is.EqualTo(nameof(TaskStatus.RanToCompletion)));
    }

    [Test]
    public void A_thread_that_has_never_waited_ends_waits_on_a_full_heap_and_loses_nothing()
    {
        var facts = Run(nameof(ChildScenarios.EndAnotherThreadsWaitsOnAFullHeap), Side.Ours, "");

        Assert.That(new[] { facts["returned"], facts["entered"], facts["free"] }, Is.All.EqualTo("True"));
    }

    /// <summary>The runtime may allocate at a thread's first use of a thread static.</summary>
    [Test]
    public void A_threads_first_entry_on_a_full_heap_loses_nothing()
    {
        var facts = Run(nameof(ChildScenarios.EnterForTheFirstTimeOnAFullHeap), Side.Ours, "");

        Assert.That(new[] { facts["permit"], facts["async lock"], facts["write lock"] }, Is.All.EqualTo("True"));
    }

    [Test]
    public void A_try_at_a_held_lock_needs_no_memory()
    {
        var facts = Run(nameof(ChildScenarios.TryHeldLocksOnAFullHeap), Side.Ours, "");

        Assert.That(new[] { facts["lock"], facts["async lock"] }, Is.All.EqualTo("True"));
    }

    /// <summary>Here the pool is free to run their continuations, which on a full heap would end the process.</summary>
    [Test]
    public void A_release_to_thousands_of_tasks_on_a_full_heap_throws_before_it_changes_anything() =>
        Assert.That(Run(nameof(ChildScenarios.ReleaseToThousandsOnAFullHeap), Side.Ours, "")["resumed"], Is.EqualTo("20000"));

#if NET
    /// <summary>A full heap is just when a half-built object is left behind.</summary>
    [Test]
    public void A_finalizer_that_runs_on_a_full_heap_does_not_end_the_process()
    {
        Applies.Only(Finalizable.Length > 0, "this build has no finalizer");

        Assert.That(Run(nameof(ChildScenarios.FinalizeOnAFullHeap), Side.Ours, "")["finalized"], Is.EqualTo($"{Finalizable.Length}"));
    }
#endif

    private static Dictionary<string, string> Run(string scenario, Side side, string chosen)
    {
        Applies.Only(Host.IsCore, "only .NET Core's heap has this limit");
        return ChildProcess.Run(scenario, FullHeap.Limit, ("DOTNET_gcConcurrent", "0"), (ChildScenarios.SideVariable, $"{side}"), (ChildScenarios.CaseVariable, chosen));
    }
}
