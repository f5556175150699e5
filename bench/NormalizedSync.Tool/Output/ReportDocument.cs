namespace NormalizedSync.Tool;

/// <summary>What <c>check</c> and <c>compare</c> say, and in which order.</summary>
internal static class ReportDocument
{
    public static IReadOnlyList<Section> OfMachine(Machine machine)
    {
        Section verdict = VerdictOf(machine);
        return [MachineTable.Of(machine), verdict with { Notes = [.. verdict.Notes, "`normalized-sync compare` measures what NormalizedSync would gain here."] }];
    }

    /// <summary>Where the run was made, and whatever qualifies its figures.</summary>
    public static Section Conditions(Report report) => new(Invariant($"{report.Machine.Runtime} on {report.Machine.Cpu}, {report.Machine.Processors} processors"))
    {
        Notes =
        [
            .. new[]
            {
                Verdict.Of(report.Machine).IsAffected ? "Slow spinning affects this machine: `normalized-sync check` gives the remedies." : null,
                report.Steal is { } steal ? Invariant($"Other virtual machines took {steal * 100:0.#}% of the processors during the run (steal).") : null,
            }.OfType<string>(),
            .. Warnings(report),
            .. (report.Skipped ?? []).Select(skipped => $"Skipped {skipped.Scenario}: {skipped.Reason}."),
        ],
    };

    public static IReadOnlyList<Section> Details(Report report) =>
        [MachineTable.Of(report.Machine), VerdictOf(report.Machine), .. ScenarioTables.Of(report), .. ProgramTable.Of(report)];

    public static IReadOnlyList<Section> AllCharts(Report report) =>
    [
        .. Charted("Throughput against threads: higher is better", Charts.Throughput(report)),
        .. Charted("CPU time per operation: lower is better", Charts.CpuPerOperation(report)),
        .. Charted("The distribution of waits: lower is better", Charts.Waits(report)),
        .. Charted("SpinUntil's lateness: lower is better", Charts.Lateness(report)),
    ];

    public static IEnumerable<Section> Charted(string title, IReadOnlyList<Chart> charts) => charts.Count == 0 ? [] : [new Section(title) { Charts = charts }];

    public static IEnumerable<string> Warnings(Report report) =>
        new[] { report.Complete ? null : "The run did not finish. This is what was measured until then.", MachineLoad.Warning(report.Load) }.OfType<string>();

    private static Section VerdictOf(Machine machine)
    {
        var verdict = Verdict.Of(machine);
        return new Section($"Verdict for {machine.Runtime} on {machine.Cpu}")
        {
            Headline = new Cell(verdict.Summary, verdict.IsAffected ? Tone.Bad : Tone.Good),
            Notes = verdict.Advice,
        };
    }
}
