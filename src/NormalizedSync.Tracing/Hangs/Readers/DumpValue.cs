using Microsoft.Diagnostics.Runtime;

namespace NormalizedSync.Tracing.Hangs;

/// <summary>A type lacks a private field that the analysis reads, so it is of a version that this tool does not know.</summary>
internal sealed class UnknownLayoutException(string type) : Exception(type);

/// <summary>An object of the target's, or a struct inside one. The default is null, and so is every field of that.</summary>
internal readonly record struct DumpValue(ulong Address, ClrType? Type, bool IsStruct = false)
{
    /// <summary>ClrMD would read all of an array into one buffer.</summary>
    private const int LargeArray = 1 << 20;

    public bool IsNull => Type is null;

    public string TypeName => Type is null ? "" : Names.Plain(Type);

    public string? Text => Type is { IsString: true } ? Type.Heap.GetObject(Address, Type).AsString(maxLength: 200) : null;

    /// <summary>The objects and structs in its fields, without nulls.</summary>
    public IEnumerable<(string Name, DumpValue Value)> Members
    {
        get
        {
            foreach (ClrInstanceField member in Type?.Fields ?? [])
            {
                if (!member.IsPrimitive && Read(member) is { IsNull: false } value)
                {
                    yield return (member.Name ?? "", value);
                }
            }
        }
    }

    /// <summary>The elements of an array of objects or structs.</summary>
    public IEnumerable<DumpValue> Elements
    {
        get
        {
            if (Type is not { IsArray: true, ComponentType: var element } type)
            {
                yield break;
            }

            ClrArray array = type.Heap.GetObject(Address, type).AsArray();
            for (int index = 0; index < array.Length; index++)
            {
                ulong address = type.GetArrayElementAddress(Address, index);
                yield return element is { IsValueType: true } ? new(address, element, IsStruct: true) : Of(type.Heap.GetObject(Memory.ReadPointer(address)));
            }
        }
    }

    /// <summary>The addresses that an object refers to.</summary>
    public IEnumerable<ulong> References => Type is not { ContainsPointers: true } ? []
        : Type.Heap.GetObject(Address, Type) is var self && Type.IsArray && self.Size > LargeArray ? WordsInHeap(Address, self.Size)
        : self.EnumerateReferenceAddresses();

    public IEnumerable<DumpValue> Referents => Type?.Heap is { } heap ? References.Select(address => Of(heap.GetObject(address))).Where(value => !value.IsNull) : [];

    public IDataReader Memory => Type!.Heap.Runtime.DataTarget.DataReader;

    public DumpValue this[string name] => IsNull ? default : Read(Field(name));

    public static DumpValue Of(ClrObject value) => value is { IsValid: true, IsFree: false } ? new(value.Address, value.Type) : default;

    public bool Has(string name) => Type?.GetFieldByName(name) is not null;

    public bool Is(string typeName) => As(typeName) is not null;

    /// <summary>Its type or the base type with this name, which has no type arguments.</summary>
    public ClrType? As(string typeName)
    {
        ClrType? type = Type;
        while (type is not null && Names.Plain(type) != typeName)
        {
            type = type.BaseType;
        }

        return type;
    }

    /// <summary>An integer of any size, an enum or a bool.</summary>
    public long Number(string name) => IsNull ? 0 : Field(name) switch
    {
        { Size: 1 } member => member.Read<byte>(Address, IsStruct),
        { Size: 2 } member => member.Read<short>(Address, IsStruct),
        { Size: 4 } member => member.Read<int>(Address, IsStruct),
        { Size: 8 } member => member.Read<long>(Address, IsStruct),
        _ => throw new UnknownLayoutException(TypeName),
    };

    /// <summary>This object and those linked to it. A list that was being changed may loop.</summary>
    public IEnumerable<DumpValue> Chain(string next)
    {
        var seen = new HashSet<ulong>();
        for (DumpValue link = this; !link.IsNull && seen.Add(link.Address); link = link[next])
        {
            yield return link;
        }
    }

    public DumpValue Read(ClrInstanceField field) =>
        field.IsObjectReference ? Of(field.ReadObject(Address, IsStruct))
        : field.IsValueType && field.Type is not null && field.Type != Type ? new(field.GetAddress(Address, IsStruct), field.Type, IsStruct: true)
        : default;

    private IEnumerable<ulong> WordsInHeap(ulong start, ulong size)
    {
        for (ulong at = start; at + (ulong)IntPtr.Size < start + size; at += (ulong)IntPtr.Size)
        {
            if (Memory.ReadPointer(at) is not 0 and ulong word && Type!.Heap.GetSegmentByAddress(word) is not null)
            {
                yield return word;
            }
        }
    }

    private ClrInstanceField Field(string name) => Type!.GetFieldByName(name) ?? throw new UnknownLayoutException(TypeName);
}
