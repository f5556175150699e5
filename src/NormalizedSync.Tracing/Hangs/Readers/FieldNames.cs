using Microsoft.Diagnostics.Runtime;

namespace NormalizedSync.Tracing.Hangs;

/// <summary>Finds the program's fields that refer to what is waited for. Those inside the framework would name nothing that a reader knows.</summary>
/// <param name="wanted">The addresses of what threads wait for.</param>
/// <param name="hasQueuedTasks">Tasks lead to no semaphore, so each one that a field refers to is asked.</param>
internal sealed class FieldNames(HashSet<ulong> wanted, Func<DumpValue, bool> hasQueuedTasks)
{
    private readonly Dictionary<ulong, (string Name, bool IsCaptured)> _names = [];
    private readonly HashSet<ulong> _arrays = [];
    private readonly List<(string Type, string Field, DumpValue Value)> _statics = [];

    /// <summary>The static fields that refer to something wanted.</summary>
    public IReadOnlyList<(string Type, string Field, DumpValue Value)> Statics => _statics;

    public string? this[DumpValue value] => _names.GetValueOrDefault(value.Address).Name;

    /// <summary>The fields that <see cref="Read"/> should be given for each object of this type.</summary>
    public static ClrInstanceField[] FieldsOf(ClrType type) =>
        Names.IsFramework(Names.Plain(type)) || LibraryLayout.Declares(Names.Plain(type)) ? [] : [.. type.Fields.Where(IsNamedReference)];

    public void ReadStatics(ClrRuntime runtime, CancellationToken token)
    {
        foreach (ClrModule module in runtime.EnumerateModules().Where(module => !Names.IsFramework(Path.GetFileName(module.Name ?? ""))))
        {
            token.ThrowIfCancellationRequested();
            foreach (ClrStaticField field in module.EnumerateTypesWithStaticFields().SelectMany(type => type.StaticFields).Where(IsNamedReference))
            {
                DumpValue value = field.IsInitialized(module.AppDomain) ? DumpValue.Of(field.ReadObject(module.AppDomain)) : default;
                if (Offer(field, value))
                {
                    _statics.Add((Names.Plain(field.ContainingType), MethodName.Variable(field.Name!), value));
                }
            }
        }
    }

    public void Read(DumpValue owner, ClrInstanceField[] fields)
    {
        foreach (ClrInstanceField field in fields)
        {
            // Most references are only compared: finding an object's type costs a read elsewhere in the dump.
            ulong address = owner.Memory.ReadPointer(field.GetAddress(owner.Address));
            if (address != 0 && (wanted.Contains(address) || IsDeclaredPrimitive(field.Type) || IsArrayOfLocks(field.Type)))
            {
                Offer(field, owner.Read(field));
            }
        }
    }

    private static bool IsNamedReference(ClrField field) => field.IsObjectReference && MethodName.Variable(field.Name ?? "").Length > 0;

    private static bool IsDeclaredPrimitive(ClrType? type) => type?.Name is { } name && (name is RuntimeLayout.Semaphore or RuntimeLayout.Lock || LibraryLayout.Primitives.ContainsKey(name));

    private static bool IsArrayOfLocks(ClrType? type) => type is { IsArray: true, ComponentType: var element } && (element?.Name == "System.Object" || IsDeclaredPrimitive(element));

    private bool Offer(ClrField field, DumpValue value, string index = "")
    {
        if (index.Length == 0 && IsArrayOfLocks(value.Type) && _arrays.Add(value.Address))
        {
            int position = 0;
            foreach (DumpValue element in value.Elements)
            {
                Offer(field, element, $"[{position++}]");
            }
        }

        if (value.IsNull || !(wanted.Contains(value.Address) || hasQueuedTasks(value)))
        {
            return false;
        }

        // A variable that a lambda has captured names it only if no real field does.
        string type = Names.Plain(field.ContainingType);
        bool isCaptured = type.Contains("+<", StringComparison.Ordinal);
        if (!_names.TryGetValue(value.Address, out var known) || (known.IsCaptured && !isCaptured))
        {
            _names[value.Address] = (MethodName.Readable(type, MethodName.Variable(field.Name!)) + index, isCaptured);
        }

        return true;
    }
}
