using System.Globalization;

namespace NormalizedSync.Scenarios.Programs;

/// <summary>Half the threads send numbers as text through a bounded queue, and the other half parse them.</summary>
internal sealed class Messaging : SmallProgram
{
    private readonly BoundedQueue<string> _queue = new(capacity: 16);

    public override long Run(Worker worker)
    {
        long balance = worker.Index % 2 == 0 ? Send(worker) : -Receive(worker);
        _queue.Close();
        return balance;
    }

    public override void Check(long total) => Expect(total, _queue.Remaining.Sum(Parse), "Sum of the messages not yet received");

    private static long Parse(string message) => long.Parse(message, CultureInfo.InvariantCulture);

    private long Send(Worker worker)
    {
        var random = new Random(worker.Index);
        long sum = 0;
        while (worker.Next())
        {
            int number = random.Next();
            _queue.Add(number.ToString(CultureInfo.InvariantCulture));
            sum += number;
        }

        return sum;
    }

    private long Receive(Worker worker)
    {
        long sum = 0;
        while (worker.Next() && _queue.Take() is { } message)
        {
            sum += Parse(message);
        }

        return sum;
    }
}
