using System.CommandLine;
using System.CommandLine.Parsing;
using System.Globalization;
using System.Runtime.InteropServices;
using NormalizedSync.Tracing;

namespace NormalizedSync.Tool;

internal sealed class TraceCommand : Command
{
    private const double DefaultSeconds = 10;

    /// <summary>Two windows of this length are kept on disk.</summary>
    private const double LongestStallMs = 600_000;

    private readonly Terminal _terminal;
    private readonly CancellationToken _interrupt;
    private readonly Option<int?> _pid = new("--process-id", "-p") { HelpName = "PID", Description = "The running process to trace." };
    private readonly Option<string> _duration = new("--duration") { HelpName = "SECONDS", Description = "How long to record. By default 10 s of a process, and all of a command. Ctrl-C ends it sooner." };
    private readonly Option<string> _untilStall = new("--until-stall") { HelpName = "MS", Description = "Record until one wait has lasted this long, or the thread pool starves, and report the last seconds." };
    private readonly Option<bool> _noSampler = new("--no-sampler") { Description = "Record events only. It costs the target less, and shows no spins, sleeps or holders' stacks." };
    private readonly Option<string> _json = OutputOption.Create("--json", "Write every finding as JSON.");
    private readonly Option<string> _html = OutputOption.Html();
    private readonly Option<string> _nettrace = new("--nettrace") { HelpName = "FILE", Description = "Keep the recording, to read it again later." };
    private readonly Argument<string[]> _words = new("FILE | -- COMMAND") { Description = "A saved .nettrace to read, or after -- a command to run and trace." };

    public TraceCommand(Terminal terminal, CancellationToken interrupt)
        : base("trace", "Rank the waits and awaits of any .NET 8+ program by line, and name the code that holds each lock.")
    {
        (_terminal, _interrupt) = (terminal, interrupt);
        Array.ForEach<Option>([_pid, _duration, _untilStall, _noSampler, _json, _html, _nettrace], Add);
        Add(_words);
        SetAction(Run);
    }

    private static double? Number(ParseResult parsed, Option<string> option, string unit, double most = double.MaxValue) => parsed.GetValue(option) is not { } text ? null
        : double.TryParse(text, NumberStyles.AllowDecimalPoint, CultureInfo.InvariantCulture, out double number) && number > 0 && number <= most ? number
        : throw new ToolException(Invariant($"{option.Name} is '{text}'. Give a number of {unit} above 0{(most < double.MaxValue ? $", and at most {most}" : "")}."));

    private int Run(ParseResult parsed)
    {
        string[] words = parsed.GetValue(_words) ?? [];
        int commandLength = parsed.Tokens.SkipWhile(token => token.Type != TokenType.DoubleDash).Skip(1).Count();
        (string[] files, string[] command) = (words[..^commandLength], words[^commandLength..]);
        int? pid = parsed.GetValue(_pid);
        if (Array.Find(files, file => file.StartsWith('-')) is { } option)
        {
            throw new ToolException($"There is no option {option}. A command goes after --. Try --help.");
        }

        if (files.Length + Math.Min(command.Length, 1) + (pid is null ? 0 : 1) != 1)
        {
            throw new ToolException("Name one thing to trace: -p PID, -- COMMAND, or a saved .nettrace file.");
        }

        double? seconds = Number(parsed, _duration, "seconds"), stall = Number(parsed, _untilStall, "milliseconds", LongestStallMs);
        string?[] paths = [parsed.GetValue(_json), parsed.GetValue(_html)];
        string? nettrace = parsed.GetValue(_nettrace);
        if (files.Length > 0 && (seconds is not null || stall is not null || nettrace is not null || parsed.GetValue(_noSampler)))
        {
            throw new ToolException("--duration, --until-stall, --no-sampler and --nettrace are for recording. They do not apply to a saved trace.");
        }

        if (nettrace == "-" || (command.Length > 0 && paths.Contains("-")))
        {
            throw new ToolException(nettrace == "-" ? "--nettrace needs a file." : "The command writes to the standard output too. Name a file instead of -.");
        }

        // A supervisor's SIGTERM is its Ctrl-C: the first one stops and reports, and a second ends the process.
        var interrupt = CancellationTokenSource.CreateLinkedTokenSource(_interrupt);
        using var termination = PosixSignalRegistration.Create(PosixSignal.SIGTERM, signal =>
        {
            signal.Cancel = FrugalProcess.IsThis || !interrupt.IsCancellationRequested;
            interrupt.Cancel();
        });

        // A command keeps this process's input and environment.
        if (pid is not null && !FrugalProcess.IsThis)
        {
            return FrugalProcess.Run(interrupt.Token);
        }

        if (pid is not null)
        {
            FrugalProcess.Follow(interrupt);
        }

        var outputs = new Outputs(_terminal, nettrace is null ? files : [nettrace], paths);
        var run = new TraceRun(_terminal, outputs, sample: !parsed.GetValue(_noSampler), stall, nettrace, interrupt.Token);
        return pid is not null ? run.Attach(TargetProcess.Connect(pid.Value), seconds ?? (stall is null ? DefaultSeconds : null))
            : command.Length > 0 ? run.Launch(command, seconds)
            : run.Read(files[0]);
    }
}
