using System.Globalization;
using System.Text.Json.Nodes;
using System.Text.RegularExpressions;

namespace NormalizedSync.Tracing.Tests.Trace;

/// <summary>Runs the real tool against real programs, with a folder for its files.</summary>
[Parallelizable(ParallelScope.Fixtures)]
public abstract class TraceFixture
{
    /// <summary>For a recording that the target's end, or a signal, is to stop.</summary>
    protected const string UntilStopped = "600";

    protected string Folder { get; private set; }

    [OneTimeSetUp]
    public void CreateFolder() => Folder = Directory.CreateTempSubdirectory("trace").FullName;

    [OneTimeTearDown]
    public void DeleteFolder() => Directory.Delete(Folder, recursive: true);

    protected static string[] Plain(string framework, params string[] arguments) => [.. Child.Program("NormalizedSync.Tracing.Plain", framework), .. arguments];

    /// <summary>The line of Shop.cs that ends in this comment.</summary>
    protected static int LineOf(string comment)
    {
        using var source = new StreamReader(typeof(TraceFixture).Assembly.GetManifestResourceStream("Shop.cs"));
        return source.ReadToEnd().Split('\n').Index().Single(line => line.Item.TrimEnd().EndsWith("// " + comment, StringComparison.Ordinal)).Index + 1;
    }

    protected static void AssertAt(JsonNode location, string method, string comment) =>
        Assert.That(((string)location["method"], Path.GetFileName((string)location["file"]), (int?)location["line"]), Is.EqualTo((method, "Shop.cs", (int?)LineOf(comment))));

    private protected static void AssertRefused(Child tool, string reason)
    {
        Assert.That(tool.ExitCode(), Is.EqualTo(2), tool.Errors);
        Assert.That(tool.Output, Is.Empty);
        Assert.That(tool.Errors, Does.StartWith("error: ").And.Contain(reason).And.Not.Contain("\n"));
    }

    /// <summary>A report's sentences, wherever their lines were broken.</summary>
    protected static string Unwrapped(string report) => report.Replace('\n', ' ');

    /// <summary>The tool's recordings are the files that it has open and deleted. These are their names and its descriptors for them, on Linux.</summary>
    private protected static Dictionary<string, string> RecordingFiles(Child tool) => new DirectoryInfo($"/proc/{Helpers(tool).FirstOrDefault(IsRecorder, int.Parse(tool.Pid))}/fd").GetFiles()
        .Select(file => (Name: file.LinkTarget ?? "", file.FullName)).Where(file => file.Name.EndsWith(".tmp (deleted)", StringComparison.Ordinal)).DistinctBy(file => file.Name).ToDictionary();

    /// <summary>The processes that the tool has started, on Linux: one that records, and one that watches the heap.</summary>
    private protected static IEnumerable<int> Helpers(Child tool) => ProcessTree.ProgramsUnder(int.Parse(tool.Pid)).Select(program => program.Pid).Intersect(ProcessTree.Marked("NORMALIZEDSYNC_FRUGAL"));

    private protected static bool IsRecorder(int helper) => !ProcessTree.Marked(Traces.HeapWatch.Target).Contains(helper);

    /// <summary>Records a program that goes on as it is.</summary>
    private protected Measured Observe(string[] command, params string[] options)
    {
        string json = NewPath(".json");
        using var target = new Child(command);
        using Child tool = Child.Tool(["trace", "-p", target.Printed("ready").Pid, "--json", json, .. options]);
        Assert.That(tool.ExitCode(), Is.Zero, tool.Errors);
        return new(JsonNode.Parse(File.ReadAllText(json)), tool.Output, target.Output);
    }

    protected string NewPath(string extension) => Path.Combine(Folder, Path.GetRandomFileName() + extension);

    /// <summary>Records all the work of a program that measures itself with Truth, until it exits.</summary>
    private protected Measured Measure(string[] command, string[] options, params (string, string)[] environment)
    {
        string json = NewPath(".json");
        using var target = new Child(command, environment);
        using Child tool = Child.Tool(["trace", "-p", target.Printed("ready").Pid, "--duration", UntilStopped, "--json", json, .. options]);
        tool.Printed("Recording");
        target.Input.WriteLine();
        Assert.That(target.ExitCode(), Is.Zero, target.Errors);
        Assert.That(tool.ExitCode(), Is.Zero, tool.Errors);
        return new(JsonNode.Parse(File.ReadAllText(json)), tool.Output, target.Output);
    }

    private protected sealed record Measured(JsonNode Json, string Lines, string Truth)
    {
        public string Text => Unwrapped(Lines);

        public JsonArray Findings => Json["findings"].AsArray();

        /// <summary>The largest finding of this kind.</summary>
        public JsonNode this[string kind] =>
            Findings.FirstOrDefault(finding => kind.Equals((string)finding["kind"], StringComparison.OrdinalIgnoreCase)) ?? throw new AssertionException($"No {kind} in:\n{Text}");

        public JsonNode Named(string name, string kind) => Findings.SingleOrDefault(finding => (string)(finding["name"] ?? finding["inside"]) == name && (string)finding["kind"] == kind)
            ?? throw new AssertionException($"No {kind} {name} in:\n{Lines}");

        public double TruthOf(string what) => double.Parse(Regex.Match(Truth, $"truth {what} (.*)").Groups[1].Value, CultureInfo.InvariantCulture);

        public void AssertTotal(string kind) => Assert.That(
            Findings.Where(finding => (string)finding["kind"] == (string)this[kind]["kind"]).Sum(finding => (double)finding["waitMs"]),
            Is.EqualTo(TruthOf(kind)).Within(15).Percent,
            Text);

        /// <summary>The first holder, which must explain most of the waiting.</summary>
        public JsonNode Holder(string kind)
        {
            JsonNode holder = this[kind]["holders"].AsArray().FirstOrDefault();
            Assert.That((double?)holder?["waitMs"] ?? 0, Is.GreaterThan((double)this[kind]["waitMs"] / 2), Text);
            return holder;
        }
    }
}
