using System.Diagnostics;

namespace NormalizedSync.Package.Tests;

/// <summary>A finished run of a program.</summary>
internal sealed record Command(int ExitCode, string Output)
{
    private const int Deadline = 10 * 60_000;

    public string[] Lines => Output.Split('\n', StringSplitOptions.RemoveEmptyEntries | StringSplitOptions.TrimEntries);

    public static Command Run(string program, string directory, params string[] arguments)
    {
        // `dotnet test` leaves variables that would tie a child to its own SDK, and the library's settings would change what a consumer prints.
        using var child = new Child(
            new ProcessStartInfo(program, arguments) { WorkingDirectory = directory },
            notInherited: ["MSBUILD", "DOTNET_HOST_PATH", "DOTNET_ROOT_", "NUGET_PACKAGES", "NORMALIZEDSYNC_"],
            ("MSBUILDDISABLENODEREUSE", "1"),
            ("DOTNET_CLI_UI_LANGUAGE", "en"));
        child.Input.Close();
        return new Command(child.ExitCode(Deadline), $"{child.Output}\n{child.Errors}".Trim('\n'));
    }

    public Command Succeeded()
    {
        Assert.That(ExitCode, Is.Zero, Output);
        return this;
    }
}
