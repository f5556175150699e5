using System.ComponentModel;
using System.Diagnostics;
using System.Text;
using System.Text.RegularExpressions;

namespace NormalizedSync.Migration;

/// <summary>A finished run of the SDK on a project or a solution.</summary>
internal sealed partial record Dotnet(bool Succeeded, string[] Lines)
{
    /// <summary>The lines that explain a failure. One that does not come from MSBuild, such as a missing SDK, has no fixed form.</summary>
    public IEnumerable<string> Errors => Lines.Any(Error().IsMatch) ? Lines.Where(line => Error().IsMatch(line)) : Lines;

    public static async Task<Dotnet> RunAsync(string verb, string input, string[] options, CancellationToken cancellationToken, string? folder = null)
    {
        // The working directory decides which global.json counts. A node that stayed alive would keep the pipes open.
        var start = new ProcessStartInfo("dotnet", [verb, input, "-nologo", "-v:q", "-tl:off", "-clp:NoSummary;DisableConsoleColor", "-nodeReuse:false", .. options])
        {
            WorkingDirectory = folder ?? Path.GetDirectoryName(input),
            RedirectStandardOutput = true,
            RedirectStandardError = true,
            StandardOutputEncoding = Encoding.UTF8,
            StandardErrorEncoding = Encoding.UTF8,
            Environment = { ["DOTNET_CLI_UI_LANGUAGE"] = "en" },
        };

        using var process = Start(start);
        try
        {
            var streams = await Task.WhenAll(process.StandardOutput.ReadToEndAsync(cancellationToken), process.StandardError.ReadToEndAsync(cancellationToken))
                .WaitAsync(cancellationToken);
            await process.WaitForExitAsync(cancellationToken);
            var lines = streams.SelectMany(text => text.Split('\n', StringSplitOptions.RemoveEmptyEntries | StringSplitOptions.TrimEntries));
            return new Dotnet(process.ExitCode == 0, [.. lines.Distinct()]);
        }
        catch (OperationCanceledException)
        {
            // A restore that went on could write a lock file after it has been put back.
            process.Kill(entireProcessTree: true);
            await process.WaitForExitAsync(CancellationToken.None);
            throw;
        }
    }

    /// <summary>An option that sets a property to exactly this text.</summary>
    public static string Property(string name, string value) => $"-p:{name}={Special().Replace(value, match => $"%{(int)match.Value[0]:X2}")}";

    /// <summary>The warnings that <paramref name="earlier"/> did not have, wherever in a file they now stand.</summary>
    public IEnumerable<string> WarningsSince(Dotnet earlier) =>
        Lines.Where(line => Warning().IsMatch(line)).ExceptBy(earlier.Lines.Select(WithoutPosition), WithoutPosition);

    private static string WithoutPosition(string line) => Position().Replace(line, "");

    private static Process Start(ProcessStartInfo start)
    {
        try
        {
            return Process.Start(start)!;
        }
        catch (Win32Exception failure)
        {
            throw new MigrationException($"Cannot run dotnet. Install the .NET SDK and put it on the PATH. {failure.Message}");
        }
    }

    // What MSBuild, or its command line, would read as syntax.
    [GeneratedRegex("""[%;,'"$@()*?]""")]
    private static partial Regex Special();

    [GeneratedRegex(@"\berror( \w+)? ?:")]
    private static partial Regex Error();

    [GeneratedRegex(@"\bwarning( \w+)? ?:")]
    private static partial Regex Warning();

    [GeneratedRegex(@"\([\d,]+\)")]
    private static partial Regex Position();
}
