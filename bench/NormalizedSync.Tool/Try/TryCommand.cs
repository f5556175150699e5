using System.CommandLine;
using NormalizedSync.Migration;

namespace NormalizedSync.Tool;

internal sealed class TryCommand : ConvertingCommand
{
    private const int LongestBudget = 86_400;

    private readonly Argument<string> _project = new("PROJECT") { Description = "The C# project of a program, or a folder that holds one. The projects that it references are converted too." };
    private readonly Argument<string[]> _arguments = new("ARGUMENTS") { Description = "The program's arguments, after --." };
    private readonly Option<string> _load = new("--load") { Description = "The program is a server: measure this shell command against it.", HelpName = "COMMAND" };
    private readonly Option<string> _figure = new("--figure") { Description = "Judge by the number in this pattern's first group, in the output, and not by wall time.", HelpName = "REGEX" };
    private readonly Option<bool> _higherIsBetter = new("--higher-is-better") { Description = "The figure is a rate, such as requests a second." };
    private readonly Option<int> _budget = new("--budget") { Description = "How long to measure at most, not counting the builds.", HelpName = "SECONDS", DefaultValueFactory = _ => 120 };

    public TryCommand(Terminal terminal, CancellationToken interrupt)
        : base("try", "Measure your program with and without the conversion, and change no source. Exits with 0 if it is better, 1 if worse, 2 on an error, 3 if the same or unclear.", terminal, interrupt)
    {
        Add(_project);
        Add(_arguments);
        Array.ForEach<Option>([_load, _figure, _higherIsBetter, _budget], Add);
    }

    protected override async Task<int> RunAsync(ParseResult parsed, CancellationToken stop)
    {
        TrySettings settings = Read(parsed);
        var input = Input.Find(parsed.GetRequiredValue(_project), isProgram: true);
        Terminal.Tell($"This runs {input.Name}{(settings.Load is null ? "" : " and the load")} many times. Whatever it writes, sends or deletes, it does each time.");
        return await new TrialBuilder(input, parsed.GetValue(Only) ?? [], Terminal.Tell, stop).UseAsync(async trial =>
        {
            Rounds rounds = await new TrialRunner(trial, settings, Terminal, Random.Shared, stop).MeasureAsync();
            Terminal.Out.Write(Terminal.Render(TryDocument.Of(trial, settings, rounds)));

            // Not rendered, which would break a long line.
            foreach (string command in TryDocument.Commands(trial))
            {
                Terminal.Out.WriteLine("  " + ForeignText.Printable(command));
            }

            return rounds.Verdict.Finding switch { Finding.Better => ExitCode.Fine, Finding.Worse => ExitCode.Finding, _ => ExitCode.Undecided };
        });
    }

    private TrySettings Read(ParseResult parsed)
    {
        string[] arguments = parsed.GetValue(_arguments) ?? [];
        var settings = new TrySettings(
            arguments, parsed.GetValue(_load), parsed.GetValue(_figure) is { } pattern ? new Figure(pattern) : null, parsed.GetValue(_higherIsBetter), TimeSpan.FromSeconds(parsed.GetValue(_budget)));
        string? problem =
            arguments.Length > parsed.CountAfterDashes() ? $"'{arguments[0]}' is not an option of try. The program's arguments go after --."
            : settings is { HigherIsBetter: true, Figure: null } ? "--higher-is-better needs --figure: for wall time, lower is better."
            : settings.Budget.TotalSeconds is < 1 or > LongestBudget ? Invariant($"--budget takes 1 to {LongestBudget} seconds.")
            : settings.Load?.Trim() is "" ? "--load needs a command."
            : null;
        return problem is null ? settings : throw new ToolException(problem);
    }
}

internal sealed record TrySettings(string[] Arguments, string? Load, Figure? Figure, bool HigherIsBetter, TimeSpan Budget);
