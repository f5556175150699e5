using System.CommandLine;
using System.Text;
using NormalizedSync.Scenarios.Routed;

namespace NormalizedSync.Tool;

/// <summary>The command line. The benchmark project runs it too, with commands of its own.</summary>
internal static class Application
{
    public static int Run(string[] args, Func<Terminal, CancellationToken, Command[]> commands)
    {
        if (Path.DirectorySeparatorChar == '/')
        {
            Console.OutputEncoding = new UTF8Encoding(encoderShouldEmitUTF8Identifier: false);
        }

        // The first Ctrl-C finishes the case in hand and keeps the results. A second one ends the process.
        var interrupt = new CancellationTokenSource();
        Console.CancelKeyPress += (_, key) =>
        {
            key.Cancel = !interrupt.IsCancellationRequested;
            interrupt.Cancel();
        };

        Terminal terminal = Terminal.OfThisProcess();
        return Run(args, commands(terminal, interrupt.Token), terminal);
    }

    public static Command[] ToolCommands(Terminal terminal, CancellationToken interrupt) =>
    [
#if NET
        new TraceCommand(terminal, interrupt),
        new TryCommand(terminal, interrupt),
        new MigrateCommand(terminal, interrupt),
        new HangCommand(terminal, interrupt),
#endif
        new CheckCommand(terminal),
        new CompareCommand(terminal, RoutedLineup.Create, interrupt),
        new DiffCommand(terminal),
    ];

#if NET
    /// <summary>Starts this program once more.</summary>
    public static System.Diagnostics.ProcessStartInfo Again(params string[] args) =>
        new(Environment.ProcessPath!, Path.GetFileNameWithoutExtension(Environment.ProcessPath) == "dotnet" ? [typeof(Application).Assembly.Location, .. args] : args);
#endif

    public static int Run(string[] args, Command[] commands, Terminal terminal)
    {
        var root = new RootCommand(
            "Three steps: trace finds the code behind lock waits, try measures your program with NormalizedSync, and migrate converts it. check and compare judge a machine.");
        Array.ForEach(commands, root.Add);

        // A file may be named "@something": that is not a response file.
        ParseResult parsed = root.Parse(args.Length == 0 ? ["--help"] : args, new ParserConfiguration { ResponseFileTokenReplacer = null });
        if (parsed.Errors.Count > 0)
        {
            return Fail(terminal, string.Join(" ", parsed.Errors.Select(error => error.Message)) + " Try --help.");
        }

        try
        {
            return parsed.Invoke(new InvocationConfiguration { Output = terminal.Out, Error = terminal.Error, EnableDefaultExceptionHandler = false });
        }
        catch (Exception failure) when (failure is ToolException or MeasurementException)
        {
            return Fail(terminal, failure.Message);
        }
#if NET
        catch (Tracing.TracingException failure)
        {
            return Fail(terminal, failure.Message);
        }
#endif
        catch (Exception failure)
        {
            // A fault of ours, and whoever mends it needs the stack.
            Array.ForEach(("error: " + failure).Split(['\r', '\n'], StringSplitOptions.RemoveEmptyEntries), terminal.Tell);
            return ExitCode.Error;
        }
    }

    private static int Fail(Terminal terminal, string message)
    {
        terminal.Tell("error: " + message);
        return ExitCode.Error;
    }
}
