using Microsoft.Diagnostics.Runtime;

namespace NormalizedSync.Tracing.Hangs;

/// <summary>A field of the program's that leads to an object.</summary>
/// <param name="Text">As <c>Type.field</c>.</param>
/// <param name="Module">That declares it.</param>
/// <param name="Owner">The object that has it. Null if it is static.</param>
/// <param name="Worth">The user's field names a thing better than a variable or a nested helper's field does, and that better than a package's field.</param>
internal sealed record FieldName(string Text, ClrModule Module, DumpValue Owner, int Worth)
{
    /// <summary>How many objects lie between, as a collection's do.</summary>
    public int Hops { get; init; }

    /// <summary>The place in the field's array.</summary>
    public int? Index { get; init; }
}

/// <summary>Finds the program's fields that lead to what is waited for. Those inside the platform would name nothing that a reader knows.</summary>
internal sealed class FieldNames
{
    /// <summary>The search goes outwards from the waiters and the statics, and what it has not met by then keeps its address.</summary>
    private const int MostObjects = 300_000;

    private const int MostElements = 20_000;

    /// <summary>Enough for a concurrent dictionary of lists.</summary>
    private const int MostHops = 6;

    private const int Package = 1, Variable = 2, Users = 3;

    private static readonly string[] s_leadElsewhere = [RuntimeLayout.Thread, "System.Threading.Cancellation", "System.Threading.Timer", "System.Runtime."];

    private readonly ProgramCode _code;
    private readonly HashSet<ulong> _wanted;
    private readonly Dictionary<ulong, FieldName> _names = [];
    private readonly Dictionary<ulong, int> _visited = [];
    private readonly Dictionary<ClrField, (string Text, int Worth)> _fields = [];
    private readonly Dictionary<ulong, bool> _containers = [];
    private readonly Queue<(DumpValue Value, FieldName? Name)> _queue = [];
    private int _settled;

    public FieldNames(ClrRuntime runtime, ProgramCode code, HashSet<ulong> wanted, IEnumerable<DumpValue> roots)
    {
        (_code, _wanted) = (code, wanted);
        foreach (ClrModule module in wanted.Count == 0 ? [] : runtime.EnumerateModules())
        {
            IEnumerable<ClrType> types = Origin.FileName(module.Name ?? "") == "System.Console.dll" ? new[] { module.GetTypeByName("System.Console") }.OfType<ClrType>()
                : Origin.OfModule(code.PathOf(module) ?? "").IsPlatform ? [] : module.EnumerateTypesWithStaticFields();
            foreach (ClrStaticField field in types.SelectMany(type => type.StaticFields).Where(field => field.IsObjectReference && field.IsInitialized(module.AppDomain)))
            {
                DumpValue value = DumpValue.Of(field.ReadObject(module.AppDomain));
                FieldName? name = NameOf(field, default);
                Statics[name?.Text ?? ""] = value;
                Reach(value, name);
            }
        }

        foreach (DumpValue root in roots)
        {
            Reach(root, null);
        }

        for (int count = 0; count < MostObjects && _settled < wanted.Count && _queue.TryDequeue(out var next); count++)
        {
            Expand(next.Value, next.Name);
        }
    }

    public Dictionary<string, DumpValue> Statics { get; } = [];

    public FieldName? this[DumpValue value] => _names.GetValueOrDefault(value.Address);

    private static int Rank(FieldName? name) => name is null ? 0 : (2 * name.Worth) + (name.Hops == 0 ? 1 : 0);

    private FieldName? NameOf(ClrField field, DumpValue owner)
    {
        if (!_fields.TryGetValue(field, out var known))
        {
            string type = Names.Plain(field.ContainingType), variable = MethodName.Variable(field.Name ?? "");
            Origin origin = _code.OriginOf(field.ContainingType);
            _fields[field] = known = (type, variable) switch
            {
                ("System.Console", "s_out") => ("Console.Out", Users),
                ("System.Console", "s_error") => ("Console.Error", Users),
                _ when origin.IsPlatform || variable.Length == 0 => ("", 0),
                _ => (MethodName.Readable(type, variable), origin != Origin.User ? Package : type.Contains('+', StringComparison.Ordinal) || field.ContainingType.IsValueType ? Variable : Users),
            };
        }

        return known.Worth == 0 ? null : new(known.Text, field.ContainingType.Module, owner, known.Worth);
    }

    private void Reach(DumpValue value, FieldName? name)
    {
        if (value.IsStruct)
        {
            Expand(value, name);
            return;
        }

        if (_wanted.Contains(value.Address) && Rank(name) > Rank(this[value]))
        {
            _names[value.Address] = name!;
            _settled += name is { Worth: Users, Hops: 0 } ? 1 : 0;
        }

        if (value.Type is { ContainsPointers: true } && _visited.Count < 2 * MostObjects && (!_visited.TryGetValue(value.Address, out int worth) || worth < name?.Worth))
        {
            _visited[value.Address] = name?.Worth ?? 0;
            _queue.Enqueue((value, name));
        }
    }

    private void Expand(DumpValue value, FieldName? name)
    {
        // These are known by themselves, and not by the object inside that is waited for.
        FieldName? inside = value.TypeName is "System.Threading.CountdownEvent" or "System.Threading.Barrier" or "System.Threading.PeriodicTimer" ? name
            : name is { Hops: < MostHops } && IsContainer(value) ? name with { Hops = name.Hops + 1, Index = null } : null;
        if (value.Type!.IsArray && name is { Hops: 0, Index: null } && value.Type.ComponentType is { IsValueType: false })
        {
            int index = 0;
            foreach (DumpValue element in value.Elements.Take(MostElements))
            {
                Reach(element, name with { Index = index++ });
            }
        }
        else if (value.IsStruct || (!value.Type.IsArray && (!_code.OriginOf(value.Type).IsPlatform || AsyncMethods.IsBox(value.TypeName))))
        {
            foreach (ClrInstanceField field in value.Type.Fields.Where(field => !field.IsPrimitive))
            {
                FieldName? own = NameOf(field, value);
                Reach(value.Read(field), own is null || own.Worth < inside?.Worth ? inside : own);
            }
        }
        else
        {
            foreach (DumpValue referent in value.Referents.Take(MostElements))
            {
                Reach(referent, inside);
            }
        }
    }

    // What a task, a delegate or a timer leads to is not kept in the field that has that.
    private bool IsContainer(DumpValue value)
    {
        if (!_containers.TryGetValue(value.Type!.MethodTable, out bool isContainer))
        {
            _containers[value.Type.MethodTable] = isContainer = value.Type.IsArray || (_code.OriginOf(value.Type) != Origin.User && !value.Is(RuntimeLayout.Task) && !value.Is("System.Delegate")
                && !value.TypeName.Contains("+<", StringComparison.Ordinal) && !s_leadElsewhere.Any(type => value.TypeName.StartsWith(type, StringComparison.Ordinal)));
        }

        return isContainer;
    }
}
