using System.Diagnostics;

namespace NormalizedSync.Tool;

/// <summary>
/// The tool once more, in a runtime that optimizes only what is really hot. By default it optimizes all that is called thirty times, which
/// takes twice as long as recording does, on processors that the target needs. Only the environment can change that, and the benchmarks must not have it.
/// </summary>
internal static class FrugalProcess
{
    private const string Mark = "NORMALIZEDSYNC_FRUGAL";

    /// <summary>The runtime reads it as hexadecimal.</summary>
    private const string CallsBeforeOptimizing = "1000";

    public static bool IsThis => Environment.GetEnvironmentVariable(Mark) is not null;

    public static ProcessStartInfo StartInfo(params string[] args)
    {
        ProcessStartInfo start = Application.Again(args);
        (start.Environment[Mark], start.Environment["DOTNET_TieredPGO"], start.Environment["DOTNET_TC_CallCountThreshold"]) = ("1", "0", CallsBeforeOptimizing);

        // One that is killed then leaves no port behind.
        start.Environment["DOTNET_EnableDiagnostics"] = "0";
        start.RedirectStandardInput = true;
        return start;
    }

    /// <summary>Runs this command line in such a process, and returns its exit code.</summary>
    public static int Run(CancellationToken interrupt)
    {
        using Process process = Process.Start(StartInfo(Environment.GetCommandLineArgs()[1..]))!;
        using CancellationTokenRegistration passOn = interrupt.Register(() => process.StandardInput.BaseStream.WriteAsync(new byte[1], 0, 1, CancellationToken.None));
        process.WaitForExit();
        return process.ExitCode;
    }

    /// <summary>A byte of its input is an interrupt. The input ends when the process that started it does, however that comes about.</summary>
    public static void Follow(CancellationTokenSource interrupt) => new Thread(() =>
    {
        using Stream input = Console.OpenStandardInput();
        while (input.ReadByte() >= 0)
        {
            interrupt.Cancel();
        }

        Environment.Exit(ExitCode.Interrupted);
    })
    { IsBackground = true }.Start();
}
