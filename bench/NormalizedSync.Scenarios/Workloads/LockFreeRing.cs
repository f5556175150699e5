namespace NormalizedSync.Scenarios;

/// <summary>
/// Threads add to and take from one bounded queue built on compare-exchange, and call <c>SpinOnce</c> when they lose.
/// With more threads than cores, a spinner that never leaves the processor keeps the winner from finishing.
/// </summary>
public abstract class LockFreeRing
{
    internal static Scenario Create(string id, Lineup lineup, Settings settings)
    {
        int cores = Environment.ProcessorCount;
        IEnumerable<Trial> cases =
            from threads in settings.Threads ?? [cores, 4 * cores]
            select Trial.Of(FormattableString.Invariant($"{threads} threads"), lineup.Queues, queue => queue.Run(threads, 10 * settings.Length * Clock.Millisecond)) with { Threads = threads };
        return new Scenario(id, [.. cases]) { WarmUp = Trial.Of("warm-up", lineup.Queues, queue => queue.Run(threads: 4, Clock.Millisecond / 2)), Slices = 4 };
    }

    private protected abstract Sample Run(int threads, double duration);
}

public sealed class LockFreeRing<TSpinner> : LockFreeRing
    where TSpinner : struct, ISpinner
{
    private const int Capacity = 1024;
    private const int ItemsPerClockRead = 256;

    // Position p may be written when its slot's turn is p, and read when it is p + 1.
    private readonly (long Turn, long Item)[] _slots = [.. Enumerable.Range(0, Capacity).Select(position => ((long)position, 0L))];
    private PaddedLong _head;
    private PaddedLong _tail;

    private protected override Sample Run(int threads, double duration)
    {
        long[] balances = new long[threads];
        double end = 0;
        ThreadGroup group = ThreadGroup.Run(threads, index => balances[index] = AddAndTake(end), starting: () => end = Clock.Now + duration);
        MeasurementException.ThrowIfDifferent(0, balances.Sum(), "Items added less items taken");
        return new Sample((Metric.Time, group.Elapsed / _head.Value), (Metric.Cpu, group.Cpu / _head.Value));
    }

    private long AddAndTake(double end)
    {
        long balance = 0;
        long item = 0;
        do
        {
            long position = Claim(ref _tail.Value, turnOffset: 0);
            _slots[position % Capacity].Item = ++item;
            Volatile.Write(ref _slots[position % Capacity].Turn, position + 1);

            position = Claim(ref _head.Value, turnOffset: 1);
            balance += item - _slots[position % Capacity].Item;
            Volatile.Write(ref _slots[position % Capacity].Turn, position + Capacity);
        }
        while (item % ItemsPerClockRead != 0 || Clock.Now < end);
        return balance;
    }

    private long Claim(ref long cursor, int turnOffset)
    {
        TSpinner spinner = default;
        while (true)
        {
            long position = Volatile.Read(ref cursor);
            if (Volatile.Read(ref _slots[position % Capacity].Turn) == position + turnOffset
                && Interlocked.CompareExchange(ref cursor, position + 1, position) == position)
            {
                return position;
            }

            spinner.SpinOnce();
        }
    }
}
