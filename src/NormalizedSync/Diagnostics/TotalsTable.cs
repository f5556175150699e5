namespace NormalizedSync.Diagnostics;

/// <summary>
/// One watch's totals, in bounded memory. A subject's hash picks a small set of rows. A newcomer to a full set replaces the
/// lightest row, which moves to the "others" of its kind, so no wait goes uncounted. The newcomer inherits that row's weight
/// (the Space-Saving algorithm), so a subject with more than its share of the set's waiting stays, however short each wait is.
/// </summary>
/// <remarks>Adding to an existing row takes only the guard of that row's stripe for the calling thread.</remarks>
internal sealed class TotalsTable
{
    private readonly Row?[] _rows = new Row?[Limits.TotalSets * Limits.TotalsPerSet];
    private readonly SpinGuard[] _setGuards = new SpinGuard[Limits.TotalSets];
    private readonly Row[] _others = [.. Enumerable.Range(0, WaitCounts.Kinds).Select(OthersOf)];

    public void Add(in FinishedWait wait)
    {
        WaitSubject subject = wait.Subject;
        int set = subject.GetHashCode() & (Limits.TotalSets - 1);
        Row row = subject is { Name: null, Id: null } ? _others[(int)subject.Kind] : Find(subject, set) ?? Insert(subject, set);
        if (!row.TryAdd(new Tally(wait)))
        {
            _ = _others[(int)subject.Kind].TryAdd(new Tally(wait));
        }
    }

    public IEnumerable<WaitTotal> Read() =>
        _rows.Concat(_others).OfType<Row>().Select(TotalOf).Where(HasWaits);

    private static Row OthersOf(int kind) => new(new WaitSubject((WaitKind)kind));

    private static WaitTotal TotalOf(Row row) => new(row.Subject, row.Sum());

    private static bool HasWaits(WaitTotal total) => total.Count != 0;

    private Row? Find(in WaitSubject subject, int set)
    {
        for (int way = 0; way < Limits.TotalsPerSet; way++)
        {
            Row? row = Atomic.Read(ref _rows[(set * Limits.TotalsPerSet) + way]);
            if (row is null || row.Subject.Equals(subject))
            {
                return row;
            }
        }

        return null;
    }

    private Row Insert(in WaitSubject subject, int set)
    {
        var row = new Row(subject);
        _setGuards[set].Enter();
        Row? rival = Find(subject, set);
        Row? evicted = rival is null ? ReplaceLightest(set, row) : null;
        _setGuards[set].Exit();
        if (evicted is not null)
        {
            _ = _others[(int)evicted.Subject.Kind].TryAdd(evicted.Close());
        }

        return rival ?? row;
    }

    /// <summary>Returns the row that was there. A free place has the weight -1.</summary>
    private Row? ReplaceLightest(int set, Row newcomer)
    {
        int first = set * Limits.TotalsPerSet, least = first;
        long leastWeight = long.MaxValue;
        for (int index = first; index < first + Limits.TotalsPerSet; index++)
        {
            long weight = _rows[index]?.Weigh() ?? -1;
            if (weight < leastWeight)
            {
                least = index;
                leastWeight = weight;
            }
        }

        newcomer.InheritedWeight = Math.Max(0, leastWeight);
        return Atomic.Exchange(ref _rows[least], newcomer);
    }

    private sealed class Row(WaitSubject subject)
    {
        private readonly Stripe?[] _stripes = new Stripe?[Limits.Stripes];
        private int _closed;

        public WaitSubject Subject => subject;

        /// <summary>In ticks, under the guard of the set. It counts towards keeping the row, not towards its total.</summary>
        public long InheritedWeight { get; set; }

        public long Weigh() => InheritedWeight + Sum().TicksWaited;

        /// <summary>False if the row was evicted.</summary>
        public bool TryAdd(Tally tally)
        {
            ref Stripe? slot = ref _stripes[Limits.CurrentStripe];
            Stripe stripe = Atomic.Read(ref slot) ?? Atomic.Publish(ref slot, new Stripe());
            stripe.Guard.Enter();

            // Pairs with the exchange in Close: either this sees the row closed, or that finds this stripe and waits for its guard.
            bool isOpen = Atomic.Read(ref _closed) == 0;
            if (isOpen)
            {
                stripe.Tally.Add(tally);
            }

            stripe.Guard.Exit();
            return isOpen;
        }

        public Tally Close()
        {
            Atomic.Exchange(ref _closed, 1);
            return Sum();
        }

        public Tally Sum()
        {
            var sum = default(Tally);
            try { }
            finally
            {
                foreach (Stripe? stripe in _stripes)
                {
                    if (stripe is not null)
                    {
                        stripe.Guard.Enter();
                        sum.Add(stripe.Tally);
                        stripe.Guard.Exit();
                    }
                }
            }

            return sum;
        }
    }

    private sealed class Stripe
    {
        public SpinGuard Guard;
        public Tally Tally;
    }
}
