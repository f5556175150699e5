using System.CommandLine;
using System.Runtime.InteropServices;
using NormalizedSync.Migration;

namespace NormalizedSync.Tool;

/// <summary>A command that builds and converts the user's projects, and so must clean up however it is stopped.</summary>
internal abstract class ConvertingCommand : Command
{
    private const int MostDetails = 20;

    protected ConvertingCommand(string name, string description, Terminal terminal, CancellationToken interrupt)
        : base(name, description)
    {
        Terminal = terminal;
        Add(Only);
        SetAction(parsed => Run(parsed, interrupt));
    }

    protected Terminal Terminal { get; }

    protected Option<string[]> Only { get; } = new("--only")
    {
        Description = "Convert only this lock or primitive, named as trace prints it, such as Catalog._gate. May be repeated.",
        HelpName = "NAME",
    };

    protected abstract Task<int> RunAsync(ParseResult parsed, CancellationToken stop);

    private int Run(ParseResult parsed, CancellationToken interrupt)
    {
        // A closed terminal or a cancelled job must clean up as Ctrl-C does.
        using var stop = CancellationTokenSource.CreateLinkedTokenSource(interrupt);
        using var terminated = PosixSignalRegistration.Create(PosixSignal.SIGTERM, Stop);
        using var hungUp = PosixSignalRegistration.Create(PosixSignal.SIGHUP, Stop);
        try
        {
            return RunAsync(parsed, stop.Token).GetAwaiter().GetResult();
        }
        catch (OperationCanceledException)
        {
            Terminal.Tell("Interrupted. Every file is as it was.");
            return ExitCode.Interrupted;
        }
        catch (MigrationException failure)
        {
            foreach (string line in failure.Details.Take(MostDetails))
            {
                Terminal.Tell("  " + line);
            }

            if (failure.Details.Count > MostDetails)
            {
                Terminal.Tell(Invariant($"  and {failure.Details.Count - MostDetails} more"));
            }

            throw new ToolException(failure.Message);
        }

        void Stop(PosixSignalContext signal)
        {
            signal.Cancel = true;
            stop.Cancel();
        }
    }
}
