using System.CommandLine;

namespace NormalizedSync.Tool;

internal sealed record PlannedScenario(CatalogEntry Entry, bool IsBusy);

/// <summary>Runs scenarios and writes their results. A derived command chooses the scenarios and what is printed.</summary>
internal abstract class MeasuringCommand : Command
{
    private readonly Terminal _terminal;
    private readonly SettingsOptions _settings;
    private readonly Option<string> _json = OutputOption.Json();
    private readonly Option<string> _html = OutputOption.Html();
    private readonly Option<string> _svg = OutputOption.Create("--svg", "Write a plot of the contended grid.");
    private readonly Option<bool> _markdown = new("--markdown") { Description = "Print the tables as Markdown." };
    private readonly Option<bool> _details = new("--details") { Description = "Also print the machine and every figure. The HTML report always has them." };

    protected MeasuringCommand(string name, string description, Terminal terminal, IReadOnlyList<CatalogEntry> catalog, Func<Settings, Lineup> lineup, CancellationToken interrupt)
        : base(name, description)
    {
        _terminal = terminal;
        _settings = new SettingsOptions(catalog);
        foreach (Option option in _settings.All.Concat([_json, _html, _svg, _markdown, _details]))
        {
            Add(option);
        }

        SetAction(parsed => Run(parsed, lineup, interrupt));
    }

    /// <summary>Whether Markdown is printed without being asked for.</summary>
    protected virtual bool PrintsMarkdown => false;

    protected abstract IEnumerable<PlannedScenario> Plan(Selection selection);

    /// <summary>What is always printed, after any details.</summary>
    protected abstract IReadOnlyList<Section> Document(Report report);

    private int Run(ParseResult parsed, Func<Settings, Lineup> createLineup, CancellationToken interrupt)
    {
        Settings settings = _settings.Read(parsed);
        bool plotsGrid = parsed.GetValue(_svg) is not null;
        PlannedScenario[] plan = [.. Plan(_settings.ReadSelection(parsed, plotsGrid))];
        if (plotsGrid && !plan.Any(planned => Charts.GridScenarios.Contains(planned.Entry.Id)))
        {
            throw new ToolException("--svg plots the contended grid: add lock-grid or semaphore-grid to --scenario.");
        }

        var outputs = new Outputs(_terminal, inputs: [], parsed.GetValue(_json), parsed.GetValue(_html), parsed.GetValue(_svg));
        Lineup lineup = createLineup(settings);
        Machine machine = MachineProbe.Measure();
        double load = MachineLoad.Measure(machine);
        WarnIfBusy(load);

        Func<double?> watchSteal = MachineLoad.WatchSteal();
        var measurements = new List<Measurement>();
        var skipped = new List<SkippedScenario>();
        MeasurementException? failure = null;
        try
        {
            using var progress = new ProgressDisplay(_terminal, plan.Length);
            foreach ((CatalogEntry entry, bool isBusy) in plan.TakeWhile(_ => !interrupt.IsCancellationRequested))
            {
                Scenario scenario = entry.Create(lineup, settings) with { IsBusy = isBusy };
                progress.Begin(isBusy ? entry.Id + ", busy" : entry.Id, steps: scenario.Cases.Count * (settings.Rounds ?? scenario.Rounds));
                if (scenario.Obstacle?.Invoke() is { } reason)
                {
                    skipped.Add(new SkippedScenario(entry.Id, reason));
                }
                else
                {
                    measurements.AddRange(Runner.Measure(scenario, settings, progress.Step, interrupt));
                }
            }
        }
        catch (MeasurementException wrong)
        {
            failure = wrong;
        }

        double? steal = watchSteal();
        bool complete = failure is null && !interrupt.IsCancellationRequested;
        if (complete && load < MachineLoad.Busy)
        {
            load = Math.Max(steal ?? 0, MachineLoad.Measure(machine));
        }

        Report report = Report.Create(machine, measurements) with
        {
            Complete = complete,
            Load = load,
            Steal = steal,
            Length = settings.Length,
            Skipped = skipped.Count > 0 ? skipped : null,
        };
        Func<IReadOnlyList<Section>, string> render = PrintsMarkdown || parsed.GetValue(_markdown) ? Markdown.Render : _terminal.Render;
        outputs.Write(
            () => render([.. parsed.GetValue(_details) ? Details(report) : [], .. Document(report)]),
            () => ReportFile.Serialize(report),
            () => Html.Render("normalized-sync report", [.. ProgramChart.Of(report), .. Document(report), .. ReportDocument.AllCharts(report), .. Details(report)]),
            () => Svg.Sheet(Charts.Throughput(report), columns: 4));
        return failure is not null ? throw failure : complete ? ExitCode.Fine : ExitCode.Interrupted;
    }

    private IEnumerable<Section> Details(Report report)
    {
        string[] shown = [.. Document(report).Select(section => section.Title)];
        return ReportDocument.Details(report).Where(section => !shown.Contains(section.Title));
    }

    private void WarnIfBusy(double load)
    {
        if (MachineLoad.Warning(load) is { } warning)
        {
            _terminal.Error.WriteLine("warning: " + warning);
        }
    }
}
