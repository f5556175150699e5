using System.Diagnostics;
using NormalizedSync.Tracing;
using NormalizedSync.Tracing.Traces;

namespace NormalizedSync.Tool;

/// <summary>Gets a trace from a process, a command or a file, and reports on it. Each way returns the exit code.</summary>
internal sealed class TraceRun
{
    /// <summary>How late a command's program may be found. Each look lists the machine's processes.</summary>
    private const int PollMs = 20;

    private const int ProgressMs = 250;

    /// <summary>For a report that goes to a file or a log.</summary>
    private const int PipeWidth = 120;

    private readonly Terminal _terminal;
    private readonly Outputs _outputs;
    private readonly bool _sample;
    private readonly double? _stallMs;
    private readonly string? _nettrace;
    private readonly CancellationToken _interrupt;

    public TraceRun(Terminal terminal, Outputs outputs, bool sample, double? stallMs, string? nettrace, CancellationToken interrupt)
    {
        (_terminal, _outputs, _sample, _stallMs, _nettrace, _interrupt) = (terminal, outputs, sample, stallMs, nettrace, interrupt);
        if (nettrace is not null)
        {
            _ = OutputFile.Prepare(nettrace);
        }
    }

    private int Outcome => _interrupt.IsCancellationRequested ? ExitCode.Interrupted : ExitCode.Fine;

    public int Attach(TargetProcess target, double? seconds)
    {
        Record(target, seconds, launch: null);
        return Outcome;
    }

    /// <summary>The command is never signalled or killed. Ctrl-C reaches it from the terminal, as it would without us.</summary>
    public int Launch(string[] command, double? seconds)
    {
        using var launch = new Launch(command);
        TargetProcess? target;
        while ((target = launch.NextProgram()) is null)
        {
            if (launch.ExitCode is { } code)
            {
                throw new ToolException($"The command ended with code {code}, and ran no .NET program for long enough to trace. {launch.Refusal}".TrimEnd());
            }

            if (Pause(PollMs))
            {
                _terminal.Tell("Interrupted before a .NET program had started.");
                return Outcome;
            }
        }

        Record(target, seconds, launch);
        int exitCode = Outcome;
        if (launch.ExitCode is null)
        {
            _terminal.Tell($"The command (process {launch.Pid}) is still running.");
        }

        while (launch.ExitCode is null && !Pause(PollMs))
        {
        }

        if (launch.ExitCode is not (null or 0) && !_interrupt.IsCancellationRequested)
        {
            _terminal.Tell($"warning: The command ended with code {launch.ExitCode}.");
        }

        return exitCode;
    }

    public int Read(string path)
    {
        try
        {
            using FileStream file = Open(path);
            using var reader = new TraceReader(livePid: null, done =>
            {
                _interrupt.ThrowIfCancellationRequested();
                ShowReading(done);
            });
            if (Capture.Read(file, Path.GetFileName(path)) is not { } capture || reader.Survey(capture) is [] || !reader.HasNames)
            {
                byte[] start = new byte[8];
                _ = RandomAccess.Read(file.SafeFileHandle, start, 0);
                throw new ToolException(start.AsSpan().SequenceEqual("Nettrace"u8)
                    ? $"{path} is cut off or damaged: its end, which names the code, is missing."
                    : $"{path} is not a .nettrace file, or is cut off at its start.");
            }

            Write(reader.Analyze(capture), capture);
        }
        catch (OperationCanceledException)
        {
            _terminal.Tell("Interrupted.");
        }
        finally
        {
            _terminal.Status("");
        }

        return Outcome;
    }

    private static FileStream Open(string path)
    {
        try
        {
            FileStream file = Directory.Exists(path) ? throw new IOException("it is a folder.") : File.OpenRead(path);
            return file.CanSeek ? file : throw new IOException("a trace is read twice, so it cannot come from a pipe.");
        }
        catch (Exception failure) when (OutputFile.IsFileError(failure))
        {
            throw new ToolException($"Cannot read {path}: {failure.Message}{(path.All(char.IsAsciiDigit) ? " A process id goes after -p." : "")}");
        }
    }

    private void Record(TargetProcess target, double? seconds, Launch? launch)
    {
        using var pacer = new Pacer(target, FrugalProcess.StartInfo());
        if (launch is null)
        {
            pacer.Heap.WarmUp();
        }

        if (_stallMs is { } stallMs)
        {
            RecordUntilStall(target, pacer, stallMs, seconds, launch);
            return;
        }

        using Recording recording = Recording.Start(target, pacer, _sample, namesFirst: true, namesLast: true);
        _terminal.Tell(Invariant($"Recording {target} {(seconds is null ? "until it ends" : Invariant($"for {seconds} s"))}. Ctrl-C stops and reports."));
        Watch(recording, seconds ?? double.PositiveInfinity, launch, elapsed => Invariant($"{elapsed:0} of {seconds} s, {recording.Bytes / 1e6:0.0} MB"));
        bool hasExited = recording.HasEnded;
        _terminal.Status("Waiting for the names of the target's code");
        recording.Stop();
        _terminal.Status("");
        _terminal.Tell(Invariant($"Reading {recording.Bytes / 1e6:0.0} MB of events."));
        using var reader = new TraceReader(target.Pid, ShowReading);
        Capture capture = Recording.Join(recording);
        try
        {
            TraceReport report = Analyze(reader, capture, target);
            Write(report, capture, Ending(reader, hasExited && launch is null ? $"The target exited after {Units.Time(report.DurationMs * 1e6)}." : null));
        }
        finally
        {
            _terminal.Status("");
            Keep(capture);
        }
    }

