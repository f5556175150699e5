using Microsoft.Diagnostics.Runtime;

namespace NormalizedSync.Tracing.Hangs;

/// <summary>An async method that is suspended at its await number <paramref name="State"/>. The box is also the method's task.</summary>
internal sealed record SuspendedMethod(DumpValue Box, DumpValue Machine, int State, DumpValue Awaited)
{
    public ClrMethod? MoveNext => Machine.Type!.Methods.FirstOrDefault(method => method.Name == "MoveNext");
}

/// <summary>Who awaits whom, among the suspended async methods and the tasks that threads are running.</summary>
internal sealed class AsyncMethods
{
    /// <summary>Bounds what recursion can add to a stack, and a walk round methods that await each other.</summary>
    private const int MostLinks = 256;

    private readonly Dictionary<ulong, SuspendedMethod> _suspended = [];
    private readonly Dictionary<ulong, SuspendedMethod> _callers = [];
    private readonly Dictionary<ulong, Party> _running = [];

    // Tasks that only stand for another: of Task.Run, WhenAll, and a semaphore's wait with a token or a timeout.
    private readonly Dictionary<ulong, DumpValue> _proxies = [];

    public AsyncMethods(IEnumerable<DumpValue> boxes, IEnumerable<DumpThread> threads)
    {
        foreach (DumpValue box in boxes)
        {
            DumpValue machine = box["StateMachine"];
            if (!machine.Has("<>1__state") || machine.Number("<>1__state") is not (>= 0 and long state) || (box.Is(RuntimeLayout.Task) && RuntimeLayout.IsComplete(box)))
            {
                continue;
            }

            // A method clears each awaiter as it resumes, so only the current one refers to anything.
            DumpValue awaited = FirstObject(machine.Members.Where(member => member.Name.StartsWith("<>u__", StringComparison.Ordinal)));
            if (machine.TypeName.StartsWith(RuntimeLayout.Semaphore + "+", StringComparison.Ordinal))
            {
                _proxies[box.Address] = awaited;
            }
            else
            {
                _suspended[box.Address] = new(box, machine, (int)state, awaited);
                NoteProxyOf(box);
            }
        }

        foreach (DumpThread thread in threads)
        {
            IEnumerable<DumpFrame> runners = thread.Frames.Where(frame => frame is { Type: RuntimeLayout.Task, Name: "ExecuteWithThreadLocal" } || (frame.Name == "MoveNext" && IsBox(frame.Type)));
            foreach (DumpValue task in runners.SelectMany(frame => frame.Roots).Where(root => root.Is(RuntimeLayout.Task) && !RuntimeLayout.IsComplete(root)))
            {
                _running[task.Address] = thread.Party;
                NoteProxyOf(task);
            }
        }

        foreach (SuspendedMethod method in All)
        {
            _callers.TryAdd(Behind(method.Awaited).Address, method);
        }
    }

    public IEnumerable<SuspendedMethod> All => _suspended.Values;

    public static bool IsBox(string type) => Names.IsFramework(type) && type.EndsWith("StateMachineBox", StringComparison.Ordinal);

    /// <summary>The task that this one stands for, or itself.</summary>
    public DumpValue Behind(DumpValue task)
    {
        for (int links = 0; links < MostLinks; links++)
        {
            DumpValue next = task.TypeName == "System.Threading.Tasks.Task+CancellationPromise" ? task["_task"] : _proxies.GetValueOrDefault(task.Address);
            if (next.IsNull)
            {
                break;
            }

            task = next;
        }

        return task;
    }

    /// <summary>The method that must go on first if this task is to finish. Null if the task is no suspended method's.</summary>
    public SuspendedMethod? Innermost(DumpValue task) => Follow(MethodOf(task), method => MethodOf(method.Awaited)).LastOrDefault();

    public IEnumerable<SuspendedMethod> WithCallers(SuspendedMethod method) => Follow(method, callee => _callers.GetValueOrDefault(callee.Box.Address));

    public Party? ThreadRunning(DumpValue task) => _running.GetValueOrDefault(task.Address);

    private static IEnumerable<SuspendedMethod> Follow(SuspendedMethod? method, Func<SuspendedMethod, SuspendedMethod?> next)
    {
        for (int links = 0; method is not null && links < MostLinks; links++, method = next(method))
        {
            yield return method;
        }
    }

    private static DumpValue FirstObject(IEnumerable<(string Name, DumpValue Value)> members) =>
        members.Select(member => member.Value.IsStruct ? FirstObject(member.Value.Members) : member.Value).FirstOrDefault(value => !value.IsNull);

    private SuspendedMethod? MethodOf(DumpValue task) => _suspended.GetValueOrDefault(Behind(task).Address);

    // These two kinds keep no reference to the tasks that they wait for, so they are found from the other side.
    private void NoteProxyOf(DumpValue task)
    {
        if (task.Is(RuntimeLayout.Task) && task["m_continuationObject"] is { TypeName: "System.Threading.Tasks.UnwrapPromise" or "System.Threading.Tasks.Task+WhenAllPromise" } proxy)
        {
            _proxies.TryAdd(proxy.Address, task);
        }
    }
}
