using System.CommandLine;
using NormalizedSync.Migration;

namespace NormalizedSync.Tool;

internal sealed class MigrateCommand : ConvertingCommand
{
    private readonly Argument<string> _path = new("PROJECT-OR-SOLUTION") { Description = "A C# project, a solution, or a folder that holds one." };
    private readonly Option<bool> _dryRun = new("--dry-run") { Description = "Say what would be converted, and change no file." };

    public MigrateCommand(Terminal terminal, CancellationToken interrupt)
        : base("migrate", "Convert a project's locks to NormalizedSync, and say why the rest stay. Exits with 0 if it now uses the package, 1 if nothing could be converted, 2 on an error.", terminal, interrupt)
    {
        Add(_path);
        Add(_dryRun);
    }

    protected override async Task<int> RunAsync(ParseResult parsed, CancellationToken stop)
    {
        bool isDryRun = parsed.GetValue(_dryRun);
        Outcome outcome = await new Migrator(Input.Find(parsed.GetRequiredValue(_path)), parsed.GetValue(Only) ?? [], isDryRun, Terminal.Tell, stop).RunAsync();
        Terminal.Out.Write(Terminal.Render(MigrationDocument.Of(outcome, isDryRun)));
        return outcome.Converted.Count > 0 || outcome.WasDone ? ExitCode.Fine : ExitCode.Finding;
    }
}
