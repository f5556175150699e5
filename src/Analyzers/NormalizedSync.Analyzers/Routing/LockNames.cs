using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace NormalizedSync.Analyzers.Routing;

/// <summary>
/// Finds the C# files in which an expression can hold a lock, so that the generator need not bind the others. Such a file spells the name
/// of the lock's type, or of a type, a member or an alias whose declaration leads to it.
/// </summary>
internal static class LockNames
{
    /// <summary>The compiler calls these by itself, as it does constructors, indexers and operators.</summary>
    private static readonly HashSet<string> s_unspelled =
        ["Invoke", "GetEnumerator", "GetAsyncEnumerator", "Current", "Deconstruct", "GetAwaiter", "GetResult", "Add", "Select", "SelectMany", "Where"];

    public static IEnumerable<SyntaxTree> FilesOf(Compilation compilation, CancellationToken token)
    {
        var types = UsersOfLibrary(compilation).SelectMany(assembly => assembly.GlobalNamespace.AllTypes()).ToList();
        var holders = new HashSet<ITypeSymbol>(SymbolEqualityComparer.Default);
        var names = new HashSet<string> { RoutingSymbols.LockName, "dynamic" };
        bool Leads(ITypeSymbol type) => TypeLoss.Mentions(type, part => RoutingSymbols.IsLock(part) || holders.Contains(part));

        for (var known = -1; known != holders.Count;)
        {
            known = holders.Count;
            foreach (var type in types)
            {
                token.ThrowIfCancellationRequested();
                var members = type.GetMembers().Where(member => SignatureOf(member).Any(Leads)).ToList();
                names.UnionWith(members.Select(member => member.Name));
                if (members.Exists(IsUnspelled) || type.Interfaces.Append(type.BaseType).OfType<ITypeSymbol>().Any(Leads))
                {
                    holders.Add(type);
                    names.Add(type.Name);
                }
            }
        }

        bool Spells(SyntaxNode node) => node.DescendantTokens().Any(word => names.Contains(word.ValueText));
        var roots = compilation.SyntaxTrees.Select(tree => (CompilationUnitSyntax)tree.GetRoot(token)).ToList();
        names.UnionWith([.. roots.SelectMany(root => root.Usings).Where(Spells).Select(directive => directive.Alias?.Name.Identifier.ValueText).OfType<string>()]);
        return roots.Where(Spells).Select(root => root.SyntaxTree);
    }

    private static List<IAssemblySymbol> UsersOfLibrary(Compilation compilation)
    {
        var found = new HashSet<string> { Symbols.Library };
        var users = new List<IAssemblySymbol> { compilation.Assembly };
        for (var known = 0; known != users.Count;)
        {
            known = users.Count;
            users.AddRange(compilation.SourceModule.ReferencedAssemblySymbols.Where(assembly =>
                assembly.Modules.SelectMany(module => module.ReferencedAssemblies).Any(used => found.Contains(used.Name)) && found.Add(assembly.Name)));
        }

        return users;
    }

    private static IEnumerable<ITypeSymbol> SignatureOf(ISymbol member) => member switch
    {
        IMethodSymbol { AssociatedSymbol: null } method => method.Parameters.Select(parameter => parameter.Type).Append(method.ReturnType),
        IPropertySymbol property => property.Parameters.Select(parameter => parameter.Type).Append(property.Type),
        IFieldSymbol field => [field.Type],
        IEventSymbol raised => [raised.Type],
        _ => [],
    };

    private static bool IsUnspelled(ISymbol member) =>
        member is IPropertySymbol { IsIndexer: true } or IMethodSymbol { MethodKind: not MethodKind.Ordinary } || s_unspelled.Contains(member.Name);
}
