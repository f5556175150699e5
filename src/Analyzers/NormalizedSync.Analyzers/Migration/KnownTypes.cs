using Microsoft.CodeAnalysis;

namespace NormalizedSync.Analyzers.Migration;

/// <summary>What is known about the runtime's collections and the methods that read them.</summary>
internal static class KnownTypes
{
    private const string Generic = "System.Collections.Generic";

    /// <summary>Whether instances never lock themselves, and give themselves away only through what their members return.</summary>
    public static bool NeverLocksItself(ITypeSymbol? type) => type is IArrayTypeSymbol || (type is { DeclaringSyntaxReferences.IsEmpty: true } && type.Name switch
    {
        "List" or "Dictionary" or "HashSet" or "LinkedList" or "SortedDictionary" or "SortedSet" or "PriorityQueue" or "OrderedDictionary" => type.IsIn(Generic),
        "Queue" or "Stack" or "SortedList" => type.IsIn(Generic) || type.IsIn("System.Collections"),
        "ArrayList" or "Hashtable" => type.IsIn("System.Collections"),
        "ConcurrentQueue" or "ConcurrentStack" or "ConcurrentDictionary" => type.IsIn("System.Collections.Concurrent"),
        "Random" => type.IsIn("System"),
        "StringBuilder" => type.IsIn("System.Text"),
        "Stopwatch" => type.IsIn("System.Diagnostics"),
        _ => false,
    });

    /// <summary>Whether a member hands out or takes the collection's monitor, or ties the collection to an argument, as it does a linked list's node.</summary>
    public static bool Leaks(ISymbol member) =>
        member.Name is "SyncRoot" or "GetObjectData" or "OnDeserialization"
        || (member.OriginalDefinition is IMethodSymbol method && method.Parameters.Any(parameter =>
            parameter.RefKind == RefKind.None ? parameter.Type.Name == "LinkedListNode" && method.Name != "Remove" : !IsDetached(parameter.Type)));

    /// <summary>Whether a member's result may lead back to the collection, as a view, an enumerator, a node or a query does.</summary>
    public static bool ReturnsView(ISymbol member)
    {
        var definition = (member as IMethodSymbol)?.ReducedFrom ?? member.OriginalDefinition;

        // A List's range is a copy, but an ArrayList's is a view. Only a ConcurrentDictionary's keys are a snapshot.
        var isCopy = member.Name is "ToList" or "ToDictionary" or "ToHashSet" or "ToLookup" or "FindAll" or "ConvertAll" or "GetType"
            || (member.Name == "GetRange" && member.ContainingType.IsIn(Generic))
            || (member.Name is "Keys" or "Values" && member.ContainingType.Is("System.Collections.Concurrent", "ConcurrentDictionary"));
        return !isCopy && !IsDetached(definition.ValueType());
    }

    /// <summary>Whether the member of a linked list takes or returns a node.</summary>
    public static bool HandlesNode(ISymbol member) => member.ContainingType.Is(Generic, "LinkedList")
        && member.Name is "First" or "Last" or "Find" or "FindLast" or "AddFirst" or "AddLast" or "AddBefore" or "AddAfter";

    /// <summary>Whether it is one of the runtime's extension methods that keep a collection only in what they return.</summary>
    public static bool IsQuery(ISymbol? member) => member is IMethodSymbol { DeclaringSyntaxReferences.IsEmpty: true }
        && (member.ContainingType.Is("System.Linq", nameof(Enumerable)) || member.ContainingType.Is(Generic, "CollectionExtensions"));

    /// <summary>Whether the method only reads or fills the sequence that it gets for this parameter, apart from what it returns.</summary>
    public static bool OnlyReads(IParameterSymbol parameter)
    {
        var method = parameter.ContainingSymbol;
        var owner = method.ContainingType;
        var isSequence = parameter.Type is IArrayTypeSymbol || parameter.Type.Name is "IEnumerable" or "IDictionary" or nameof(Array);
        return isSequence && (IsQuery(method)
            || (owner.IsIn(Generic) && NeverLocksItself(owner))
            || owner.SpecialType == SpecialType.System_String
            || (owner.SpecialType == SpecialType.System_Array && method.Name is nameof(Array.Copy) or nameof(Array.Clear)));
    }

    // Of a member's declared types, a type parameter or object stands for an element.
    private static bool IsDetached(ITypeSymbol? type) =>
        type is ITypeParameterSymbol or IArrayTypeSymbol or { TypeKind: TypeKind.Enum }
            or { SpecialType: SpecialType.System_Object or (>= SpecialType.System_Void and <= SpecialType.System_String) }
            or { Name: "KeyValuePair" or nameof(TimeSpan) or nameof(Nullable) };
}
