namespace NormalizedSync.Tool;

internal sealed class CompareCommand(Terminal terminal, Func<Settings, Lineup> lineup, CancellationToken interrupt)
    : MeasuringCommand("compare", "Say whether NormalizedSync is better or worse than the runtime's primitives on this machine.", terminal, Catalog.All, lineup, interrupt)
{
    protected override IEnumerable<PlannedScenario> Plan(Selection selection) =>
        (selection.Named ?? (selection.IsBusy ? Catalog.Programs : Catalog.All.Where(entry => RunsUnnamed(entry, selection))))
            .Select(entry => new PlannedScenario(entry, selection.IsBusy));

    /// <summary>A run of <c>pause</c> alone compares nothing, and shows its figure instead.</summary>
    protected override IReadOnlyList<Section> Document(Report report) =>
        [ReportDocument.Conditions(report), .. SummaryTable.Of(report).ToArray() is { Length: > 0 } summary ? summary : ScenarioTables.Of(report)];

    private static bool RunsUnnamed(CatalogEntry entry, Selection selection) =>
        entry.Inclusion == Inclusion.Always || (entry.Inclusion == Inclusion.UnlessQuick && !selection.IsQuick) || selection.Implied.Contains(entry.Id);
}
