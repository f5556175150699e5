namespace NormalizedSync.Diagnostics;

/// <summary>
/// One watch's totals, in bounded memory. A subject's hash picks a small set of rows. A newcomer to a full set replaces the
/// lightest row, which moves to the "others" of its kind, so no wait goes uncounted. The newcomer inherits that row's weight
/// (the Space-Saving algorithm), so a subject with more than its share of the set's waiting stays, however short each wait is.
/// </summary>
/// <remarks>Adding allocates nothing, and takes the guard of one set.</remarks>
internal sealed class TotalsTable
{
    /// <summary>The first of the rows for the others, which come after the sets and have one more guard.</summary>
    private const int Others = Limits.TotalSets * Limits.TotalsPerSet;

    private readonly Row[] _rows = new Row[Others + WaitCounts.Kinds];
    private readonly SpinGuard[] _guards = new SpinGuard[Limits.TotalSets + 1];

    public void Add(in FinishedWait wait)
    {
        var row = new Row { Subject = wait.Subject, Tally = new(wait) };
        row = row.Subject is { Name: null, Id: null } ? row : AddToSet(row, (row.Subject.GetHashCode() & (Limits.TotalSets - 1)) * Limits.TotalsPerSet);
        if (row.Tally.Count != 0)
        {
            GuardOf(Others).Enter();
            ref Row others = ref _rows[Others + (int)row.Subject.Kind];
            others.Subject = new(row.Subject.Kind);
            others.Tally.Add(row.Tally);
            GuardOf(Others).Exit();
        }
    }

    public IEnumerable<WaitTotal> Read() => Enumerable.Range(0, _rows.Length).Select(TotalAt).OfType<WaitTotal>();

    private ref SpinGuard GuardOf(int index) => ref _guards[Math.Min(index, Others) / Limits.TotalsPerSet];

    /// <summary>Returns the row that had to go, or an empty one.</summary>
    private Row AddToSet(Row added, int first)
    {
        GuardOf(first).Enter();
        int place = first;
        for (int index = first + 1; index < first + Limits.TotalsPerSet && !_rows[place].Subject.Equals(added.Subject); index++)
        {
            place = _rows[index].Subject.Equals(added.Subject) || _rows[index].Weight < _rows[place].Weight ? index : place;
        }

        ref Row row = ref _rows[place];
        Row evicted = default;
        if (!row.Subject.Equals(added.Subject))
        {
            evicted = row;
            row = new() { Subject = added.Subject, InheritedWeight = evicted.Weight };
        }

        row.Tally.Add(added.Tally);
        GuardOf(first).Exit();
        return evicted;
    }

    private WaitTotal? TotalAt(int index)
    {
        Row row;
        try { }
        finally
        {
            GuardOf(index).Enter();
            row = _rows[index];
            GuardOf(index).Exit();
        }

        return row.Tally.Count == 0 ? null : new(row.Subject, row.Tally);
    }

    private struct Row
    {
        public WaitSubject Subject;
        public Tally Tally;

        /// <summary>In ticks. It counts towards keeping the row, not towards its total.</summary>
        public long InheritedWeight;

        /// <summary>Only an empty row weighs nothing.</summary>
        public readonly long Weight => InheritedWeight + Tally.TicksWaited + Tally.Count;
    }
}
