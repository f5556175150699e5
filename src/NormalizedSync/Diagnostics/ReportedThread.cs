namespace NormalizedSync;

/// <summary>A thread, as a <see cref="ContentionReport"/> found it.</summary>
public sealed class ReportedThread
{
    private readonly CallStack? _stack;

    internal ReportedThread(nint id, ThreadRecord? record, CallStack? stack = null, WaitSubject? awaited = null, long waited = 0)
    {
        ManagedThreadId = record?.Thread.ManagedThreadId ?? ThreadRecord.ManagedThreadIdOf(id);
        OSThreadId = record?.OSId ?? 0;
        Name = record?.Thread.Name;
        _stack = stack;
        Awaited = awaited;
        WaitTime = Nanoseconds.ToTimeSpan(waited);
    }

    /// <summary>The thread's <see cref="Thread.ManagedThreadId"/>. Once a thread has ended, another may get its id.</summary>
    public int ManagedThreadId { get; }

    /// <summary>The id that debuggers and profilers show. 0 where native calls are off, and once the thread has ended and been collected.</summary>
    public long OSThreadId { get; }

    /// <summary>The thread's name. Null if it has none, or has ended and been collected.</summary>
    public string? Name { get; }

    /// <summary>The <see cref="ContentionReport.Name"/> of what the thread waits for. Null if it is in no wait of this library.</summary>
    public string? WaitingFor => Awaited?.Label;

    /// <summary>How long the thread has been in that wait, or zero.</summary>
    public TimeSpan WaitTime { get; }

    /// <summary>Where the thread waits, or where it released, one frame to a line. Null unless a watch with stacks has asked it.</summary>
    public string? StackTrace => field ??= _stack?.ToString();

    internal WaitSubject? Awaited { get; }

    /// <summary>The owner of the lock that this one waits for. Chains share their links, so all of them together take linear memory.</summary>
    internal ReportedThread? Next { get; set; }

    /// <summary>Returns the name and the id, as in <c>"importer" (thread 12)</c>.</summary>
    public override string ToString() => Wording.Thread(Name, ManagedThreadId);
}
