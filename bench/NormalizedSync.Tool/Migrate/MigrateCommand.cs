using System.CommandLine;
using System.Runtime.InteropServices;
using NormalizedSync.Migration;

namespace NormalizedSync.Tool;

internal sealed class MigrateCommand : Command
{
    private const int MostDetails = 20;

    public MigrateCommand(Terminal terminal, CancellationToken interrupt)
        : base("migrate", "Convert a project's locks to NormalizedSync, and say why the rest stay. Exits with 0 if it now uses the package, 1 if nothing could be converted, 2 on an error.")
    {
        var path = new Argument<string>("PROJECT-OR-SOLUTION") { Description = "A C# project, a solution, or a folder that holds one." };
        var dryRun = new Option<bool>("--dry-run") { Description = "Say what would be converted, and change no file." };
        var only = new Option<string[]>("--only")
        {
            Description = "Convert only this lock or primitive, named as trace prints it, such as Catalog._gate. May be repeated.",
            HelpName = "NAME",
        };
        Add(path);
        Add(only);
        Add(dryRun);
        SetAction(parsed => Run(parsed.GetRequiredValue(path), parsed.GetValue(only) ?? [], parsed.GetValue(dryRun), terminal, interrupt));
    }

    private static int Run(string path, string[] only, bool isDryRun, Terminal terminal, CancellationToken interrupt)
    {
        // A closed terminal or a cancelled job must restore the files as Ctrl-C does.
        using var stop = CancellationTokenSource.CreateLinkedTokenSource(interrupt);
        using var terminated = PosixSignalRegistration.Create(PosixSignal.SIGTERM, Stop);
        using var hungUp = PosixSignalRegistration.Create(PosixSignal.SIGHUP, Stop);
        try
        {
            Outcome outcome = new Migrator(Input.Find(path), only, isDryRun, terminal.Tell, stop.Token).RunAsync().GetAwaiter().GetResult();
            terminal.Out.Write(terminal.Render(MigrationDocument.Of(outcome, isDryRun)));
            return outcome.Converted.Count > 0 || outcome.WasDone ? ExitCode.Fine : ExitCode.Finding;
        }
        catch (OperationCanceledException)
        {
            terminal.Tell("Interrupted. Every file is as it was.");
            return ExitCode.Interrupted;
        }
        catch (MigrationException failure)
        {
            foreach (string line in failure.Details.Take(MostDetails))
            {
                terminal.Tell("  " + line);
            }

            if (failure.Details.Count > MostDetails)
            {
                terminal.Tell(Invariant($"  and {failure.Details.Count - MostDetails} more"));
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
