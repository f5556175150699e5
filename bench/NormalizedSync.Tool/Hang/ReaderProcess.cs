using System.Diagnostics;
using System.Globalization;
using System.Text.Json;
using NormalizedSync.Tracing;
using NormalizedSync.Tracing.Hangs;

namespace NormalizedSync.Tool;

/// <summary>
/// Reads a target in a second process of the tool's. The runtime's debugging library is native code, which a damaged dump can crash,
/// and now and then a thread that was stopped at the wrong instruction.
/// </summary>
internal static class ReaderProcess
{
    /// <summary>Its environment has what it is to read in one of these.</summary>
    private const string Pid = "NORMALIZEDSYNC_READ_PROCESS", Dump = "NORMALIZEDSYNC_READ_DUMP";

    private const int MostAttempts = 3;

    /// <summary>False unless this is such a process.</summary>
    public static bool TryServe(Terminal terminal)
    {
        (string? pid, string? dump) = (Environment.GetEnvironmentVariable(Pid), Environment.GetEnvironmentVariable(Dump));
        if (pid is null && dump is null)
        {
            return false;
        }

        // Its input ends when the tool does, however that comes about.
        new Thread(() => Environment.Exit(Console.OpenStandardInput().ReadByte())) { IsBackground = true }.Start();
        Answer answer;
        try
        {
            answer = new(dump is null ? new Inspection(terminal.Tell).OfProcess(int.Parse(pid!, CultureInfo.InvariantCulture)) : Inspection.OfFile(dump), null);
        }
        catch (TracingException failure)
        {
            answer = new(null, failure.Message);
        }

        terminal.Out.Write(JsonSerializer.Serialize(answer));
        return true;
    }

    public static HangReport OfFile(string path) =>
        Read(Dump, path) ?? throw new TracingException($"{path} is damaged: the runtime's debugging library failed on it. Copy it again, or take a new one.");

    public static HangReport OfProcess(int pid) => Enumerable.Range(0, MostAttempts).Select(_ => Read(Pid, Invariant($"{pid}"))).FirstOrDefault(report => report is not null)
        ?? throw new TracingException($"Process {pid} could not be read: the runtime's debugging library failed on it {MostAttempts} times. It runs on.");

    private static HangReport? Read(string variable, string target)
    {
        ProcessStartInfo start = Application.Again("hang");
        (start.RedirectStandardInput, start.RedirectStandardOutput, start.Environment[variable]) = (true, true, target);

        // Of a file it has nothing to say but its last words.
        start.RedirectStandardError = variable == Dump;
        using Process reader = Process.Start(start)!;
        _ = start.RedirectStandardError ? reader.StandardError.ReadToEndAsync() : null;
        string output = reader.StandardOutput.ReadToEnd();
        reader.WaitForExit();
        Answer? answer = reader.ExitCode == ExitCode.Fine ? JsonSerializer.Deserialize<Answer>(output) : null;
        return answer?.Error is { } error ? throw new TracingException(error) : answer?.Report;
    }

    private sealed record Answer(HangReport? Report, string? Error);
}
