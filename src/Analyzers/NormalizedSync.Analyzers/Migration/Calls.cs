using System.Text.RegularExpressions;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace NormalizedSync.Analyzers.Migration;

/// <summary>Finds what goes into and comes out of a method whose signature is to change.</summary>
internal static class Calls
{
    /// <summary>Whether the method is private or a nested type's, is called only by name, and has no overload that a call could move to.</summary>
    public static bool AreAllVisible(CodeView code, IMethodSymbol method)
    {
        if (method.MethodKind == MethodKind.LocalFunction)
        {
            return true;
        }

        var owner = method.ContainingType;
        return method is { MethodKind: MethodKind.Ordinary or MethodKind.Constructor, IsExtensionMethod: false, IsExtern: false, IsPartialDefinition: false, PartialDefinitionPart: null }
            && method is { IsAbstract: false, IsVirtual: false, IsOverride: false }
            && (method.DeclaredAccessibility == Accessibility.Private || owner.ContainingType is not null)
            && code.Exposure(method) is null
            && code.DeclarationOf(method) is not (null or RecordDeclarationSyntax)

            // A collection initializer, an await and a range call these without naming them.
            && method.Name is not ("Add" or "GetResult" or "Slice")
            && Owners.WhyReachable(method) is null
            && !IsInherited(code, method)
            && !IsCited(code, method)
            && owner.AllInterfaces.All(contract => contract.GetMembers(method.Name).IsEmpty)
            && (method.MethodKind == MethodKind.Constructor || owner.BaseType?.AndBases().All(type => type.GetMembers(method.Name).IsEmpty) != false)
            && !owner.GetMembers(method.Name).OfType<IMethodSymbol>().Any(other => !other.Same(method) && Fewest(other) <= Most(method) && Fewest(method) <= Most(other));
    }

    public static IEnumerable<ExpressionSyntax?> ReturnedValues(SyntaxNode function) =>
        function.DescendantNodes(node => node == function || node is not (AnonymousFunctionExpressionSyntax or LocalFunctionStatementSyntax))
            .Select(node => (node as ReturnStatementSyntax)?.Expression ?? (node as ArrowExpressionClauseSyntax)?.Expression);

    /// <summary>Checks the argument that each call gives for a parameter.</summary>
    public static Obstacle? CheckArguments(CodeView code, IParameterSymbol parameter, Func<ExpressionSyntax, Obstacle?> check)
    {
        var method = (IMethodSymbol)parameter.ContainingSymbol;
        var calls = new List<ArgumentListSyntax>();
        var obstacle = method.MethodKind == MethodKind.Constructor ? FindCreations(code, method, calls) : code.CheckUses(method, name =>
        {
            if (name.Call() is not { } call)
            {
                return new("becomes a delegate", name.GetLocation(), "its callers are out of sight");
            }

            calls.Add(call.ArgumentList);
            return null;
        });
        obstacle ??= calls.Count == 0 ? new("is not called by any code in sight", method.Locations[0], "reflection may call it") : null;
        return obstacle?.After($"is a parameter of {Reasons.NameOf(method)}, which") ?? Obstacle.First(
            calls.SelectMany(call => call.Arguments.Where((argument, index) => argument.NameColon is { } label ? label.Name.Identifier.ValueText == parameter.Name : index == parameter.Ordinal)),
            argument => check(argument.Expression));
    }

    // A derived class may implement an interface with a public method that it inherits.
    private static bool IsInherited(CodeView code, IMethodSymbol method) =>
        method is { MethodKind: MethodKind.Ordinary, DeclaredAccessibility: Accessibility.Public, ContainingType: { IsSealed: false, IsStatic: false } owner }
        && code.CheckUses(owner, name => name.Whole().Parent is BaseTypeSyntax or UsingDirectiveSyntax ? new("has a derived class") : null) is not null;

    // A cref that spells out the old signature would become a warning.
    private static bool IsCited(CodeView code, IMethodSymbol method) => code.PartsOf(method.ContainingType).Any(part => Regex.IsMatch(
        part.SyntaxTree.ToString(), $@"cref=""[^""(]*\b{(method.MethodKind == MethodKind.Constructor ? method.ContainingType.Name : method.Name)}\b[^""(]*\("));

    private static int Fewest(IMethodSymbol method) => method.Parameters.Count(parameter => !parameter.IsOptional && !parameter.IsParams);

    private static int Most(IMethodSymbol method) => method.Parameters is [.., { IsParams: true }] ? int.MaxValue : method.Parameters.Length;

    // "new(...)", "base(...)" and "this(...)" call a constructor without naming its type, so a search for the name would miss them.
    private static Obstacle? FindCreations(CodeView code, IMethodSymbol constructor, List<ArgumentListSyntax> calls)
    {
        var type = constructor.ContainingType;
        var scope = CodeView.PrivateScope(constructor) is { } container
            ? code.PartsOf(container).ToList()
            : [.. code.Project.Compilation.SyntaxTrees.Select(tree => tree.GetRoot(code.CancellationToken))];
        var obstacle = Obstacle.First(
            scope.SelectMany(Syntax.InactiveCode).Where(trivia => Regex.IsMatch(trivia.ToString(), $@"\b(new|base|this)\s*\(\s*[^\s)]|\b{type.Name}\b")),
            trivia => Reasons.Inactive("may be called in", trivia.GetLocation()));
        if (obstacle is null && code.Exposure(type) is null)
        {
            obstacle = code.CheckUses(type, name => name.Whole().Parent is TypeOfExpressionSyntax or UsingDirectiveSyntax
                || (name.Whole().Parent is TypeArgumentListSyntax { Parent: GenericNameSyntax generic } && generic.Call() is not null)
                    ? new("may be called through an alias or by reflection", name.GetLocation())
                    : null);
        }

        var names = code.Project.WithAliases([type.Name]).ToList();
        calls.AddRange(
            from list in scope.SelectMany(node => node.DescendantNodes()).OfType<ArgumentListSyntax>()
            where list.Arguments.Count >= Fewest(constructor) && list.Arguments.Count <= Most(constructor)
            where list.Parent is ImplicitObjectCreationExpressionSyntax or ConstructorInitializerSyntax or PrimaryConstructorBaseTypeSyntax
                || (list.Parent is ObjectCreationExpressionSyntax creation && creation.Type.DescendantTokens().Any(token => names.Contains(token.ValueText)))
            where constructor.Same(code.SymbolOf(list.Parent!))
            select list);
        return obstacle;
    }
}
