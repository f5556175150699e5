using Microsoft.Diagnostics.Runtime;
using NormalizedSync.Tracing.Hangs;

namespace NormalizedSync.Tracing.Traces;

/// <summary>Where an object has the state of an async method, and the objects that the method's awaiters refer to.</summary>
internal sealed record MachineLayout(string Name, int State, int[] Awaiters);

/// <summary>What a walk of the heap needs of a type. An offset counts from the start of the object, and is 0 if there is no such field.</summary>
internal sealed record TypeLayout(int BaseSize, int ElementSize)
{
    /// <summary>Of a box that has its state machine inside it.</summary>
    public MachineLayout? Machine { get; init; }

    /// <summary>Of a box whose state machine is an object, as in a debug build and for an iterator.</summary>
    public int MachineObject { get; init; }

    /// <summary>Whether it is a task that ends by itself.</summary>
    public bool IsWork { get; init; }

    /// <summary>Of a task's delegate.</summary>
    public int Action { get; init; }

    public bool IsBox => Machine is not null || MachineObject != 0;
}

/// <summary>
/// The target's types by their method tables. The debugging library takes too long to describe the thousands that a service has,
/// so sizes and base types are read from the start of the table, and it is asked only about tasks.
/// </summary>
internal sealed class HeapTypes(ClrRuntime runtime, IDataReader memory)
{
    private const int BaseSizeOffset = 4;
    private const int ParentOffset = 16;
    private const int MostAncestors = 64;

    private readonly ulong _object = runtime.Heap.ObjectType.MethodTable;
    private readonly ulong _task = runtime.BaseClassLibrary.GetTypeByName(RuntimeLayout.Task)?.MethodTable ?? 0;
    private readonly Dictionary<ulong, TypeLayout> _types = [];
    private readonly Dictionary<ulong, bool> _awaitableRoots = [];
    private readonly Dictionary<ulong, MachineLayout?> _machines = [];

    /// <summary>The table of the gaps between objects.</summary>
    public ulong Free { get; } = runtime.Heap.FreeType.MethodTable;

    /// <summary>Whether this runtime's tables begin as those of .NET 8 to 11 do.</summary>
    public bool AreKnown => Of(runtime.Heap.StringType.MethodTable)?.ElementSize == sizeof(char) && Of(_object)?.BaseSize == runtime.Heap.ObjectType.StaticSize;

    /// <summary>Null for a word that is no method table.</summary>
    public TypeLayout? Of(ulong table) => _types.TryGetValue(table, out TypeLayout? known) ? known : Read(table) is { } read ? _types[table] = read : null;

    /// <summary>Of a state machine that is an object of its own.</summary>
    public MachineLayout? MachineOf(ulong table) => _machines.TryGetValue(table, out MachineLayout? known) ? known
        : Of(table) is null ? null
        : _machines[table] = Machine(runtime.GetTypeByMethodTable(table), IntPtr.Size);

    // Every awaiter of the platform's that refers to anything begins with what it awaits. Another may have it in any field.
    private static MachineLayout? Machine(ClrType? type, int start)
    {
        if (type?.GetFieldByName(AsyncMethods.State) is not { } state)
        {
            return null;
        }

        List<int> awaiters = [];
        foreach (ClrInstanceField field in type.Fields)
        {
            if (field.Name?.StartsWith(AsyncMethods.Awaiter, StringComparison.Ordinal) == true && (field.IsObjectReference || field.Type?.Fields.IsEmpty != true))
            {
                awaiters.Add(start + field.Offset);
                awaiters.AddRange(field is { IsValueType: true, Type: { } awaiter } ? awaiter.Fields.Where(part => part is { IsObjectReference: true, Offset: > 0 }).Select(part => start + field.Offset + part.Offset) : []);
            }
        }

        return new(Names.Plain(type), start + state.Offset, [.. awaiters]);
    }

    private TypeLayout? Read(ulong table)
    {
        ulong root = table;
        for (int depth = 0; table != Free && table != _object && memory.ReadPointer(root + ParentOffset) is var parent && parent != _object; root = parent)
        {
            if (parent == 0 || ++depth == MostAncestors)
            {
                return null;
            }
        }

        // With the top bit set, the low half of the flags is the size of an element.
        int flags = memory.Read<int>(table);
        var layout = new TypeLayout(memory.Read<int>(table + BaseSizeOffset), flags < 0 ? (ushort)flags : 0);
        if (layout.ElementSize > 0 || (root == table && table != _task) || !IsAwaitable(root) || runtime.GetTypeByMethodTable(table) is not { } type)
        {
            return layout;
        }

        ClrInstanceField? machine = AsyncMethods.IsBox(Names.Plain(type)) ? type.GetFieldByName("StateMachine") : null;
        return layout with
        {
            Machine = machine is { IsValueType: true } ? Machine(machine.Type, IntPtr.Size + machine.Offset) : null,
            MachineObject = machine is { IsObjectReference: true } ? IntPtr.Size + machine.Offset : 0,
            IsWork = machine is not null || Names.Plain(type).StartsWith(RuntimeLayout.Task + "+DelayPromise", StringComparison.Ordinal) || AsyncMethods.IsWhole(Names.Plain(type)),
            Action = IntPtr.Size + type.GetFieldByName("m_action")?.Offset ?? 0,
        };
    }

    private bool IsAwaitable(ulong root) => _awaitableRoots.TryGetValue(root, out bool known) ? known
        : _awaitableRoots[root] = runtime.GetTypeByMethodTable(root) is { } type && (type.Name == RuntimeLayout.Task || type.Name?.EndsWith("+StateMachineBox", StringComparison.Ordinal) == true);
}
