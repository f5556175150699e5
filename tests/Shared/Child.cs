using System.Collections.Concurrent;
using System.Diagnostics;
using System.Globalization;

namespace NormalizedSync.Testing;

/// <summary>A running program that a test has started. Disposing ends it.</summary>
internal sealed partial class Child : IDisposable
{
    private readonly Process _process;
    private readonly ConcurrentQueue<string> _output = new();
    private readonly ConcurrentQueue<string> _errors = new();
    private readonly Thread[] _readers;

#if NET
    public Child(IEnumerable<string> command, params (string Name, string Value)[] environment)
        : this(new ProcessStartInfo(command.First(), command.Skip(1)), [], environment)
    {
    }
#endif

    /// <param name="start">The program and its arguments.</param>
    /// <param name="notInherited">The prefixes of variables that the program must not inherit.</param>
    /// <param name="environment">The variables to set.</param>
    public Child(ProcessStartInfo start, string[] notInherited, params (string Name, string Value)[] environment)
    {
        start.UseShellExecute = false;
        start.RedirectStandardInput = start.RedirectStandardOutput = start.RedirectStandardError = true;
        foreach (string name in start.Environment.Keys.Where(name => notInherited.Any(prefix => name.StartsWith(prefix, StringComparison.OrdinalIgnoreCase))).ToList())
        {
            start.Environment.Remove(name);
        }

        foreach ((string name, string value) in environment)
        {
            start.Environment[name] = value;
        }

        _process = Process.Start(start)!;
        _readers = [Read(_process.StandardOutput, _output), Read(_process.StandardError, _errors)];
    }

    /// <summary>The executable of the SDK that runs the tests.</summary>
    public static string Dotnet => Environment.GetEnvironmentVariable("DOTNET_HOST_PATH") ?? "dotnet";

    public string Pid => _process.Id.ToString(CultureInfo.InvariantCulture);

    public bool HasExited => _process.HasExited;

    public string Output => string.Join("\n", _output);

    public string Errors => string.Join("\n", _errors);

    public TextWriter Input => _process.StandardInput;

    /// <summary>Waits for the end, and for all of the output.</summary>
    public int ExitCode(int milliseconds = 4 * Patience.Milliseconds) => _process.WaitForExit(milliseconds) && _readers.All(reader => reader.Join(milliseconds))
        ? _process.ExitCode
        : throw new TimeoutException($"{_process.StartInfo.FileName} is still running. It printed:\n{Output}\n{Errors}");

    public void Dispose()
    {
        if (!HasExited)
        {
#if NET
            _process.Kill(entireProcessTree: true);
#else
            _process.Kill();
#endif
        }

        _process.WaitForExit(Patience.Milliseconds);
        _process.Dispose();
    }

    // On a thread of its own, because other tests keep the pool's threads blocked.
    private static Thread Read(StreamReader stream, ConcurrentQueue<string> lines)
    {
        var reader = new Thread(() =>
        {
            using (stream)
            {
                while (stream.ReadLine() is { } line)
                {
                    lines.Enqueue(line);
                }
            }
        })
        { IsBackground = true };
        reader.Start();
        return reader;
    }
}
