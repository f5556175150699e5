using System.Diagnostics;
using System.Net;
using System.Net.NetworkInformation;
using NormalizedSync.Migration;

namespace NormalizedSync.Tool;

/// <summary>Runs the two builds in turn until the verdict is clear or the budget is spent.</summary>
internal sealed class TrialRunner(TrialBuilds trial, TrySettings settings, Terminal terminal, Random coin, CancellationToken stop)
{
    // A run that the budget would cut short is taken to hang only once it is this many times as long as any before it.
    private const int HangFactor = 3;

    private static readonly TimeSpan s_startLimit = TimeSpan.FromSeconds(10);
    private static readonly TimeSpan s_pause = TimeSpan.FromMilliseconds(100);
    private static readonly TimeSpan s_logInterval = TimeSpan.FromSeconds(5);

    private readonly Stopwatch _spent = new();
    private TimeSpan _longest;
    private bool _listens = true;

    public async Task<Rounds> MeasureAsync()
    {
        terminal.Tell(Invariant($"Measuring for up to {settings.Budget.TotalSeconds} s..."));
        var rounds = new Rounds(settings.HigherIsBetter, coin);
        TimeSpan logged = -s_logInterval;
        _spent.Start();
        try
        {
            do
            {
                await rounds.AddAsync(RunAsync);
                string line = Invariant($"Round {rounds.Pairs.Count}, {_spent.Elapsed.TotalSeconds:0} s: ratio {Units.Factor(rounds.Verdict.Value)}, spread {RatioCells.Spread(rounds.Verdict).Text}");
                terminal.Status(line);
                if (!terminal.ErrorIsScreen && _spent.Elapsed - logged >= s_logInterval)
                {
                    logged = _spent.Elapsed;
                    terminal.Tell(line);
                }
            }
            while (!rounds.IsClear && _spent.Elapsed + (_spent.Elapsed / rounds.Pairs.Count) <= settings.Budget);
            return rounds;
        }
        catch (ToolException)
        {
            // Ctrl-C reaches the program too, which may die of it before we have heard.
            await Task.Delay(s_pause, stop);
            throw;
        }
        finally
        {
            terminal.Status("");
        }
    }

    private static IPEndPoint[] Listeners() => IPGlobalProperties.GetIPGlobalProperties().GetActiveTcpListeners();

    private static ToolException Failure(string what, string? line) => new(line is null ? $"{what}, and printed nothing." : $"{what}. It printed: {line}");

    private async Task<RunResult> RunAsync(bool isConverted)
    {
        string[] command = isConverted ? trial.Converted : trial.Original;
        string name = isConverted ? "converted program" : "program as it is";
        var start = new ProcessStartInfo(command[0], [.. command[1..], .. settings.Arguments]) { WorkingDirectory = trial.Folder };

        bool isFirst = _longest == TimeSpan.Zero;
        TimeSpan began = _spent.Elapsed;
        TimeSpan limit = new[] { settings.Budget - began, _longest * HangFactor }.Max();
        using var deadline = CancellationTokenSource.CreateLinkedTokenSource(stop);
        deadline.CancelAfter(limit);
        try
        {
            RunResult sample = settings.Load is { } load ? await ServeAsync(start, name, load, deadline.Token) : await TimeAsync(start, $"The {name}", settings.Figure, deadline.Token);
            _longest = new[] { _longest, _spent.Elapsed - began }.Max();
            return sample;
        }
        catch (ToolException) when (isConverted && isFirst)
        {
            // The conversion is to blame only if the other build works.
            await Task.Delay(s_pause, stop);
            _spent.Restart();
            await RunAsync(isConverted: false);
            throw;
        }
        catch (OperationCanceledException) when (!stop.IsCancellationRequested)
        {
            throw new ToolException(
                Invariant($"The {(settings.Load is null ? "" : "load on the ")}{(isFirst ? "program" : name)} had not ended after {limit.TotalSeconds:0} s, and was stopped. ")
                + (isFirst ? $"Give it less work or a larger --budget{(settings.Load is null ? ", or --load if it is a server" : "")}."
                    : $"No earlier run took over {Units.Time(_longest.TotalNanoseconds)}, so it may hang."));
        }
    }

    private static async Task<RunResult> TimeAsync(ProcessStartInfo start, string subject, Figure? figure, CancellationToken deadline)
    {
        long began = Stopwatch.GetTimestamp();
        await using var run = new RunningCommand(start, figure);
        await run.WaitAsync(deadline);
        var sample = new RunResult(Stopwatch.GetElapsedTime(began).TotalNanoseconds, run.Cpu);
        (string? text, string? line) = await run.EndAsync();
        return run.ExitCode != 0 ? throw Failure(Invariant($"{subject} failed with exit code {run.ExitCode}"), line)
            : figure is null ? sample
            : text is null ? throw Failure($"{subject} gave no line that matches --figure '{figure}'", line)
            : sample with { Figure = Figure.Parse(text) ?? throw new ToolException($"{subject} gave '{text}' for --figure, which is not a number of zero or more.") };
    }

    private async Task<RunResult> ServeAsync(ProcessStartInfo start, string name, string load, CancellationToken deadline)
    {
        Task<RunResult> LoadAsync(Figure? figure) =>
            TimeAsync(OperatingSystem.IsWindows() ? new("cmd", $"/s /c \"{load}\"") : new("sh", ["-c", load]), $"The load on the {name}", figure, deadline);

        IPEndPoint[] before = Listeners();
        await using var server = new RunningCommand(start, figure: null);
        IEnumerable<IPEndPoint> Opened() => Listeners().Except(before);

        // Some load generators succeed without a connection, so their exit code does not show that the server is up.
        var waited = Stopwatch.StartNew();
        while (_listens && waited.Elapsed < s_startLimit && server.ExitCode is null && !Opened().Any())
        {
            await Task.Delay(s_pause, deadline);
        }

        RunResult? sample = null;
        try
        {
            for (waited.Restart(); server.ExitCode is null;)
            {
                try
                {
                    await LoadAsync(figure: null);
                    break;
                }
                catch (ToolException) when (waited.Elapsed < s_startLimit && _spent.Elapsed + TimeSpan.FromSeconds(1) < settings.Budget + _longest)
                {
                    await Task.Delay(s_pause, deadline);
                }
            }

            _listens = Opened().Any();
            double cpu = server.Cpu;
            sample = server.ExitCode is null ? await LoadAsync(settings.Figure) with { Cpu = server.Cpu - cpu } : null;
        }
        catch (Exception failure) when (failure is ToolException or InvalidOperationException or System.ComponentModel.Win32Exception && server.ExitCode is not null)
        {
            // The server's end is the cause.
        }
        catch (ToolException failure) when (Opened().ToList() is [_, ..] ports)
        {
            // Without launchSettings.json the server may not be where its author is used to finding it.
            throw new ToolException($"{failure.Message} (The server opened {string.Join(" and ", ports)}.)");
        }

        return server.ExitCode is { } code ? throw Failure(Invariant($"The {name} ended with exit code {code} before the load was done"), (await server.EndAsync()).Line) : sample!;
    }
}
