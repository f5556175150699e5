namespace NormalizedSync.Tests;

internal sealed partial class ScaleTests
{
    [Test]
    public void Neither_a_token_nor_a_thread_nor_a_table_of_readers_keeps_a_reader_writer_lock_alive()
    {
        using var source = new CancellationTokenSource();

        AssertCollectedWhileItsThreadLives(() =>
        {
            var gate = ReaderWriterKind.OursWarmed.NewOurs();
            gate.EnterReadScope().Dispose();
            gate.Enter("UW");
            gate.Exit("UW");
            var reader = Holder.Inside(gate, "R");
            gate.TryEnterWriteLock(Time.Ms(0.1), source.Token);
            reader.Leave();
            gate.Warm();
            gate.EnterReadScope().Dispose();
            return gate;
        });
    }

    [Test]
    public void A_thread_keeps_nothing_for_the_reader_writer_locks_that_it_has_left() => Worker.Run(() =>
    {
        long before = Heap.LiveBytes();

        for (int i = 0; i < Queued; i++)
        {
            new NormalizedReaderWriterLockSlim().EnterReadScope().Dispose();
        }

        Assert.That(Heap.LiveBytes() - before, Is.LessThan(DriftBytes));
    });

    [Test]
    public void A_reader_writer_lock_stays_held_by_a_thread_that_has_ended_and_no_new_thread_inherits_it()
    {
        var abandoned = Enumerable.Range(0, 12)
            .Select(i => (Gate: (i % 2 == 0 ? ReaderWriterKind.Ours : ReaderWriterKind.OursWarmed).NewLock(), Mode: ReaderWriterLocks.AllModes[i % 3])).ToList();
        abandoned.ForEach(hold => Worker.Run(() => hold.Gate.Enter(hold.Mode)));

        // Collecting the ended threads frees their ids. The heirs are all kept alive, so each takes another one.
        Heap.Collect();
        Heap.Collect();
        var heirs = Enumerable.Range(0, 64)
            .Select(_ => Worker.Start(() => abandoned.Any(hold => hold.Gate.Held() != "" || hold.Gate.TryEnterWriteLock(0) || Expect.Thrown(() => hold.Gate.Exit(hold.Mode)) is null)))
            .ToList();

        Assert.That(heirs.Select(heir => heir.Result()), Is.All.False);
    }

    private static void AssertCollectedWhileItsThreadLives(Func<object> use)
    {
        var dropped = new List<WeakReference>();
        var (used, judged) = (new Flag(), new Flag());
        var thread = Worker.Start(() =>
        {
            dropped.AddRange(Enumerable.Range(0, 10).Select(_ => new WeakReference(use())));
            used.Raise();
            judged.Await();
        });
        used.Await();

        // Mono scans stacks conservatively, so a stale slot may keep one or two.
        Patience.Until(() => Heap.Survivors(dropped) <= (Host.IsMono ? 3 : 0));

        judged.Raise();
        thread.Join();
    }
}
