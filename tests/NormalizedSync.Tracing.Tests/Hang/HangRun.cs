using System.Text.Json.Nodes;
using System.Text.RegularExpressions;

namespace NormalizedSync.Tracing.Tests.Hang;

/// <summary>One finished run of <c>normalized-sync hang</c>, with a temporary folder of its own.</summary>
internal sealed partial record HangRun(int ExitCode, string Output, string Errors, string[] LeftBehind, JsonNode Json)
{
    public const string Stuck = "NormalizedSync.Tracing.Stuck";
    public const string WithoutStateMachines = "NormalizedSync.Tracing.RuntimeAsync";

    /// <summary>The sections of the report, without what differs from run to run: ids, addresses and ages.</summary>
    public string[] Sections => [.. Output.Split("\n\n").Select(section => Varying().Replace(section, ""))];

    /// <summary>The sections that end with advice.</summary>
    public string[] Findings => [.. Sections.Skip(1).Where(section => section.Contains("\n- ", StringComparison.Ordinal))];

    public static string[] Scenario(string framework, params string[] arguments) => [.. Child.Program(Stuck, framework), .. arguments];

    /// <summary>Starts a program, and looks at it once it is ready.</summary>
    public static HangRun On(string[] command, params (string, string)[] environment)
    {
        using var folder = new TemporaryFolder();
        using Child target = folder.Start(command, environment);
        return Of(folder, "-p", target.Pid);
    }

    public static HangRun Of(TemporaryFolder folder, params string[] arguments)
    {
        using Child tool = Start(folder, [], arguments);
        return Finish(tool, folder);
    }

    /// <param name="folder">Its temporary folder.</param>
    /// <param name="prefix">A command that runs the tool.</param>
    /// <param name="arguments">Those of <c>hang</c>.</param>
    public static Child Start(TemporaryFolder folder, string[] prefix, params string[] arguments)
    {
        File.Delete(folder.Json);
        return new([.. prefix, .. Child.ToolCommand(["hang", "--json", folder.Json, .. arguments])], folder.Variables);
    }

    public static HangRun Finish(Child tool, TemporaryFolder folder) =>
        new(tool.ExitCode(), tool.Output, tool.Errors, folder.DumpFolders, File.Exists(folder.Json) ? JsonNode.Parse(File.ReadAllText(folder.Json)) : null);

    /// <summary>The one section that has this text.</summary>
    public string Section(string text) => Only(Sections, text);

    public string Finding(string text) => Only(Findings, text);

    public void AssertOneError(string text, int exitCode = 2)
    {
        using (Assert.EnterMultipleScope())
        {
            Assert.That(ExitCode, Is.EqualTo(exitCode));
            Assert.That(Output, Is.Empty);
            Assert.That(Errors.Split('\n').Where(line => !line.Contains(" Pausing ", StringComparison.Ordinal)), Has.Exactly(1).Items.And.All.StartWith("error: ").And.All.Contain(text));
            Assert.That(LeftBehind, Is.Empty);
        }
    }

    [GeneratedRegex(@"(?<=thread) \d+(?= [""(])| \(OS id \d+\)| at 0x[0-9a-f]+| \([^()]* so far\)")]
    private static partial Regex Varying();

    private string Only(string[] among, string text)
    {
        string[] sections = [.. among.Where(section => section.Contains(text, StringComparison.Ordinal))];
        Assert.That(sections, Has.Length.EqualTo(1), $"sections with '{text}' in:\n{Output}\n{Errors}");
        return sections[0];
    }
}

/// <summary>Stands for the system's temporary folder. A target shares it with the tool, because its diagnostics port is there.</summary>
internal sealed class TemporaryFolder : IDisposable
{
    public string Path { get; } = Directory.CreateTempSubdirectory().FullName;

    public string Json => System.IO.Path.Combine(Path, "report.json");

    public (string, string)[] Variables => [("TMPDIR", Path), ("TMP", Path)];

    public string[] DumpFolders => Directory.GetDirectories(Path, "normalized-sync-*");

    public Child Start(string[] command, params (string, string)[] environment)
    {
        var target = new Child(command, [.. Variables, .. environment]);
        try
        {
            return target.Printed("ready");
        }
        catch
        {
            target.Dispose();
            throw;
        }
    }

    /// <summary>A copy of the folder that a file is in, to be changed. Returns the file's copy.</summary>
    public string Copy(string file)
    {
        string copy = Directory.CreateDirectory(System.IO.Path.Combine(Path, "copy")).FullName;
        Array.ForEach(Directory.GetFiles(System.IO.Path.GetDirectoryName(file)), each => File.Copy(each, System.IO.Path.Combine(copy, System.IO.Path.GetFileName(each))));
        return System.IO.Path.Combine(copy, System.IO.Path.GetFileName(file));
    }

    public void Dispose() => Directory.Delete(Path, recursive: true);
}
