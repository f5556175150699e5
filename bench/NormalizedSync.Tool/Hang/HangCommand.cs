using System.CommandLine;
using System.Globalization;
using NormalizedSync.Tracing;
using NormalizedSync.Tracing.Hangs;

namespace NormalizedSync.Tool;

internal sealed class HangCommand : Command
{
    /// <summary>With a command, the exit codes are those of timeout(1), so that they are not taken for the command's own.</summary>
    private const int TimedOut = 124, OwnError = 125;

    private readonly Terminal _terminal;
    private readonly Inspection _inspection;
    private readonly Option<int?> _pid = new("--process-id", "-p") { HelpName = "PID", Description = "A running process. It is paused for a moment, and runs on." };
    private readonly Option<string> _after = new("--after")
    {
        HelpName = "SECONDS",
        Description = "Run the command, and pass on its exit code. If it still runs after this long, report on its .NET programs, end them, and exit with 124.",
    };

    private readonly Option<bool> _all = new("--all") { Description = "Shorten no list and no stack." };
    private readonly Option<string> _json = OutputOption.Create("--json", "Write the report as JSON.");
    private readonly Argument<string[]> _words = new("DUMP | -- COMMAND") { Description = "A dump with the heap in it, as from dotnet-dump collect; or with --after, a command." };

    public HangCommand(Terminal terminal, CancellationToken interrupt)
        : base("hang", "Say why a .NET process is stuck: its threads, tasks and locks, from the cause to the line. Exits with 0 if it finds no fault, 1 if it does, 2 on an error.")
    {
        (_terminal, _inspection) = (terminal, new(terminal.Tell));
        Array.ForEach<Option>([_pid, _after, _all, _json], Add);
        Add(_words);
        SetAction(parsed =>
        {
            try
            {
                // Nothing that is under way needs unwinding: the end of a process frees a paused target, and removes a dump.
                return ReaderProcess.TryServe(terminal) ? ExitCode.Fine
                    : Task.Factory.StartNew(() => Run(parsed), default, TaskCreationOptions.LongRunning, TaskScheduler.Default).WaitAsync(interrupt).GetAwaiter().GetResult();
            }
            catch (OperationCanceledException) when (interrupt.IsCancellationRequested)
            {
                terminal.Tell("Interrupted.");
                return ExitCode.Interrupted;
            }
            catch (Exception failure) when (parsed.GetValue(_after) is not null)
            {
                terminal.Tell("error: " + (failure is ToolException or TracingException ? failure.Message : failure));
                return OwnError;
            }
        });
    }

    private int Run(ParseResult parsed)
    {
        string[] words = parsed.GetValue(_words) ?? [];
        int commandLength = parsed.CountAfterDashes();
        string? after = parsed.GetValue(_after), json = parsed.GetValue(_json);
        if (Array.Find(words[..^commandLength], word => word.StartsWith('-')) is { } option)
        {
            throw new ToolException($"There is no option {option}. Try --help.");
        }

        var outputs = new Outputs(_terminal, after is null ? [.. words.Where(word => word.Length > 0)] : [], json);
        return (parsed.GetValue(_pid), after, words) switch
        {
            ({ } pid, null, []) => Write(_inspection.OfProcessOrItsPrograms(pid, ReaderProcess.OfProcess)),
            (null, null, [{ Length: > 0 } path]) => Write([ReaderProcess.OfFile(path)]),
            (null, not null, _) when json == "-" => throw new ToolException("The command writes to the standard output too. Name a file instead of -."),
            (null, not null, [_, ..]) when commandLength == words.Length => Watch(words, after, Write),
            _ => throw new ToolException("Name either a process, with -p PID, or a dump file, or --after SECONDS -- COMMAND."),
        };

        int Write(List<HangReport> reports)
        {
            reports = [.. reports.OrderByDescending(report => report.Findings.Count > 0)];
            outputs.Write(
                () => _terminal.Render([.. reports.SelectMany(new HangDocument(parsed.GetValue(_all)).Sections)]),
                () => ReportJson.Serialize("hang", reports[0] with { Others = reports.Count > 1 ? reports[1..] : null }));
            return reports[0].Findings.Count > 0 ? ExitCode.Finding : reports.TrueForAll(report => report.Complete) ? ExitCode.Fine : ExitCode.Error;
        }
    }

    private int Watch(string[] command, string after, Func<List<HangReport>, int> write)
    {
        if (!double.TryParse(after, NumberStyles.AllowDecimalPoint, CultureInfo.InvariantCulture, out double seconds) || !(seconds > 0 && seconds <= int.MaxValue / 1000))
        {
            throw new ToolException($"--after is '{after}'. Give a number of seconds above 0, and under 24 days.");
        }

        using var launch = new Launch(command);
        if (launch.WaitForExit(TimeSpan.FromSeconds(seconds)))
        {
            return launch.ExitCode!.Value;
        }

        _terminal.Tell($"The command is still running after {after} s.");
        List<int> programs = launch.Programs();
        try
        {
            List<HangReport> reports = [.. programs.Select(TryRead).OfType<HangReport>()];
            _ = reports.Count > 0 ? write(reports) : 0;
            _terminal.Tell(programs.Count == 0 ? "It runs no .NET program but the SDK's own. Ending it." : "Ending the command.");
        }
        finally
        {
            launch.End(programs);
        }

        return TimedOut;

        HangReport? TryRead(int pid)
        {
            try
            {
                return ProcessTree.OnlyAncestorsMayAttach ? _inspection.OfProcess(pid) : ReaderProcess.OfProcess(pid);
            }
            catch (TracingException failure)
            {
                _terminal.Tell("error: " + failure.Message);
                return null;
            }
        }
    }
}
