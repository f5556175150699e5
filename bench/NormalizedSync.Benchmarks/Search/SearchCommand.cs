using System.CommandLine;
using NormalizedSync.Scenarios.Routed;

namespace NormalizedSync.Benchmarks;

/// <summary>The search for cliffs: a short pass over many random shapes, then a long one over those that look bad.</summary>
internal sealed class SearchCommand : Command
{
    public const string Arrivals = "arrivals";

    private const string Known = "known";
    private const int ConfirmingPairs = 9;

    private readonly Terminal _terminal;
    private readonly CancellationToken _interrupt;
    private readonly Argument<string[]> _names = new("SHAPE")
    {
        Description = $"Run these instead of random ones: names such as {ShapeName.Example}, or known cliffs ({string.Join(", ", KnownCliffs.All.Select(cliff => cliff.Id))}), or '{Known}' for all of those.",
    };

    private readonly Option<string[]> _uses = SettingsOptions.List("--use", "NAME,...", $"Draw only these: {string.Join(", ", UseKind.All.Select(kind => kind.Name))}, {Arrivals}.");
    private readonly Option<string> _seed = Number("--seed", "Default: 1.");
    private readonly Option<string> _count = Number("--count", "Shapes to draw. Default: 120, of which 12 have arrivals; with --use, those of the 120 that match.");
    private readonly Option<string> _pairs = Number("--pairs", "Pairs of slices in the first pass. Default: 3, or 5 for named shapes.");
    private readonly Option<string> _slice = Number("--slice", "Milliseconds of a slice in the first pass. Default: 70.");
    private readonly Option<string> _confirm = Number("--confirm", "The most suspects to measure again, worst first. Default: 10, or 0 for named shapes.");
    private readonly Option<string> _confirmSlice = Number("--confirm-slice", "Milliseconds of a slice in the second pass, which has 9 pairs. Default: 250.");
    private readonly Option<string> _show = Number("--show", "Shapes to print, besides all that are over a Must. Default: 15.");
    private readonly Option<bool> _list = new("--list") { Description = "Print the shapes' names and measure nothing." };
    private readonly Option<bool> _noise = new("--noise") { Description = "Measure the runtime's build against itself." };

    public SearchCommand(Terminal terminal, CancellationToken interrupt)
        : base("search", "Look for workloads on which our types are much slower than the runtime's. Exits with 1 unless the Musts hold.")
    {
        (_terminal, _interrupt) = (terminal, interrupt);
        Add(_names);
        Array.ForEach<Option>([_uses, _seed, _count, _pairs, _slice, _confirm, _confirmSlice, _show, _list, _noise], Add);
        SetAction(Run);
    }

    private static Option<string> Number(string name, string description) => new(name) { HelpName = "N", Description = description };

    private static int? Read(ParseResult parsed, Option<string> option, int least, int most) =>
        parsed.GetValue(option) is { } text ? SettingsOptions.Whole(option, text, least, most) : null;

    private static IEnumerable<Shape> Named(string name) =>
        KnownCliffs.All.Where(cliff => name == Known || name == cliff.Id).Select(cliff => cliff.Shape).DefaultIfEmpty(name).Select(ShapeName.Parse);

