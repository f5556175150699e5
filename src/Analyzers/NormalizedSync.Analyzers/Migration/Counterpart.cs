using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

namespace NormalizedSync.Analyzers.Migration;

/// <summary>A runtime type and the Normalized type that replaces it.</summary>
internal sealed record Counterpart(ITypeSymbol Old, INamedTypeSymbol New)
{
    public bool IsLock => New.Name == "NormalizedLock";

    public bool IsPlainObject => Old.SpecialType == SpecialType.System_Object;

    public bool IsSpinner => Old.Name == nameof(SpinWait);

    public static Counterpart? Of(ITypeSymbol? type, Compilation compilation)
    {
        var name = type?.Name switch
        {
            "Object" when type.SpecialType == SpecialType.System_Object => "NormalizedLock",
            // Mono has an unrelated System.Threading.Lock.
            "Lock" when type.IsIn(Symbols.Threading) && !type.GetMembers("EnterScope").IsEmpty => "NormalizedLock",
            "SpinWait" or "SpinLock" or "SemaphoreSlim" or "ManualResetEventSlim" or "ReaderWriterLockSlim"
                when type.IsIn(Symbols.Threading) && !type.ContainingAssembly.Same(compilation.Assembly) => "Normalized" + type.Name,
            _ => null,
        };
        return name is not null && compilation.LibraryType(name) is { } replacement ? new Counterpart(type!, replacement) : null;
    }

    /// <summary>The counterpart of a variable's type, or of its elements.</summary>
    public static Counterpart? OfVariable(ISymbol? variable, Compilation compilation) => variable.ValueType() switch
    {
        IArrayTypeSymbol array => array is { Rank: 1, ElementType.IsReferenceType: true } ? Of(array.ElementType, compilation) : null,
        var type => Of(type, compilation),
    };

    /// <summary>The arguments to add to a call of the old constructor so that it gives a name, or null if no new constructor can.</summary>
    public IReadOnlyList<(string Parameter, string Value)>? Naming(IMethodSymbol constructor, string name)
    {
        bool HasTwin(int added) => New.InstanceConstructors.Any(twin =>
            twin is { DeclaredAccessibility: Accessibility.Public, Parameters: [.., { Name: "name" }] }
            && twin.Parameters.Length == constructor.Parameters.Length + added
            && constructor.Parameters.All(parameter => parameter.Type.Same(twin.Parameters[parameter.Ordinal].Type)));

        var last = ("name", SymbolDisplay.FormatLiteral(name, quote: true));
        return (Old.Name, constructor.Parameters.Length) switch
        {
            _ when HasTwin(1) => [last],
            (nameof(SemaphoreSlim), 1) when HasTwin(2) => [("maxCount", "int.MaxValue"), last],
            (nameof(ManualResetEventSlim), 0) when HasTwin(2) => [("initialState", "false"), last],
            _ => null,
        };
    }

    /// <summary>Whether the member is the old type's own, not an extension or an inherited one, and the new type has it too.</summary>
    public bool Keeps(ISymbol? member) =>
        member is { Name: not (nameof(ToString) or nameof(Equals) or nameof(GetHashCode)) }
        && Old.Same(member.ContainingType)
        && New.GetMembers(member.Name).Any(twin => twin.DeclaredAccessibility == Accessibility.Public && twin.Kind == member.Kind
            && (member is not IMethodSymbol method || method.HasParametersOf((IMethodSymbol)twin)));
}
