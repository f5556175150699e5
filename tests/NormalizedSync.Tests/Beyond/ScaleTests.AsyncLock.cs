namespace NormalizedSync.Tests;

internal sealed partial class ScaleTests
{
    // Searching the queue for each of these waiters would take thousands of millions of steps.
    [Test]
    public void A_very_long_queue_for_an_async_lock_can_be_cancelled_in_any_order_and_is_not_kept([Values("forwards", "backwards", "shuffled")] string order)
    {
        var gate = new NormalizedAsyncLock();
        var scope = gate.EnterScope();
        long before = Heap.LiveBytes();

        var last = Worker.Run(() =>
        {
            var sources = Enumerable.Range(0, Queued).Select(_ => new CancellationTokenSource()).ToList();
            var entries = sources.ConvertAll(source => gate.EnterScopeAsync(source.Token));
            var patient = gate.EnterScopeAsync();
            var random = new Random(1);
            foreach (int i in Enumerable.Range(0, Queued).OrderBy(i => order == "forwards" ? i : order == "backwards" ? -i : random.Next()))
            {
                sources[i].Cancel();
            }

            Patience.Until(() => entries.TrueForAll(entry => entry.GetAwaiter().IsCompleted));
            Expect.CancelledBy(Expect.Thrown(() => entries[Queued / 2].Outcome()), sources[Queued / 2].Token);
            return patient;
        });

        Patience.Until(() => Heap.LiveBytes() - before < DriftBytes);
        scope.Dispose();
        Assert.That(last.Outcome().IsEntered);
    }

    [Test]
    public void A_very_long_queue_for_an_async_lock_drains_in_order_and_leaves_nothing_on_a_long_lived_token()
    {
        var gate = new NormalizedAsyncLock();
        using var source = new CancellationTokenSource();

        long before = Worker.Run(() =>
        {
            // A source keeps room for as many registrations as it has had at once. Mono's keeps little, and takes quadratic time to refill it.
            var registrations = Enumerable.Range(0, Host.IsCore ? Queued : 0).Select(_ => source.Token.Register(() => { })).ToList();
            registrations.ForEach(registration => registration.Dispose());
            registrations.Clear();
            registrations.TrimExcess();
            long bytes = Heap.LiveBytes();

            var scope = gate.EnterScope();
            foreach (var entry in Enumerable.Range(0, Queued).Select(_ => gate.EnterScopeAsync(source.Token)).ToList())
            {
                scope.Dispose();
                scope = entry.Outcome();
            }

            return bytes;
        });

        Patience.Until(() => Heap.LiveBytes() - before < (Host.IsCore ? 1 : 3) * DriftBytes);
        GC.KeepAlive(gate);
    }

    [Test]
    public void Granted_entries_of_an_async_lock_leave_nothing_on_a_long_lived_token_and_no_timer([Values] bool timed)
    {
        var gate = new NormalizedAsyncLock();
        using var source = new CancellationTokenSource();
        var scope = gate.EnterScope();
        long before = Heap.LiveBytes();

        for (int i = 0; i < Queued / 2; i++)
        {
            var entry = gate.TryEnterScopeAsync(timed ? TimeSpan.FromHours(1) : Timeout.InfiniteTimeSpan, source.Token);
            scope.Dispose();
            scope = entry.Outcome();
        }

        // Mono drops disposed timers only when another one fires.
        Patience.Until(() => Task.Delay(1).FinalStatus() == TaskStatus.RanToCompletion && Heap.LiveBytes() - before < DriftBytes);
        GC.KeepAlive(gate);
    }

    [Test]
    public void Neither_a_token_nor_a_thread_nor_a_timer_keeps_an_async_lock_alive([Values] bool awaited)
    {
        using var source = new CancellationTokenSource();

        AssertCollectedWhileItsThreadLives(() =>
        {
            var gate = new NormalizedAsyncLock();
            using (gate.EnterScope())
            {
                gate.TryEnterScope(Time.Ms(0.1), source.Token);
                gate.TryEnterScopeAsync(Time.Ms(0.1), source.Token).Outcome();
            }

            var scope = gate.EnterScope();
            var granted = gate.TryEnterScopeAsync(TimeSpan.FromHours(1), source.Token);
            var visit = awaited ? granted.Visit() : null;
            scope.Dispose();
            Assert.That(visit?.Outcome() ?? granted.Outcome().IsEntered);
            return gate;
        });
    }

    [Test]
    public void An_async_lock_keeps_no_continuation_that_has_run()
    {
        NormalizedAsyncLock[] kept = [.. Enumerable.Range(0, 10).Select(_ => new NormalizedAsyncLock())];
        int used = 0;

        AssertCollectedWhileItsThreadLives(() =>
        {
            var (gate, state) = (kept[used++], new Flag());
            var scope = gate.EnterScope();
            var visit = gate.EnterScopeAsync().Visit(state.Raise);
            scope.Dispose();
            visit.Outcome();
            return visit;
        });
        GC.KeepAlive(kept);
    }
}
