using System.Diagnostics;

namespace NormalizedSync.Tests;

/// <summary>Runs this program again, for what is fixed once per process. None of the library's settings is inherited.</summary>
internal static class ChildProcess
{
    private static readonly string Assembly = typeof(ChildProcess).Assembly.Location;
    private static readonly string Launcher = Process.GetCurrentProcess().MainModule!.FileName;

    private static bool IsLaunchedByDotnet => Path.GetFileNameWithoutExtension(Launcher) == "dotnet";

    private static bool LauncherTakesAssembly => IsLaunchedByDotnet || Host.IsMono || Path.GetFileNameWithoutExtension(Launcher) == "Launcher";

    /// <summary>Runs a method of <see cref="ChildScenarios"/> and returns the <c>name=value</c> lines that it printed.</summary>
    /// <param name="scenario">The method's name.</param>
    /// <param name="environment">The variables to set.</param>
    public static Dictionary<string, string> Run(string scenario, params (string Name, string Value)[] environment) => LauncherTakesAssembly
        ? Start(Launcher, $"\"{Assembly}\" --child {scenario}", environment)
        : Start(Path.ChangeExtension(Assembly, Host.IsWindows ? ".exe" : null), $"--child {scenario}", environment);

    /// <summary>The same, with a runtimeconfig.json whose <c>configProperties</c> are the given JSON members.</summary>
    public static Dictionary<string, string> RunConfigured(string scenario, string properties, params (string Name, string Value)[] environment)
    {
        Applies.Only(IsLaunchedByDotnet, "only the dotnet host can be given another runtimeconfig.json");
        string file = Path.Combine(Path.GetTempPath(), $"{Guid.NewGuid():N}.runtimeconfig.json");
        File.WriteAllText(file, $$"""
            {
              "runtimeOptions": {
                "framework": { "name": "Microsoft.NETCore.App", "version": "{{Environment.Version}}" },
                "configProperties": { {{properties}} }
              }
            }
            """);
        try
        {
            return Start(Launcher, $"exec --runtimeconfig \"{file}\" \"{Assembly}\" --child {scenario}", environment);
        }
        finally
        {
            File.Delete(file);
        }
    }

    private static Dictionary<string, string> Start(string program, string arguments, (string Name, string Value)[] environment)
    {
        using var child = new Child(new ProcessStartInfo(program, arguments), notInherited: ["NORMALIZEDSYNC_"], environment);
        Assert.That(child.ExitCode(2 * Patience.Milliseconds), Is.Zero, $"{child.Output}\n{child.Errors}");
        return child.Output.Split(['\n'], StringSplitOptions.RemoveEmptyEntries).Select(line => line.Split(['='], 2)).ToDictionary(parts => parts[0], parts => parts[1]);
    }
}
