namespace NormalizedSync.Diagnostics;

/// <summary>The slow holders that one watch has asked for their stacks, and that have yet to release. It keeps no primitive alive.</summary>
internal sealed class FlaggedHolders
{
    private readonly List<Entry> _pending = [];

    public void Add(WaitLine line, ReleaseNote note, long now)
    {
        // One hold can be behind several stalls, if its waiters keep timing out.
        if (!_pending.Exists(entry => entry.Note == note))
        {
            // A lock that has leaked never answers.
            _pending.RemoveRange(0, Math.Max(0, _pending.Count + 1 - Limits.FlaggedHolders));
            _pending.Add(new Entry(note, new ContentionReport(line, now, isDetailed: true), line.Since));
        }
    }

    /// <summary>A further report for each holder that has released since the last call.</summary>
    public List<ContentionReport> TakeReleases()
    {
        var reports = new List<ContentionReport>();
        _pending.RemoveAll(entry =>
        {
            if (entry.Note.Releaser is not { } releaser)
            {
                return entry.Note.IsAbandoned;
            }

            reports.Add(entry.Report.AfterRelease(new ReportedThread(releaser.Id, releaser, entry.Note.Stack), entry.Note.Time - entry.Since));
            return true;
        });
        return reports;
    }

    private sealed record Entry(ReleaseNote Note, ContentionReport Report, long Since);
}
