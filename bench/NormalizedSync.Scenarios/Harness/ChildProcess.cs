using System.Diagnostics;
using System.Globalization;
using System.Reflection;

namespace NormalizedSync.Scenarios;

/// <summary>Starts further copies of this program, which must hand its arguments to <c>ChildCommands.TryServe</c> before anything else.</summary>
internal static class ChildProcess
{
    public static ProcessStartInfo StartInfo(string arguments)
    {
        using var self = Process.GetCurrentProcess();
        string host = self.MainModule!.FileName;
        string name = Path.GetFileNameWithoutExtension(host);
        bool isSharedHost = name.Equals("dotnet", StringComparison.OrdinalIgnoreCase) || name.StartsWith("mono", StringComparison.OrdinalIgnoreCase);
        return new ProcessStartInfo(host, isSharedHost ? $"\"{Assembly.GetEntryAssembly()!.Location}\" {arguments}" : arguments)
        {
            UseShellExecute = false,
            RedirectStandardOutput = true,
            RedirectStandardError = true,
        };
    }

    /// <summary>Runs the child to its end and returns what it printed.</summary>
    public static string Output(ProcessStartInfo start)
    {
        using Process child = Process.Start(start)!;
        Task<string> errors = Task.Run(child.StandardError.ReadToEnd);
        string output = child.StandardOutput.ReadToEnd();
        child.WaitForExit();
        return child.ExitCode == 0 ? output : throw Failure($"A child process failed. {errors.Result.Trim()}");
    }

    public static MeasurementException Failure(string message) => new(message) { IsFromChild = true };

    public static double Parse(string text) => double.Parse(text, CultureInfo.InvariantCulture);

    public static string Print(double value) => value.ToString("R", CultureInfo.InvariantCulture);
}