    private void RecordUntilStall(TargetProcess target, Pacer pacer, double stallMs, double? seconds, Launch? launch)
    {
        using var recorder = new FlightRecorder(target, pacer, _sample);
        using var reader = new TraceReader(target.Pid, _ => { });
        _terminal.Tell(Invariant($"Recording {target} until a wait lasts {stallMs} ms, or the thread pool starves. Ctrl-C stops and reports."));
        var clock = Stopwatch.StartNew();
        TraceReport report;
        do
        {
            double left = (seconds ?? double.PositiveInfinity) - clock.Elapsed.TotalSeconds, window = FlightRecorder.Window(stallMs).TotalSeconds;
            Watch(recorder.Current!, Math.Min(left, window), launch, _ => Invariant($"No stall in {clock.Elapsed.TotalSeconds:0} s"));
            recorder.Turn(isLast: left <= window || _interrupt.IsCancellationRequested);
            report = Analyze(reader, recorder.Capture, target);

            // Left to itself, the collector lets the garbage of many windows pile up.
            GC.Collect();
        }
        while (report.Stall(stallMs) is null && recorder.Current is not null);

        WaitFinding? stall = report.Stall(stallMs);
        string ending = Invariant($"{(stall is null ? $"No wait of {stallMs} ms was seen in" : "The stall came after")} {Units.Time(clock.Elapsed.TotalSeconds * 1e9)} of recording. This is its end.");
        try
        {
            Write(report, recorder.Capture, Ending(reader, ending), stall);
        }
        finally
        {
            recorder.End(takeNames: _nettrace is not null);
            Keep(recorder.Capture);
        }
    }

    /// <summary>Returns when the time is over, the target has ended, or Ctrl-C is pressed.</summary>
    private void Watch(Recording recording, double seconds, Launch? launch, Func<double, string> status)
    {
        var clock = Stopwatch.StartNew();
        do
        {
            recording.Look();
            if (launch is null)
            {
                // A command has the screen to itself.
                _terminal.Status(status(clock.Elapsed.TotalSeconds));
            }
            else if (launch.NextProgram() is { } other)
            {
                _terminal.Tell($"The command also runs {other}, which is not traced. For that one: normalized-sync trace -p {other.Pid}");
            }
        }
        while (!Pause(Math.Min(ProgressMs, (seconds - clock.Elapsed.TotalSeconds) * 1000)) && !recording.HasEnded && clock.Elapsed.TotalSeconds < seconds);

        recording.Look();
    }

    private static TraceReport Analyze(TraceReader reader, Capture capture, TargetProcess target) => reader.Survey(capture) is [] || (!reader.HasNames && reader.IsCutOff)
        ? throw new ToolException($"{target} ended or stopped before it had named its code, so there is nothing to report.")
        : reader.Analyze(capture);

    private static string? Ending(TraceReader reader, string? otherwise) => reader.IsCutOff ? "The target was killed or stopped, so its last moments are missing." : otherwise;

    private void Write(TraceReport report, Capture capture, string? ending = null, WaitFinding? stall = null)
    {
        _terminal.Status("");
        report = report with { Warnings = ending is null ? report.Warnings : [ending, .. report.Warnings] };
        IReadOnlyList<Section> sections = TraceDocument.Of(report, capture.Facts.ThreadNames, stall);
        _outputs.Write(
            () => (_terminal with { Width = _terminal.Width ?? PipeWidth }).Render(sections), () => ReportJson.Serialize("trace", report), () => Html.Render("normalized-sync trace", sections));
    }

    // Copied beside its place and then renamed, so that a full disk does not cost the file that was there.
    private void Keep(Capture capture)
    {
        if (_nettrace is null)
        {
            return;
        }

        string path = OutputFile.Resolve(_nettrace);
        string temporary = $"{path}.{Path.GetRandomFileName()}";
        try
        {
            using (FileStream copy = File.Create(temporary))
            {
                capture.Write(copy);
            }

            File.Move(temporary, path, overwrite: true);
        }
        catch (Exception failure) when (OutputFile.IsFileError(failure))
        {
            if (File.Exists(temporary))
            {
                File.Delete(temporary);
            }

            throw new ToolException($"Cannot write {_nettrace}: {failure.Message}");
        }
    }

    private void ShowReading(double done) => _terminal.Status(Invariant($"Reading: {done * 100:0}%"));

    /// <summary>True if Ctrl-C has been pressed.</summary>
    private bool Pause(double milliseconds) => _interrupt.WaitHandle.WaitOne((int)Math.Max(0, milliseconds));
}
