using NUnit.Framework;

namespace NormalizedSync.Testing;

/// <summary>Finds a program that a test needs. Without it the test is skipped, or fails where <c>CI=true</c>.</summary>
internal static class Prerequisite
{
    /// <summary>The <c>dotnet</c> executable of the .NET 8 SDK.</summary>
    public static string Dotnet8 => Found(
        Environment.GetEnvironmentVariable("NORMALIZEDSYNC_TEST_DOTNET8"),
        "Set NORMALIZEDSYNC_TEST_DOTNET8 to the dotnet executable of the .NET 8 SDK.");

    public static string Program(string name) => Found(
        (Environment.GetEnvironmentVariable("PATH") ?? "").Split(Path.PathSeparator).Select(folder => Path.Combine(folder, name)).FirstOrDefault(File.Exists),
        $"Install {name} and put it on the PATH.");

    public static string Missing(string remedy)
    {
        string message = "Missing prerequisite. " + remedy;
        throw Environment.GetEnvironmentVariable("CI") == "true" ? new AssertionException(message) : new IgnoreException(message);
    }

    private static string Found(string? path, string remedy) => File.Exists(path) ? path! : Missing(remedy);
}
