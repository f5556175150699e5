using System.Globalization;

namespace NormalizedSync.Diagnostics;

/// <summary>The texts for logs, the same in every culture.</summary>
internal static class Wording
{
    public static string Report(ContentionReport report)
    {
        if (report.ReleasedBy is { } releaser)
        {
            return $"Released: {Subject(report)}, after a wait of {Time(report.WaitTime)}, by {Thread(releaser, report)}{Frames(releaser.StackTrace)}";
        }

        List<string> lines = [Headline(report), .. Links(report)];
        foreach (ReportedHold hold in report.Holds.Take(Limits.NamedWaiters))
        {
            lines.Add($"{(hold.Age is null ? report.Subject.ToString() : "a permit")} was {hold}");
        }

        if (report.Holds.Count > Limits.NamedWaiters)
        {
            lines.Add($"and {Count(report.Holds.Count - Limits.NamedWaiters, "younger permit")}");
        }

        if (report.WaitingThreads is [var longest, ..])
        {
            lines.Add($"waiting: {Threads(report.WaitingThreads, report)}");
            if (report.IsDetailed && longest.StackTrace is { } stack && !report.Chain.Any(owner => owner.ManagedThreadId == longest.ManagedThreadId))
            {
                lines.Add($"the longest wait is{Frames(stack)}");
            }
        }

        return string.Join($"{Environment.NewLine}  ", lines);
    }

    public static string Hold(ReportedHold hold) => hold.Age is not { } age
        ? $"taken in {hold.TakenAt}"
        : $"taken {Time(age)} ago{(hold.Activity is { } activity ? $" in activity {string.Concat(activity.Select(Printable))}" : "")}{Frames(hold.TakenAt)}";

    public static string Place(SourceLine site) => $"{site.Member} at {site.File}:{site.Line}";

    public static string Thread(string? name, int id, string more = "") => name is null ? $"thread {id}{more}" : $"\"{name}\" (thread {id}{more})";

    public static string Threads(IReadOnlyList<ReportedThread> threads, ContentionReport? report = null) =>
        string.Join(", ", threads.Take(Limits.NamedWaiters).Select(thread => Thread(thread, report)))
        + (threads.Count > Limits.NamedWaiters ? $" and {threads.Count - Limits.NamedWaiters} more" : "");

    public static string Count(long count, string noun) => count == 1 ? $"1 {noun}" : $"{count} {noun}s";

    public static string Time(TimeSpan time) => time.TotalMilliseconds switch
    {
        >= 10_000 => time.TotalSeconds.ToString("0.# 's'", CultureInfo.InvariantCulture),
        >= 10 and var milliseconds => milliseconds.ToString("0 'ms'", CultureInfo.InvariantCulture),
        var milliseconds => milliseconds.ToString("0.### 'ms'", CultureInfo.InvariantCulture),
    };

    private static IEnumerable<string> Links(ContentionReport report)
    {
        IReadOnlyList<ReportedThread> chain = report.Chain;
        for (int link = 0; link < chain.Count; link++)
        {
            if (link == Limits.ShownLinks && link < chain.Count - 1)
            {
                yield return $"and so on through {Count(chain.Count - 1 - link, "more lock")}";
                link = chain.Count - 1;
            }

            ReportedThread owner = chain[link];
            string state = owner.Awaited is { } next ? $", which has waited {Time(owner.WaitTime)} for {next}"
                : report.Cause == ContentionCause.OwnerEnded ? ", which has ended without exiting it"
                : "";
            WaitSubject? held = link == 0 ? report.Subject : chain[link - 1].Awaited;
            yield return $"{held} is held by {Thread(owner, report)}{state}{(report.IsDetailed ? Frames(owner.StackTrace) : "")}";
        }
    }

    private static string Headline(ContentionReport report)
    {
        string cause = report.Cause switch
        {
            ContentionCause.Convoy => "Convoy",
            ContentionCause.LongHolder => "Long holder",
            ContentionCause.OwnerEnded => "Owner ended",
            ContentionCause.Deadlock => "Deadlock",
            _ => report.Kind == WaitKind.Pulse ? "Idle" : "Wait",
        };
        int threads = report.WaitingThreads.Count, tasks = report.WaiterCount - threads;
        string who = tasks == 0 ? Count(threads, "thread") : threads == 0 ? Count(tasks, "task") : $"{Count(threads, "thread")} and {Count(tasks, "task")}";
        string hands = report.Cause == ContentionCause.NoOwner ? "" : report.HasChangedHands ? ", which has changed hands meanwhile" : ", which has not changed hands";
        return $"{cause}: {who} {(report.WaiterCount == 1 ? "has waited" : "have waited up to")} {Time(report.WaitTime)} for {Subject(report)}{hands}.";
    }

    private static string Subject(ContentionReport report) =>
        report is { IsDetailed: true, Subject.Id: null, InstanceId: not 0 } ? $"{report.Subject} #{report.InstanceId:x}" : report.Subject.ToString();

    private static string Thread(ReportedThread thread, ContentionReport? report) =>
        Thread(thread.Name, thread.ManagedThreadId, report is { IsDetailed: true } && thread.OSThreadId != 0 ? $", OS id {thread.OSThreadId}" : "");

    /// <summary>The innermost frames of a stack, each on a line of its own.</summary>
    private static string Frames(string? stack) =>
        string.Concat(stack?.Split([Environment.NewLine], StringSplitOptions.RemoveEmptyEntries).Take(Limits.ShownFrames).Select(Indented) ?? []);

    private static string Indented(string frame) => $"{Environment.NewLine}      {frame}";

    /// <summary>An activity's name and id can come from a request, and must not forge a line of the log or steer a terminal.</summary>
    private static char Printable(char c) =>
        char.GetUnicodeCategory(c) is UnicodeCategory.Control or UnicodeCategory.Format or UnicodeCategory.LineSeparator or UnicodeCategory.ParagraphSeparator ? '?' : c;
}
