namespace NormalizedSync.Benchmarks;

/// <summary>The tool's measurements with every peer taking part, judged against the project's targets.</summary>
internal sealed class TargetsCommand(Terminal terminal, CancellationToken interrupt)
    : MeasuringCommand("targets", "Measure what the project has targets for, and print the tables as Markdown.", terminal, FullCatalog.All, AllPeers.Create, interrupt)
{
    protected override bool PrintsMarkdown => true;

    protected override IEnumerable<PlannedScenario> Plan(Selection selection) => selection.Named is { } named
        ? named.Select(entry => new PlannedScenario(entry, selection.IsBusy))
        : FullCatalog.All.Where(entry => !selection.IsBusy && Target.Concerns(entry.Id)).Select(entry => new PlannedScenario(entry, IsBusy: false))
            .Concat(Catalog.Programs.Select(entry => new PlannedScenario(entry, IsBusy: true)));

    protected override IReadOnlyList<Section> Document(Report report) =>
    [
        ReportDocument.Conditions(report),
        .. ScenarioTables.Of(report with { Measurements = [.. report.Measurements.Where(measurement => !Target.Concerns(measurement.Scenario))] }),
        .. ProgramTable.Of(report),
        .. TargetTable.Of(report),
    ];
}
