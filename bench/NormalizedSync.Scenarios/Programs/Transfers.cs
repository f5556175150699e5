namespace NormalizedSync.Scenarios.Programs;

/// <summary>A transfer takes the locks of two accounts, the lower number first, and adds to the history of both.</summary>
internal sealed class Transfers : SmallProgram
{
    private readonly Account[] _accounts = [.. Enumerable.Range(0, 6).Select(_ => new Account())];

    public override long Run(Worker worker)
    {
        var random = new Random(worker.Index);
        long transfers = 0;
        for (; worker.Next(); transfers++)
        {
            int from = random.Next(_accounts.Length);
            int to = (from + random.Next(1, _accounts.Length)) % _accounts.Length;
            var payment = new Payment(random.Next(1, 10_000) / 100m, Text.Word(random));
            lock (_accounts[Math.Min(from, to)].Gate)
            {
                lock (_accounts[Math.Max(from, to)].Gate)
                {
                    _accounts[from].Book(payment, -payment.Amount);
                    _accounts[to].Book(payment, payment.Amount);
                }
            }
        }

        return transfers;
    }

    public override void Check(long total)
    {
        Expect(2 * total, _accounts.Sum(account => account.Bookings), "Bookings");
        Expect(0, (long)(100 * _accounts.Sum(account => account.Balance)), "Cents in all accounts");
    }

    private sealed class Account
    {
        private readonly Queue<Payment> _recent = new();

        public LockObject Gate { get; } = new();

        public decimal Balance { get; private set; }

        public long Bookings { get; private set; }

        public void Book(Payment payment, decimal change)
        {
            Balance += change;
            Bookings++;
            _recent.Enqueue(payment);
            if (_recent.Count > 50)
            {
                _recent.Dequeue();
            }
        }
    }
}
