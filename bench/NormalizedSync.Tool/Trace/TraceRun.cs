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

    private readonly Terminal _terminal;
    private readonly Outputs _outputs;
    private readonly bool _sample;
    private readonly string? _nettrace;
    private readonly CancellationToken _interrupt;

    public TraceRun(Terminal terminal, Outputs outputs, bool sample, string? nettrace, CancellationToken interrupt)
    {
        (_terminal, _outputs, _sample, _nettrace, _interrupt) = (terminal, outputs, sample, nettrace, interrupt);
        if (nettrace is not null)
        {
            _ = OutputFile.Prepare(nettrace);
        }
    }

    private int Outcome => _interrupt.IsCancellationRequested ? ExitCode.Interrupted : ExitCode.Fine;

    public int Attach(TargetProcess target, double seconds)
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
            using var trace = new TraceFile(file, earlyRundown: null, done =>
            {
                _interrupt.ThrowIfCancellationRequested();
                ShowReading(done);
            });
            if (!trace.HasRundown)
            {
                throw new ToolException(trace.IsTrace
                    ? $"{path} is cut off or damaged: its end, which names the code, is missing. Record again, and stop before the target is killed."
                    : $"{path} is not a .nettrace file, or is cut off at its start.");
            }

            Write(trace.Analyze(Path.GetFileName(path)), new Dictionary<int, string>());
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
        using Recording recording = Recording.Start(target, _sample);
        _terminal.Tell(Invariant($"Recording {target} {(seconds is null ? "until it ends" : Invariant($"for {seconds} s"))}. Ctrl-C stops and reports."));
        var clock = Stopwatch.StartNew();
        double limit = seconds ?? double.PositiveInfinity;
        do
        {
            recording.NoteThreadNames();
            if (launch is null)
            {
                // A command has the screen to itself.
                _terminal.Status(Invariant($"{clock.Elapsed.TotalSeconds:0} of {seconds} s, {recording.Bytes / 1e6:0.0} MB"));
            }
            else if (launch.NextProgram() is { } other)
            {
                _terminal.Tell($"The command also runs {other}, which is not traced. For that one: normalized-sync trace -p {other.Pid}");
            }
        }
        while (!Pause(Math.Min(ProgressMs, (limit - clock.Elapsed.TotalSeconds) * 1000)) && !recording.HasEnded && clock.Elapsed.TotalSeconds < limit);

        bool hasExited = recording.HasEnded;
        _terminal.Status("Waiting for the names of the target's code");
        recording.Stop();
        _terminal.Status("");
        _terminal.Tell(Invariant($"Reading {recording.Bytes / 1e6:0.0} MB of events."));
        try
        {
            using var trace = new TraceFile(recording.Events, recording.EarlyRundown, ShowReading);
            if (!trace.HasRundown && !trace.HasEarlyRundown)
            {
                throw new ToolException($"{target} ended or stopped before it had named its code, so there is nothing to report.");
            }

            TraceReport report = trace.Analyze(target.Name, target.Runtime.ToString());
            string? ending = !trace.HasRundown ? "The target was killed or stopped, so its last moments are missing." + (_nettrace is null ? "" : $" {_nettrace} is cut off too, and cannot be read again.")
                : hasExited && launch is null ? $"The target exited after {Units.Time(report.DurationMs * 1e6)}."
                : null;
            Write(report with { Warnings = ending is null ? report.Warnings : [ending, .. report.Warnings] }, recording.ThreadNames);
        }
        finally
        {
            _terminal.Status("");
            Keep(recording.Events);
        }
    }

    private void Write(TraceReport report, IReadOnlyDictionary<int, string> threadNames)
    {
        _terminal.Status("");
        IReadOnlyList<Section> sections = TraceDocument.Of(report, threadNames);
        _outputs.Write(() => _terminal.Render(sections), () => ReportJson.Serialize("trace", report), () => Html.Render("normalized-sync trace", sections));
    }

    // Copied beside its place and then renamed, so that a full disk does not cost the file that was there.
    private void Keep(FileStream events)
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
                events.Position = 0;
                events.CopyTo(copy);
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
