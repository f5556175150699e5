namespace NormalizedSync.Tool;

/// <summary>What <c>check</c> and <c>compare</c> say, and in which order.</summary>
internal static class ReportDocument
{
    public static IReadOnlyList<Section> OfMachine(Machine machine)
    {
        Section verdict = VerdictOf(machine);
        return [MachineTable.Of(machine), verdict with { Notes = [.. verdict.Notes, "`normalized-sync compare` measures what NormalizedSync would gain here."] }];
    }

    /// <summary>The targets come last, where a terminal leaves them in sight.</summary>
    public static IReadOnlyList<Section> ForTerminal(Report report) =>
        [MachineTable.Of(report.Machine), VerdictOf(report), .. ScenarioTables.Of(report), .. TargetTable.Of(report), .. ProgramTable.Of(report), .. Caveats(report)];

    public static IReadOnlyList<Section> ForBrowser(Report report) =>
    [
        VerdictOf(report),
        .. Caveats(report),
        .. Charted("Throughput against threads: higher is better", Charts.Throughput(report)),
        .. Charted("CPU time per operation: lower is better", Charts.CpuPerOperation(report)),
        .. Charted("The distribution of waits: lower is better", Charts.Waits(report)),
        .. Charted("SpinUntil's lateness: lower is better", Charts.Lateness(report)),
        .. TargetTable.Of(report),
        MachineTable.Of(report.Machine),
        .. ScenarioTables.Of(report),
    ];

    public static IEnumerable<Section> Charted(string title, IReadOnlyList<Chart> charts) => charts.Count == 0 ? [] : [new Section(title) { Charts = charts }];

    public static IEnumerable<string> Warnings(Report report) =>
        new[] { report.Complete ? null : "The run did not finish. This is what was measured until then.", MachineLoad.Warning(report.Load) }.OfType<string>();

    private static Section VerdictOf(Report report)
    {
        Section verdict = VerdictOf(report.Machine);
        return verdict with { Notes = [.. verdict.Notes, .. TargetTable.Summary(report)] };
    }

    private static Section VerdictOf(Machine machine)
    {
        var verdict = Verdict.Of(machine);
        return new Section($"Verdict for {machine.Runtime} on {machine.Cpu}")
        {
            Headline = new Cell(verdict.Summary, verdict.IsAffected ? Tone.Bad : Tone.Good),
            Notes = verdict.Advice,
        };
    }

    private static IEnumerable<Section> Caveats(Report report) =>
        Warnings(report).ToArray() is { Length: > 0 } warnings ? [new Section("Read with care") { Notes = warnings }] : [];
}
