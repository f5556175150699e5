using System.Globalization;

namespace NormalizedSync.Scenarios.Programs;

/// <summary>An order is written and parsed outside the lock, then matched against a sorted book inside it.</summary>
internal sealed class Orders : SmallProgram
{
    private readonly LockObject _gate = new();
    private readonly SortedDictionary<int, long> _openByPrice = [];

    public override long Run(Worker worker)
    {
        var random = new Random(worker.Index);
        long position = 0;
        while (worker.Next())
        {
            string[] fields = FormattableString.Invariant($"{Text.Word(random)};{random.Next(900, 1100)};{random.Next(-5, 6)}").Split(';');
            int price = int.Parse(fields[1], CultureInfo.InvariantCulture);
            int quantity = int.Parse(fields[2], CultureInfo.InvariantCulture);
            Match(price, quantity);
            position += quantity;
        }

        return position;
    }

    public override void Check(long total) => Expect(total, _openByPrice.Values.Sum(), "Open quantity");

    private void Match(int price, int quantity)
    {
        lock (_gate)
        {
            _openByPrice.TryGetValue(price, out long open);
            if (open + quantity == 0)
            {
                _openByPrice.Remove(price);
            }
            else
            {
                _openByPrice[price] = open + quantity;
            }
        }
    }
}
