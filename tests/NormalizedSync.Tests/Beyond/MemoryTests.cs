namespace NormalizedSync.Tests;

/// <summary>Memory follows what waits now, not what once waited. These tests measure the whole heap.</summary>
[NonParallelizable]
internal sealed class MemoryTests
{
    [SetUp]
    public void NeedsAnExactCollector() => Applies.Only(Host.IsCore, "Mono's collector takes any stale word on a stack for a reference");

    [Test]
    public void An_idle_async_lock_keeps_nothing_of_a_long_queue()
    {
        // So many that the test host's own drift, about a megabyte, adds little to each.
        const int Locks = 5_000, Waiters = 20;
        var gates = new List<NormalizedAsyncLock>(Locks);
        long before = Heap.LiveBytes();

        for (int i = 0; i < Locks; i++)
        {
            var gate = new NormalizedAsyncLock();
            NormalizedAsyncLock.Entry[] entries = [.. Enumerable.Range(0, Waiters).Select(_ => gate.EnterScopeAsync())];
            Array.ForEach(entries, entry => entry.GetResult().Dispose());
            gates.Add(gate);
        }

        Assert.That((Heap.LiveBytes() - before) / Locks, Is.LessThan(1_000));
        GC.KeepAlive(gates);
    }

    [Test]
    public void A_semaphore_is_collected_with_or_after_its_tasks([Values] bool released)
    {
        WeakReference[] semaphores = Worker.Run(() => Enumerable.Range(0, 100).Select(_ =>
        {
            var semaphore = new NormalizedSemaphoreSlim(0);
            Task wait = semaphore.WaitAsync();
            semaphore.Release(released ? 2 : 1);
            wait = semaphore.WaitAsync();
            return new WeakReference(semaphore);
        }).ToArray());

        Assert.That(Heap.Survivors(semaphores), Is.Zero);
    }
}
