using NormalizedSync.Scenarios.Routed;

namespace NormalizedSync.Benchmarks;

/// <summary>The programs with the runtime's build on both sides. Whatever differs from 1 is noise.</summary>
internal sealed class NoiseCommand(Terminal terminal, CancellationToken interrupt)
    : MeasuringCommand("noise", "Measure the runtime's build of the programs against itself.", terminal, Catalog.All, RuntimeTwice, interrupt)
{
    protected override IEnumerable<PlannedScenario> Plan(Selection selection) =>
        selection.Named?.FirstOrDefault(entry => entry.Program is null) is { } other
            ? throw new ToolException($"{other.Id} is not a program, and noise runs only those. Try --scenario 'program-*'.")
            : (selection.Named ?? Catalog.Programs).Select(entry => new PlannedScenario(entry, selection.IsBusy));

    protected override IReadOnlyList<Section> Document(Report report) =>
        [ReportDocument.Conditions(report), .. ProgramTable.Of(report).Select(section => section with { Title = "The runtime's build over itself" })];

    public static Lineup RuntimeTwice(Settings settings)
    {
        Lineup lineup = RoutedLineup.Create(settings);
        lineup.Builds[0] = lineup.Builds[1] with { Name = "Runtime again", Role = Role.Ours };
        return lineup;
    }
}
