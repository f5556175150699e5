using System.Diagnostics;
using System.Globalization;
using System.Reflection;

namespace NormalizedSync.Scenarios;

/// <summary>Starts further copies of this program, which must hand its arguments to <c>ChildCommands.TryServe</c> before anything else.</summary>
internal static class ChildProcess
{
    /// <summary>All three of the child's streams are pipes. <paramref name="variable"/> is set to 1 in its environment.</summary>
    public static Process Start(string arguments, string? variable = null)
    {
        using var self = Process.GetCurrentProcess();
        string host = self.MainModule!.FileName;
        string name = Path.GetFileNameWithoutExtension(host);
        bool isSharedHost = name.Equals("dotnet", StringComparison.OrdinalIgnoreCase) || name.StartsWith("mono", StringComparison.OrdinalIgnoreCase);
        var start = new ProcessStartInfo(host, isSharedHost ? $"\"{Assembly.GetEntryAssembly()!.Location}\" {arguments}" : arguments)
        {
            UseShellExecute = false,
            RedirectStandardInput = true,
            RedirectStandardOutput = true,
            RedirectStandardError = true,
        };
        if (variable is not null)
        {
            start.Environment[variable] = "1";
        }

        return Process.Start(start)!;
    }

    /// <summary>Runs the child to its end and returns what it printed.</summary>
    public static string Output(string arguments, string? variable = null)
    {
        using Process child = Start(arguments, variable);
        Task<string> errors = Task.Run(child.StandardError.ReadToEnd);
        string output = child.StandardOutput.ReadToEnd();
        child.WaitForExit();
        return child.ExitCode == 0 ? output : throw Failure($"A child process failed. {errors.Result.Trim()}");
    }

    public static MeasurementException Failure(string message) => new(message) { IsFromChild = true };

    public static double Parse(string text) => double.Parse(text, CultureInfo.InvariantCulture);

    public static string Print(double value) => value.ToString("R", CultureInfo.InvariantCulture);
}
