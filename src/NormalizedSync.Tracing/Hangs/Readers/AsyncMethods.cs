using Microsoft.Diagnostics.Runtime;

namespace NormalizedSync.Tracing.Hangs;

/// <summary>An async method that is suspended. The box is also its task. Methods without state machines share a box with their callers, so it has several frames.</summary>
internal sealed record SuspendedMethod(DumpValue Box, IReadOnlyList<DumpFrame> Frames, DumpValue Awaited);

/// <summary>Who awaits whom, among the suspended async methods.</summary>
internal sealed class AsyncMethods
{
    public const string State = "<>1__state";
    public const string Awaiter = "<>u__";

    /// <summary>Bounds a walk through iterators or tasks that only stand for each other.</summary>
    private const int MostLinks = 16;

    private readonly ProgramCode _code;
    private readonly List<SuspendedMethod> _all = [];

    // By its box, and for an async iterator also by its state machine, which is what its consumer awaits.
    private readonly Dictionary<ulong, SuspendedMethod> _byAwaitable = [];
    private readonly Dictionary<(ulong Type, long State), Frame> _frames = [];

    // Task.Run, WhenAll and WhenAny keep no reference to the tasks that they wait for, so they are found from the other side.
    private readonly ILookup<ulong, DumpValue> _parts;

    public AsyncMethods(HeapSurvey heap, ProgramCode code)
    {
        _code = code;
        List<(ulong Whole, DumpValue Part)> parts = [];
        heap.Tasks.ForEach(task => heap.Try(() =>
        {
            if (Read(task) is { } method)
            {
                _all.Add(method);
                _byAwaitable[task.Address] = method;
                _byAwaitable[task.Has("StateMachine") && task["StateMachine"] is { IsStruct: false } machine ? machine.Address : task.Address] = method;
            }

            DumpValue next = task.Is(RuntimeLayout.Task) ? task["m_continuationObject"] : default;
            parts.AddRange((next.TypeName == "System.Collections.Generic.List" ? next["_items"].Elements : [next]).Where(IsMadeOfTasks).Select(whole => (whole.Address, task)));
        }));
        _parts = parts.ToLookup(part => part.Whole, part => part.Part);
    }

    public IReadOnlyList<SuspendedMethod> All => _all;

    /// <summary>Whether a method without a state machine could not be named.</summary>
    public bool HasUnnamed { get; private set; }

    public static bool IsBox(string type) => Names.IsFramework(type) && type.EndsWith("StateMachineBox", StringComparison.Ordinal);

    /// <summary>Whether a task of this type ends with all of some others.</summary>
    public static bool IsWhole(string type) => type is "System.Threading.Tasks.UnwrapPromise" or RuntimeLayout.Task + "+WhenAllPromise";

    public static bool IsAny(DumpValue task) => task.TypeName is RuntimeLayout.Task + "+TwoTaskWhenAnyPromise" or "System.Threading.Tasks.TaskFactory+CompleteOnInvokePromise";

    public SuspendedMethod? MethodOf(DumpValue awaited) => _byAwaitable.GetValueOrDefault(awaited.Address);

    /// <summary>The unfinished tasks of a WhenAll or a WhenAny.</summary>
    public IEnumerable<DumpValue> PartsOf(DumpValue task) => _parts[task.Address];

    /// <summary>The task, and then those that it only stands for.</summary>
    public List<DumpValue> Links(DumpValue task)
    {
        List<DumpValue> links = [task];
        while (links.Count < MostLinks && Next(links[^1]) is { IsNull: false } next)
        {
            links.Add(next);
        }

        return links;

        DumpValue Next(DumpValue link) => !link.Is(RuntimeLayout.Task) || RuntimeLayout.IsComplete(link) ? default
            : link.TypeName == RuntimeLayout.Cancellable ? link["_task"]
            : link.Has("m_antecedent") && link["m_antecedent"] is { IsNull: false } antecedent && !RuntimeLayout.IsComplete(antecedent) ? antecedent
            : link.TypeName.EndsWith("+ValueTaskSourceAsTask", StringComparison.Ordinal) ? link["_source"]
            : !IsAny(link) && _parts[link.Address].Take(2).ToList() is [var only] ? only
            : default;
    }

