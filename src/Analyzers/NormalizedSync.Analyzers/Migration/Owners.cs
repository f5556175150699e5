using System.Reflection;
using System.Text.RegularExpressions;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace NormalizedSync.Analyzers.Migration;

/// <summary>Says when a type's fields are part of what it does: when it is serialized, cloned or laid out by hand.</summary>
internal static class Owners
{
    private const string HasSynchronized = "has a Synchronized method";

    private static readonly string[] s_optOuts = ["NonSerializedAttribute", "IgnoreDataMemberAttribute", "JsonIgnoreAttribute", "XmlIgnoreAttribute"];

    private static readonly string[] s_harmless =
    [
        "ThreadStaticAttribute", "DebuggerBrowsableAttribute", "SuppressMessageAttribute", "ObsoleteAttribute", "AllowNullAttribute", "MaybeNullAttribute", "NotNullAttribute",
        "MethodImplAttribute", "ConditionalAttribute", "DebuggerStepThroughAttribute",
    ];

    /// <summary>An attribute may tell a serializer or an injector to fill the member.</summary>
    public static Obstacle? WhyReachable(ISymbol member) =>
        AttributesOf(member).FirstOrDefault(name => !s_optOuts.Contains(name) && !s_harmless.Contains(name)) is { } attribute
            ? new($"has the attribute {attribute}", member.Locations[0], "a serializer or an injector may reach it")
            : null;

    public static Obstacle? WhyNotRetype(CodeView code, ISymbol member, Counterpart counterpart)
    {
        if (WhyReachable(member) is var reachable && (reachable is not null || member.IsStatic))
        {
            return reachable;
        }

        var owner = member.ContainingType;
        var obstacle = Copied(code, owner);
        if (!AttributesOf(member).Any(s_optOuts.Contains))
        {
            obstacle ??= Marked(code, owner, @"Fields\b|\bAllowPrivate\b", "is serialized by its fields");
        }

        // A bare object can be serialized with its owner, and a NormalizedLock cannot.
        if (counterpart.IsPlainObject && !AttributesOf(member).Contains("NonSerializedAttribute"))
        {
            obstacle ??= Marked(code, owner, @"\bSerializable(Attribute)?\b", "is [Serializable]");
        }

        // A struct field is part of its owner's layout, and decides whether pointers to the owner are allowed.
        if (counterpart.Old.IsValueType)
        {
            obstacle ??= LaidOut(code, owner) ?? (owner.IsUnmanagedType && !counterpart.New.IsUnmanagedType ? new("would stop being an unmanaged type") : null);
        }

        return obstacle?.After($"belongs to {owner.Name}, which");
    }

    public static Obstacle? WhyNoNewField(CodeView code, INamedTypeSymbol owner)
    {
        var obstacle = owner is { TypeKind: TypeKind.Class, IsRecord: false }
            ? Obstacle.First(owner.AndBases(), type =>
                    Marked(code, type, "Serializ|Contract|Json|MessagePack|MemoryPack|XmlRoot|XmlType", "is marked for a serializer")
                    ?? Says(code, type, @"\bOnDeserializ(ed|ing)\b|\bGetUninitializedObject\b", "is deserialized")
                    ?? Says(code, type, @"\bMemberwiseClone\b", "is cloned"))
                ?? Obstacle.First(owner.AllInterfaces, contract => contract.Name is "ISerializable" or nameof(ICloneable) ? new($"implements {contract.Name}", owner.Locations[0]) : null)
                ?? Synchronized(code, owner) ?? LaidOut(code, owner) ?? Copied(code, owner) ?? Partial(code, owner)
            : new(owner.IsRecord ? "is a record" : "is not a class", owner.Locations[0]);
        return obstacle?.After($"needs a new field in {owner.Name}, which");
    }

    /// <summary>A missed <c>lock</c> on a retyped variable is routed like the others. One on an object that has a new lock beside it excludes nobody.</summary>
    public static Obstacle? Partial(CodeView code, INamedTypeSymbol type) =>
        code.DeclarationOf(type).IsPartial() ? new("is partial", type.Locations[0], "a part that this build leaves out may lock the old object") : null;

    public static Obstacle? Synchronized(CodeView code, INamedTypeSymbol type) =>
        Says(code, type, @"\bMethodImpl(Attribute)?\s*\([^\]]*\b(Synchronized|32|0x0*20)\b", HasSynchronized)
        ?? Obstacle.First(type.GetMembers().OfType<IMethodSymbol>(), method =>
            method.MethodImplementationFlags.HasFlag(MethodImplAttributes.Synchronized) ? new(HasSynchronized, method.Locations[0]) : null);

    private static IEnumerable<string> AttributesOf(ISymbol member) =>
        (member is IPropertySymbol ? member.ContainingType.GetMembers().Where(field => member.Same((field as IFieldSymbol)?.AssociatedSymbol)) : [])
            .Append(member).SelectMany(symbol => symbol.GetAttributes()).Select(attribute => attribute.AttributeClass?.Name ?? "");

    private static Obstacle? LaidOut(CodeView code, INamedTypeSymbol type) => Marked(code, type, @"\bStructLayout", "has a StructLayout");

    private static Obstacle? Copied(CodeView code, INamedTypeSymbol type) =>
        code.Project.Copies(code.CancellationToken).PlaceOf(type) is { } place ? new("is copied or read field by field", place, "a copy could start out locked") : null;

    // This and Says read the text, because what another target compiles counts too.
    private static Obstacle? Marked(CodeView code, INamedTypeSymbol type, string pattern, string fact) => Obstacle.First(
        code.PartsOf(type).OfType<TypeDeclarationSyntax>().Where(part => part.AttributeLists.Count > 0 || part.ContainsDirectives),
        part => part.AttributeLists.Select(list => list.ToString())
            .Concat(part.InactiveCode().Where(trivia => trivia.SpanStart < part.Identifier.SpanStart).Select(trivia => trivia.ToString()))
            .Any(text => Regex.IsMatch(Regex.Replace(text, "\".*?\"", ""), pattern)) ? new(fact, part.Identifier.GetLocation()) : null);

    private static Obstacle? Says(CodeView code, INamedTypeSymbol type, string pattern, string fact) => Obstacle.First(
        from part in code.PartsOf(type)
        from Match match in Regex.Matches(part.SyntaxTree.GetText(code.CancellationToken).ToString(part.Span), pattern)
        let position = part.SpanStart + match.Index
        where part.FindTrivia(position).Kind() is SyntaxKind.None or SyntaxKind.DisabledTextTrivia
        select Location.Create(part.SyntaxTree, new(position, match.Length)),
        place => new(fact, place));
}
