using System.Runtime.InteropServices;

namespace NormalizedSync.Tracing.Traces;

/// <summary>
/// The events of the task library. An await of anything but a task raises none of its own: it shows as a step
/// of an async method that ends while the method does not.
/// </summary>
internal static class TaskEvents
{
    public const string Provider = "System.Threading.Tasks.TplEventSource";

    /// <summary>Tasks, asynchronous operations, and their steps.</summary>
    public const long Keywords = 0x2 | 0x8 | 0x20;

    private const int Blocking = 1;
    private const int Execution = 2;

    /// <summary>Null for an event that says nothing of waits.</summary>
    public static (MomentKind Kind, int Task, int Method)? Read(int eventId, ReadOnlySpan<byte> payload) => (eventId, MemoryMarshal.Cast<byte, int>(payload).ToArray()) switch
    {
        (10, [_, _, int task, Blocking, ..]) => (MomentKind.BlockBegins, task, 0),
        (10, [_, _, int task, _, int method, ..]) => (MomentKind.AwaitBegins, task, method),
        (11, [_, _, int task, ..]) => (MomentKind.AwaitEnds, task, 0),
        (14, [int task, ..]) when KindOfOperation(MemoryMarshal.Cast<byte, char>(payload[sizeof(int)..])) is { } kind => (kind, task, 0),
        (15, [int task, ..]) => (MomentKind.TaskEnds, task, 0),
        (17, [int task, Execution]) => (MomentKind.StepBegins, task, 0),
        (18, [Execution]) => (MomentKind.StepEnds, 0, 0),
        _ => null,
    };

    // A continuation, or the first of several tasks, only stands for what it follows.
    private static MomentKind? KindOfOperation(ReadOnlySpan<char> name) =>
        name.StartsWith("Async: ") ? MomentKind.MethodBegins : name.StartsWith("Task.ContinueWith") || name.StartsWith("Task.WhenAny") ? null : MomentKind.WorkBegins;
}