    /// <summary>The frame, and the async iterators that it is in the middle of. Those hold what they took, although they await nothing.</summary>
    public IEnumerable<DumpFrame> WithIterators(DumpFrame frame, int depth = 0) => depth == MostLinks ? [] : frame.Locals
        .Where(local => !local.IsStruct && local.Has("<>v__promiseOfValueOrEnd") && local.Number(State) < -3).Distinct()
        .SelectMany(iterator => WithIterators(FrameOf(iterator), depth + 1)).Prepend(frame);

    private static bool IsMadeOfTasks(DumpValue task) => IsWhole(task.TypeName) || IsAny(task);

    private static DumpValue FirstObject(IEnumerable<(string Name, DumpValue Value)> members) =>
        members.Select(member => member.Value.IsStruct ? FirstObject(member.Value.Members) : member.Value).FirstOrDefault(value => !value.IsNull);

    private SuspendedMethod? Read(DumpValue box)
    {
        if (box.TypeName.EndsWith("+RuntimeAsyncTask", StringComparison.Ordinal))
        {
            return ReadContinuations(box);
        }

        // A method clears each awaiter as it resumes, so only the current one refers to anything.
        DumpValue machine = IsBox(box.TypeName) ? box["StateMachine"] : default;
        return machine.Has(State) && machine.Number(State) >= 0
            ? new(box, [FrameOf(machine)], FirstObject(machine.Members.Where(member => member.Name.StartsWith(Awaiter, StringComparison.Ordinal))))
            : null;
    }

    private DumpFrame FrameOf(DumpValue machine)
    {
        long state = machine.Number(State);
        if (!_frames.TryGetValue((machine.Type!.MethodTable, state), out Frame? frame))
        {
            frame = machine.Type.Methods.FirstOrDefault(method => method.Name == "MoveNext") is { } body ? _code.FrameOf(body) : new(new(machine.TypeName, "MoveNext"), _code.OriginOf(machine.Type));
            _frames[(machine.Type.MethodTable, state)] = frame = frame.Code?.OffsetOfAwait((int)state) is { } offset ? frame with { From = offset, To = offset + 1 } : frame;
        }

        // The variables that live across an await include the hidden one of a using statement.
        List<(string Name, DumpValue Value)> members = frame.IsUser ? [.. machine.Members] : [];
        return new(
            frame,
            [machine, .. members.Where(member => member.Name == "<>4__this" || member.Name.StartsWith("<>8__", StringComparison.Ordinal)).Select(member => member.Value)],
            [.. members.Where(member => member.Name.Contains(">5__", StringComparison.Ordinal) || member.Name.StartsWith("<>7__wrap", StringComparison.Ordinal) || member.Name.StartsWith("<>s__", StringComparison.Ordinal))
                .Select(member => member.Value)]);
    }

    // From .NET 11 a task may have a list of continuations, innermost first. One of the runtime's own at its head names what is awaited.
    private SuspendedMethod? ReadContinuations(DumpValue task)
    {
        DumpValue head = task.Members.Select(member => member.Value).FirstOrDefault(value => value.Is(RuntimeLayout.Continuation));
        if (head.IsNull)
        {
            return null;
        }

        string? source = head.Has("Task") ? "Task" : head.Has("Source") ? "Source" : null;
        List<DumpFrame> frames = [];
        foreach (DumpValue link in head.Chain("Next").Skip(source is null ? 0 : 1))
        {
            // ResumeInfo points to two addresses: a stub that resumes the method, and the place of its await.
            ulong address = link.Memory.ReadPointer((ulong)link.Number("ResumeInfo") + (ulong)IntPtr.Size);
            ClrMethod? method = link.Type!.Heap.Runtime.GetMethodByInstructionPointer(address);
            HasUnnamed |= method is null && address != 0;
            DumpValue[] saved = [.. link.Referents.Where(value => !value.Is(RuntimeLayout.Continuation))];
            frames.Add(new(method is null ? new(new("", "?"), Origin.Platform) : _code.FrameAt(method, address + 1), saved, saved));
        }

        return new(task, frames, source is not null ? head[source] : frames[0].Roots.FirstOrDefault(value => value.Is(RuntimeLayout.Task)));
    }
}
