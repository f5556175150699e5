using System.ComponentModel;
using System.Diagnostics;
using System.Runtime.InteropServices;
using NormalizedSync.Tracing;

namespace NormalizedSync.Tool;

/// <summary>A command of the user's, whose output is read and not shown. Disposing of it ends it and whatever it started.</summary>
internal sealed class RunningCommand : IAsyncDisposable
{
    private const string Marker = "NORMALIZEDSYNC_TRY_RUN";
    private const int LongestQuote = 200;

    private readonly string _id = Guid.NewGuid().ToString();
    private readonly double _cpuBefore = OperatingSystem.IsWindows() ? 0 : CpuOfEndedChildren();
    private readonly Process _process;
    private readonly Printed _output = new(), _errors = new();
    private readonly Task _reading;

    public RunningCommand(ProcessStartInfo start, Figure? figure)
    {
        start.RedirectStandardInput = start.RedirectStandardOutput = start.RedirectStandardError = true;
        start.Environment[Marker] = _id;
        try
        {
            _process = Process.Start(start)!;
        }
        catch (Win32Exception failure)
        {
            throw new ToolException(failure.Message);
        }

        _reading = Task.WhenAll(Task.Run(() => ReadAsync(_process.StandardOutput, figure, _output)), Task.Run(() => ReadAsync(_process.StandardError, figure, _errors)));
    }

    public int? ExitCode => _process.HasExited ? _process.ExitCode : null;

    /// <summary>In nanoseconds. Unix forgets an ended process, and adds its time to that of our children.</summary>
    public double Cpu
    {
        get
        {
            _process.Refresh();
            return OperatingSystem.IsWindows() || !_process.HasExited ? _process.TotalProcessorTime.TotalNanoseconds : CpuOfEndedChildren() - _cpuBefore;
        }
    }

    /// <summary>Waits for its end, and gives it nothing to read.</summary>
    public Task WaitAsync(CancellationToken stop)
    {
        _process.StandardInput.Close();
        return _process.WaitForExitAsync(stop);
    }

    /// <summary>Ends it. Gives the last match of the figure, and a line that may say what went wrong.</summary>
    public async Task<(string? Figure, string? Line)> EndAsync()
    {
        ProcessTree.Kill(_process.HasExited ? [] : [_process.Id]);
        await _process.WaitForExitAsync();

        // A descendant keeps the pipes open. One that is just starting a program shows no environment, and one that has cleared it never does.
        var waited = Stopwatch.StartNew();
        do
        {
            ProcessTree.Kill(ProcessTree.Marked($"{Marker}={_id}"));
        }
        while (await Task.WhenAny(_reading, Task.Delay(100)) != _reading && waited.Elapsed.TotalSeconds < 5);

        await (_reading.IsCompleted ? _reading : Task.CompletedTask);
        string? line = _errors.Crash ?? _errors.Last ?? _output.Last;
        return (_output.Figure ?? _errors.Figure, line?.Length > LongestQuote ? line[..LongestQuote] + "..." : line);
    }

    public async ValueTask DisposeAsync()
    {
        using (_process)
        {
            await EndAsync();
        }
    }

    private static async Task ReadAsync(StreamReader stream, Figure? figure, Printed printed)
    {
        while (await stream.ReadLineAsync() is { } line)
        {
            printed.Figure = figure?.Find(line) ?? printed.Figure;
            printed.Crash ??= line.StartsWith("Unhandled exception.", StringComparison.Ordinal) ? line : null;
            printed.Last = string.IsNullOrWhiteSpace(line) ? printed.Last : line;
        }
    }

    private static double CpuOfEndedChildren()
    {
        // A struct rusage starts with the seconds and microseconds in user mode, then those in the kernel.
        const int Children = -1;
        nint[] usage = new nint[32];
        _ = getrusage(Children, usage);
        return ((usage[0] + usage[2]) * Clock.Second) + (((int)usage[1] + (int)usage[3]) * Clock.Microsecond);
    }

    [DllImport("libc")]
    private static extern int getrusage(int who, [Out] nint[] usage);

    private sealed class Printed
    {
        public string? Figure { get; set; }

        public string? Crash { get; set; }

        public string? Last { get; set; }
    }
}