    private int Run(ParseResult parsed)
    {
        int seed = Read(parsed, _seed, 0, int.MaxValue) ?? 1;
        string[] names = parsed.GetValue(_names) ?? [];
        bool isNamed = names.Length > 0;
        Shape[] shapes = [.. (isNamed ? names.SelectMany(Named) : Draw(parsed, seed)).Distinct()];
        int pairs = Read(parsed, _pairs, 1, 200) ?? (isNamed ? 5 : 3);
        int slice = Read(parsed, _slice, 1, 10_000) ?? 70;
        int suspects = Read(parsed, _confirm, 0, 10_000) ?? (isNamed ? 0 : 10);
        int confirmSlice = Read(parsed, _confirmSlice, 1, 10_000) ?? 250;
        int shown = Read(parsed, _show, 0, 10_000) ?? (isNamed ? shapes.Length : 15);
        if (parsed.GetValue(_list))
        {
            Array.ForEach(shapes, shape => _terminal.Out.WriteLine(ShapeName.Of(shape)));
            return ExitCode.Fine;
        }

        Lineup lineup = parsed.GetValue(_noise) ? NoiseCommand.RuntimeTwice(new Settings()) : RoutedLineup.Create(new Settings());
        Func<double?> watchSteal = MachineLoad.WatchSteal();
        double start = Clock.Now;

        // Every path of both builds is compiled here, and has reached its last tier by the end of the warm-up that follows.
        Measure([.. shapes.Select(shape => shape with { IsBusy = false }).Distinct()], lineup, pairs: 1, slice: 1, warmsUp: false);
        ShapeResult[] first = Measure(shapes, lineup, pairs, slice, warmsUp: true);
        Shape[] again = [.. first.Where(result => result.Excess > 1).OrderByDescending(result => result.Excess).Take(suspects).Select(result => result.Shape)];
        ShapeResult[] second = Measure(again, lineup, ConfirmingPairs, confirmSlice, warmsUp: false);
        if (_interrupt.IsCancellationRequested)
        {
            return ExitCode.Interrupted;
        }

        ShapeResult[] results = [.. first.Select(result => result with { Confirmation = second.FirstOrDefault(other => other.Shape == result.Shape) })];
        string method = Invariant($"{shapes.Length} shapes{(isNamed ? "" : Invariant($" of seed {seed}"))} in {pairs} pairs of {slice} ms, ")
            + Invariant($"then {again.Length} in {ConfirmingPairs} pairs of {confirmSlice} ms: {Units.Time(Clock.Now - start)} on {Environment.ProcessorCount} processors.");
        _terminal.Out.Write(_terminal.Render(SearchDocument.Of(results, shown, method, watchSteal())));
        return SearchDocument.HasMiss(results) ? ExitCode.Finding : ExitCode.Fine;
    }

    private IEnumerable<Shape> Draw(ParseResult parsed, int seed)
    {
        string[]? uses = SettingsOptions.Items(parsed, _uses)?.Select(use => use == Arrivals ? use : ShapeName.KindOf(use).Name).ToArray();
        IEnumerable<Shape> all = new ShapeDraw(seed).Shapes();
        return Read(parsed, _count, 1, 10_000) is { } count ? all.Where(IsWanted).Take(count) : all.Take(120).Where(IsWanted);

        bool IsWanted(Shape shape) => uses?.Contains(shape.LoadPercent > 0 ? Arrivals : shape.Use) ?? true;
    }

    /// <summary>All shapes that need busy processes share one set of them.</summary>
    private ShapeResult[] Measure(Shape[] shapes, Lineup lineup, int pairs, int slice, bool warmsUp)
    {
        var results = new List<ShapeResult>();
        foreach (IGrouping<bool, Shape> group in shapes.GroupBy(shape => shape.IsBusy).OrderBy(group => group.Key))
        {
            var scenario = new Scenario("the search", [.. group.Select(shape => ShapeTrials.Of(ShapeName.Of(shape), shape, lineup, slice * Clock.Millisecond))])
            {
                Rounds = pairs,
                IsBusy = group.Key,
                WarmUp = warmsUp && results.Count == 0 ? ShapeTrials.WarmUp(shapes, lineup) : null,
            };
            int finished = 0;
            ILookup<string, Measurement> cases = Runner
                .Measure(scenario, new Settings(), () => _terminal.Status(Invariant($"{++finished} of {group.Count() * pairs} pairs of {slice} ms")), _interrupt)
                .ToLookup(measurement => measurement.Case);
            results.AddRange(group.Select(shape => new ShapeResult(shape, [.. cases[ShapeName.Of(shape) + (group.Key ? Measurement.BusySuffix : "")]])));
        }

        _terminal.Status("");
        return [.. results];
    }
}
