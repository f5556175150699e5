using System.Diagnostics;

namespace NormalizedSync.Scenarios;

/// <summary>
/// One child process for each processor, which computes without a break. A child ends when its standard input does,
/// and the OS closes that pipe however this process ends.
/// </summary>
public sealed class BusyProcesses : IDisposable
{
    private const string Command = "keep-a-processor-busy";

    private readonly List<Process> _children = [];

    private BusyProcesses()
    {
    }

    /// <summary>Does the child's part if <paramref name="args"/> ask for it.</summary>
    public static bool TryServe(string[] args)
    {
        if (args is not [Command])
        {
            return false;
        }

        // After Ctrl-C the parent finishes the case in hand, which needs the same load as the others.
        Console.CancelKeyPress += (_, key) => key.Cancel = true;
        new Thread(() => Clock.BurnUntil(double.MaxValue)) { IsBackground = true }.Start();
        Console.WriteLine("busy");
        Console.OpenStandardInput().CopyTo(Stream.Null);
        return true;
    }

    internal static T Beside<T>(Func<T> measure)
    {
        using var busy = new BusyProcesses();
        for (int i = 0; i < Environment.ProcessorCount; i++)
        {
            busy._children.Add(ChildProcess.Start(Command));
        }

        if (busy._children.Find(child => child.StandardOutput.ReadLine() is null) is { } failed)
        {
            throw ChildProcess.Failure($"A busy process did not start. {failed.StandardError.ReadToEnd().Trim()}");
        }

        T result = measure();
        return busy._children.Exists(child => child.HasExited) ? throw ChildProcess.Failure("A busy process ended during the measurement. Run it again.") : result;
    }

    public void Dispose()
    {
        _children.ForEach(child => child.StandardInput.Close());
        foreach (Process child in _children)
        {
            child.WaitForExit();
            child.Dispose();
        }
    }
}
