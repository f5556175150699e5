using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Operations;

namespace NormalizedSync.Analyzers.Migration;

/// <summary>Checks that a class's own code never gives <c>this</c> away.</summary>
internal static class SelfUses
{
    /// <summary>Adds to <paramref name="locks"/> each <c>this</c> that is locked or given to <c>Monitor</c>.</summary>
    public static Obstacle? Check(CodeView code, ITypeSymbol? type, List<ExpressionSyntax> locks)
    {
        if (type?.OriginalDefinition is not INamedTypeSymbol definition || code.DeclarationOf(definition) is not ClassDeclarationSyntax declaration)
        {
            return new("is not known never to lock itself");
        }

        var place = declaration.Identifier.GetLocation();
        if (definition.BaseType is not { SpecialType: SpecialType.System_Object })
        {
            return new($"derives from {definition.BaseType?.Name}", place, "inherited code may lock it");
        }

        if (declaration.IsPartial())
        {
            return new("is partial", place, "a part that this build leaves out may lock it");
        }

        return Obstacle.First(declaration.InactiveCode().Where(trivia => trivia.SpanStart > declaration.SpanStart), trivia => Reasons.Inactive("has", trivia.GetLocation()))
            ?? Owners.Synchronized(code, definition)
            ?? Obstacle.First(definition.AllInterfaces, contract => contract.GetMembers().Any(member => member is IMethodSymbol { IsStatic: false, IsAbstract: false })
                ? new($"inherits code from {contract.Name}", place, "inherited code may lock it")
                : null)
            ?? Obstacle.First(definition.GetMembers().OfType<IMethodSymbol>().SelectMany(method => method.Parameters), parameter =>
                parameter.GetAttributes().Any(attribute => attribute.AttributeClass?.Name == "InterpolatedStringHandlerArgumentAttribute")
                    ? new("may be passed to an interpolated string handler", parameter.Locations[0], Reasons.OthersMayLock)
                    : null)
            ?? Obstacle.First(Bodies(code, declaration).SelectMany(body => body.Descendants()), operation => Check(code, operation, declaration, locks));
    }

    /// <summary>Whether the node is a stretch of code that a member runs.</summary>
    public static bool IsBody(SyntaxNode node) =>
        node is BlockSyntax or ArrowExpressionClauseSyntax or EqualsValueClauseSyntax or ConstructorInitializerSyntax or PrimaryConstructorBaseTypeSyntax;

    private static IEnumerable<IOperation> Bodies(CodeView code, ClassDeclarationSyntax declaration) =>
        declaration.DescendantNodes(node => node == declaration || !(node is BaseTypeDeclarationSyntax || IsBody(node))).Where(IsBody).Select(code.OperationOf).OfType<IOperation>();

    private static Obstacle? Check(CodeView code, IOperation operation, ClassDeclarationSyntax declaration, List<ExpressionSyntax> locks)
    {
        // A parameter of the primary constructor is a field of the instance.
        var isThis = operation is IInstanceReferenceOperation { ReferenceKind: InstanceReferenceKind.ContainingTypeInstance };
        if (!isThis && !(operation is IParameterReferenceOperation { Parameter.ContainingSymbol: var owner } && code.DeclarationOf(owner) == declaration))
        {
            return null;
        }

        if (operation.Ancestors().Any(Operations.IsFunction) || (isThis && operation.Parent is IMethodReferenceOperation))
        {
            return new("can become the target of a delegate", operation.Syntax.GetLocation(), Reasons.OthersMayLock);
        }

        if (!isThis || operation.Parent is IMemberReferenceOperation { Member.ContainingType.TypeKind: TypeKind.Class } or IInvocationOperation { TargetMethod.ContainingType.TypeKind: TypeKind.Class })
        {
            return null;
        }

        if (operation.Syntax is not ThisExpressionSyntax self)
        {
            return new($"is used in {Reasons.Quote(operation.Syntax)}", operation.Syntax.GetLocation(), Reasons.OthersMayLock);
        }

        if (self.Whole().Parent is LockStatementSyntax || code.IsGivenToMonitor(self.Whole()))
        {
            locks.Add(self);
            return null;
        }

        return Reasons.Escape(code, self.Whole(), Reasons.OthersMayLock);
    }
}
