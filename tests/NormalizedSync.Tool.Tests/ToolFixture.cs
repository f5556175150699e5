using System.CommandLine;

namespace NormalizedSync.Tool.Tests;

/// <summary>Runs the command line in this process, with a folder for its files.</summary>
public abstract class ToolFixture
{
    protected static string KeptFile { get; } = Path.Combine(AppContext.BaseDirectory, "Fixtures", "version-1.json");

    protected string Folder { get; private set; }

    [SetUp]
    public void CreateFolder() => Folder = Directory.CreateTempSubdirectory("normalized-sync ").FullName;

    [TearDown]
    public void DeleteFolder() => Directory.Delete(Folder, recursive: true);

    protected static Outcome Run(params string[] args) => Run(args, terminal => Application.ToolCommands(terminal, CancellationToken.None));

    private protected static Outcome Run(string[] args, Func<Terminal, Command[]> commands)
    {
        using var output = new StringWriter();
        using var errors = new StringWriter();
        var terminal = new Terminal(output, errors);
        int exitCode = Application.Run(args, commands(terminal), terminal);
        return new Outcome(exitCode, output.ToString(), errors.ToString());
    }

    protected static void AssertRefused(Outcome outcome, params string[] fragments)
    {
        Assert.That(outcome.ExitCode, Is.EqualTo(2));
        Assert.That(outcome.Output, Is.Empty);
        Assert.That(outcome.Errors.TrimEnd(), Does.StartWith("error: ").And.Not.Contain("\n"), "one line: no progress and no stack trace");
        Assert.That(fragments.Where(fragment => !outcome.Errors.Contains(fragment, StringComparison.Ordinal)), Is.Empty, outcome.Errors);
    }

    protected string PathOf(string name) => Path.Combine(Folder, name);

    private protected string Save(string name, Report report)
    {
        File.WriteAllText(PathOf(name), ReportFile.Serialize(report));
        return PathOf(name);
    }

    protected sealed record Outcome(int ExitCode, string Output, string Errors);
}
