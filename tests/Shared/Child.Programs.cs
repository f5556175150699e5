using System.Reflection;
using System.Runtime.InteropServices;

namespace NormalizedSync.Testing;

// The programs of this repository: the tool, and those for it to look at.
internal sealed partial class Child
{
    public const string Net8 = "net8.0";
    public const string Net10 = "net10.0";

    /// <summary>Runs the net10.0 build on .NET 11, through tests/Launcher.</summary>
    public const string Net11 = "net11.0";

    private static readonly Lazy<string> s_launcher = new(BuildLauncher);

    /// <summary>The command that runs a class of NormalizedSync.Tracing.Target on that runtime.</summary>
    public static string[] Scenario(string framework, params string[] arguments) =>
        [.. Program("NormalizedSync.Tracing.Target", framework), .. arguments];

    /// <summary>A project with one framework has none in the name of its folder.</summary>
    public static string[] Program(string project, string? framework, string? assembly = null)
    {
        string host = framework switch { Net8 => Prerequisite.Dotnet8, Net11 => s_launcher.Value, _ => Dotnet };
        string folder = Metadata("Programs").Replace("{0}", project);
        return [host, Path.Combine(framework is null || Directory.Exists(folder) ? folder : $"{folder}_{(framework == Net11 ? Net10 : framework)}", $"{assembly ?? project}.dll")];
    }

    /// <summary>Tests that a shell has started in the background ignore Ctrl-C, and the tool would inherit that.</summary>
    public static string[] ToolCommand(params string[] arguments) =>
        [.. OperatingSystem.IsLinux() ? ["env", "--default-signal=INT"] : Array.Empty<string>(), .. Program("NormalizedSync.Tool", Net10, "normalized-sync"), .. arguments];

    public static Child Tool(params string[] arguments) => new(ToolCommand(arguments));

    /// <summary>What the tests' project file says in an <c>AssemblyMetadata</c> item.</summary>
    public static string Metadata(string key) => typeof(Child).Assembly.GetCustomAttributes<AssemblyMetadataAttribute>().Single(entry => entry.Key == key).Value;

    /// <summary>Waits until the program has printed this, to either stream.</summary>
    public Child Printed(string text)
    {
        Patience.Until(() => _output.Concat(_errors).Any(line => line.Contains(text, StringComparison.Ordinal)), $"the program prints '{text}'");
        return this;
    }

    /// <summary>Sends a signal as a shell would: INT is Ctrl-C.</summary>
    public void Signal(string name)
    {
        using var kill = new Child(["sh", "-c", $"kill -{name} {Pid}"]);
        Assert.That(kill.ExitCode(), Is.Zero, kill.Errors);
    }

    // It is built for one platform, and so cannot be a reference of the tests.
    private static string BuildLauncher()
    {
        Assume.That(OperatingSystem.IsLinux() && RuntimeInformation.ProcessArchitecture == Architecture.X64, "Not applicable: the launcher has .NET 11 only on Linux x64.");
        string output = Metadata("Programs").Replace("{0}", "Launcher");
        using var build = new Child([Dotnet, "build", Path.GetFullPath(output + "/../../../../tests/Launcher"), "-c", "Release", "-r", "linux-x64", "--disable-build-servers"]);
        Assert.That(build.ExitCode(), Is.Zero, build.Output);
        return Path.GetFullPath(output + "/../release_linux-x64/Launcher");
    }
}
