using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace NormalizedSync.Analyzers.Migration;

/// <summary>
/// The types that the project visibly hands to a deep cloner, or to its own code that lists private fields, and the types that those
/// hold. The runtime keeps a monitor's state outside the object's fields, so a copy was never locked. Ours is in the fields.
/// </summary>
internal sealed class FieldCopies
{
    private static readonly string[] s_cloners = ["DeepClone", "DeepCloneTo", "DeepCopy"];

    private readonly Dictionary<ITypeSymbol, Location> _places = new(SymbolEqualityComparer.Default);
    private readonly HashSet<ISymbol> _wrappers = new(SymbolEqualityComparer.Default);

    public FieldCopies(CodeView code)
    {
        // Most projects have none of these few words, and need no index to show it.
        var all = code.Project.Compilation.SyntaxTrees;
        foreach (var name in s_cloners.SelectMany(word => Names(code, all, word)))
        {
            if (code.SymbolOf(name) is IMethodSymbol cloner && !code.Declares(cloner))
            {
                AddOperands(code, name);
            }
        }

        foreach (var name in Names(code, all, nameof(Type.GetFields)))
        {
            if (name.FirstAncestorOrSelf<TypeDeclarationSyntax>() is not { } part || !part.ToString().Contains("NonPublic") || code.Declared(part) is not INamedTypeSymbol reader)
            {
                continue;
            }

            switch (name.Parent is MemberAccessExpressionSyntax access ? access.Expression : null)
            {
                case TypeOfExpressionSyntax written when code.TypeOf(written.Type) is INamedTypeSymbol type:
                    Add(type, name.GetLocation());
                    continue;
                case InvocationExpressionSyntax { Expression: IdentifierNameSyntax or MemberAccessExpressionSyntax { Expression: ThisExpressionSyntax } }:
                    Add(reader, name.GetLocation());
                    continue;
            }

            // The method that lists the fields is usually a helper of the one that others call.
            var entries = reader.GetMembers().OfType<IMethodSymbol>().Where(method => method.MethodKind == MethodKind.Ordinary).Select(method => method.Name).Distinct();
            foreach (var call in entries.SelectMany(entry => Names(code, code.Project.Finder.TreesWith(entry), entry)))
            {
                if (code.SymbolOf(call) is IMethodSymbol method && reader.Same(method.ContainingType)
                    && (method.ReducedFrom ?? method.OriginalDefinition).Parameters.Any(parameter => parameter.Type is ITypeParameterSymbol or { SpecialType: SpecialType.System_Object }))
                {
                    AddOperands(code, call);
                }
            }
        }
    }

    /// <summary>Where the type, or one that it derives from, is copied.</summary>
    public Location? PlaceOf(INamedTypeSymbol type) => _places.Count == 0
        ? null
        : type.AndBases().Concat(type.AllInterfaces).Select(level => _places.TryGetValue(level.OriginalDefinition, out var place) ? place : null).FirstOrDefault(place => place is not null);

    private static IEnumerable<SimpleNameSyntax> Names(CodeView code, IEnumerable<SyntaxTree> trees, string word) =>
        trees.SelectMany(tree => WordIndex.Tokens(tree, word, code.CancellationToken)).Select(token => token.Parent).OfType<SimpleNameSyntax>();

    private void AddOperands(CodeView code, SimpleNameSyntax name)
    {
        if (name.Call() is not { } call || code.SymbolOf(name) is not IMethodSymbol method)
        {
            return;
        }

        var operands = call.ArgumentList.Arguments.Select(argument => argument.Expression).ToList();
        if (method.ReducedFrom is not null && call.Expression is MemberAccessExpressionSyntax access)
        {
            operands.Add(access.Expression);
        }

        foreach (var type in operands.Select(code.TypeOf).Concat(method.TypeArguments))
        {
            Add(type, name.GetLocation());
        }

        // A method that passes on a parameter of any type is a cloner itself.
        foreach (var parameter in operands.Select(code.SymbolOf).OfType<IParameterSymbol>())
        {
            if (parameter is { Type: ITypeParameterSymbol or { SpecialType: SpecialType.System_Object }, ContainingSymbol: var wrapper } && _wrappers.Add(wrapper))
            {
                foreach (var outer in Names(code, code.Project.Finder.TreesWith(wrapper.Name), wrapper.Name))
                {
                    if (code.SymbolOf(outer) is IMethodSymbol called && wrapper.Same(called.ReducedFrom ?? called))
                    {
                        AddOperands(code, outer);
                    }
                }
            }
        }
    }

    private void Add(ITypeSymbol? root, Location place)
    {
        var pending = new Stack<ITypeSymbol?>([root]);
        while (pending.Count > 0)
        {
            var next = pending.Pop();
            if (next is IArrayTypeSymbol array)
            {
                pending.Push(array.ElementType);
            }
            else if (next is INamedTypeSymbol type)
            {
                IEnumerable<ITypeSymbol?> held = type.TypeArguments;
                if (!type.DeclaringSyntaxReferences.IsEmpty && !_places.ContainsKey(type.OriginalDefinition))
                {
                    _places.Add(type.OriginalDefinition, place);
                    held = held.Concat(type.GetMembers().OfType<IFieldSymbol>().Where(field => !field.IsStatic).Select(field => field.Type)).Append(type.BaseType);
                }

                foreach (var part in held)
                {
                    pending.Push(part);
                }
            }
        }
    }
}
