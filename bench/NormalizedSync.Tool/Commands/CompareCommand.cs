using System.CommandLine;

namespace NormalizedSync.Tool;

internal sealed class CompareCommand : Command
{
    private readonly Terminal _terminal;
    private readonly SettingsOptions _settings = new();
    private readonly Option<string> _json = OutputOption.Json();
    private readonly Option<string> _html = OutputOption.Html();
    private readonly Option<string> _svg = OutputOption.Create("--svg", "Write a plot of the contended grid.");
    private readonly Option<bool> _markdown = new("--markdown") { Description = "Print the tables as Markdown." };

    public CompareCommand(Terminal terminal, Func<Settings, Lineup> lineup, CancellationToken interrupt)
        : base("compare", "Measure the runtime's primitives against NormalizedSync's, in alternating rounds.")
    {
        _terminal = terminal;
        foreach (Option option in _settings.All.Concat([_json, _html, _svg, _markdown]))
        {
            Add(option);
        }

        SetAction(parsed => Run(parsed, lineup, interrupt));
    }

    private int Run(ParseResult parsed, Func<Settings, Lineup> createLineup, CancellationToken interrupt)
    {
        Settings settings = _settings.Read(parsed);
        IReadOnlyList<CatalogEntry> entries = _settings.ReadScenarios(parsed);
        if (parsed.GetValue(_svg) is not null && !entries.Any(entry => Charts.GridScenarios.Contains(entry.Id)))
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
        MeasurementException? failure = null;
        try
        {
            Measure([.. entries.Select(entry => entry.Create(lineup, settings) with { IsBusy = _settings.IsBusy(parsed) })], settings, measurements, interrupt);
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
            WarnIfBusy(load);
        }

        Report report = Report.Create(machine, measurements) with { Complete = complete, Load = load, Steal = steal, Length = settings.Length };
        Func<IReadOnlyList<Section>, string> render = parsed.GetValue(_markdown) ? Markdown.Render : _terminal.Render;
        outputs.Write(
            () => render(ReportDocument.ForTerminal(report)),
            () => ReportFile.Serialize(report),
            () => Html.Render("normalized-sync report", ReportDocument.ForBrowser(report)),
            () => Svg.Sheet(Charts.Throughput(report), columns: 4));
        return failure is not null ? throw failure : complete ? ExitCode.Fine : ExitCode.Interrupted;
    }

    private void Measure(Scenario[] scenarios, Settings settings, List<Measurement> measurements, CancellationToken interrupt)
    {
        using var progress = new ProgressDisplay(_terminal, scenarios.Length);
        foreach (Scenario scenario in scenarios.TakeWhile(_ => !interrupt.IsCancellationRequested))
        {
            progress.Begin(scenario.Id, steps: scenario.Cases.Count * (settings.Rounds ?? scenario.Rounds));
            measurements.AddRange(Runner.Measure(scenario, settings, progress.Step, interrupt));
        }
    }

    private void WarnIfBusy(double load)
    {
        if (MachineLoad.Warning(load) is { } warning)
        {
            _terminal.Error.WriteLine("warning: " + warning);
        }
    }
}
