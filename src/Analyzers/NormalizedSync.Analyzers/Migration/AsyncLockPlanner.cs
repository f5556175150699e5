using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace NormalizedSync.Analyzers.Migration;

/// <summary>Recognizes a semaphore of one permit that is only ever waited for right before a <c>try</c> whose <c>finally</c> releases it.</summary>
internal sealed class AsyncLockPlanner(CodeView code)
{
    private readonly List<(BaseObjectCreationExpressionSyntax, string)> _creations = [];
    private readonly List<GuardedRegion> _regions = [];

    public AsyncLocking? Plan(SyntaxNode node)
    {
        if (node is not VariableDeclarationSyntax { Variables: [var declarator], Parent: FieldDeclarationSyntax or LocalDeclarationStatementSyntax { UsingKeyword.RawKind: 0 } } declaration
            || declaration.Parent!.ContainsDiagnostics
            || declaration.Parent.HasDirectivesInside()
            || code.Declared(declarator) is not { } variable
            || !variable.ValueType().IsEitherVersionOf(nameof(SemaphoreSlim))
            || code.Project.Compilation.LibraryType("NormalizedAsyncLock") is not { } replacement
            || (variable is IFieldSymbol field
                && (field.DeclaredAccessibility is not (Accessibility.Private or Accessibility.Internal) || Owners.WhyNotRetype(code, field, new(field.Type, replacement)) is not null)))
        {
            return null;
        }

        var uses = new List<ExpressionSyntax>();
        var obstacle = code.CheckUses(variable, name =>
        {
            uses.Add(name.Whole());
            return Reasons.Generated(name, code.CancellationToken);
        });
        return obstacle is null
            && (declarator.Initializer is null || AddCreation(declarator.Initializer.Value, variable))
            && uses.Where(use => !Add(use, variable)).ToList() is var rest
            && rest.Count == _regions.Count
            && _regions.All(region => rest.Any(use => use.Parent == region.Release.Expression))
            && _regions.Any(region => region.Wait.Identifier.ValueText == nameof(SemaphoreSlim.WaitAsync))
            && _creations.Count > 0
                ? new AsyncLocking(declaration.Type is NullableTypeSyntax nullable ? nullable.ElementType : declaration.Type, _creations, _regions)
                : null;
    }

    private static InvocationExpressionSyntax? ReleaseIn(StatementSyntax statement, ExpressionSyntax semaphore) =>
        statement is ExpressionStatementSyntax { Expression: InvocationExpressionSyntax { ArgumentList.Arguments.Count: 0, Expression: MemberAccessExpressionSyntax access } call }
        && access.Name.Identifier.ValueText == nameof(SemaphoreSlim.Release)
        && access.Expression.GetLastToken().ValueText == semaphore.GetLastToken().ValueText
            ? call
            : null;

    private bool Add(ExpressionSyntax use, ISymbol variable) => use.Parent is AssignmentExpressionSyntax assignment
        ? assignment.Left == use && assignment.IsKind(SyntaxKind.SimpleAssignmentExpression) && variable is IFieldSymbol { IsReadOnly: true } && code.IsDiscarded(assignment)
            && AddCreation(assignment.Right, variable)
        : AddRegion(use, variable);

    private bool AddCreation(ExpressionSyntax value, ISymbol variable)
    {
        if (value is not BaseObjectCreationExpressionSyntax { Initializer: null, ArgumentList.Arguments: var arguments } creation
            || !variable.ValueType().Same(code.SymbolOf(creation)?.ContainingType)
            || creation.HasDirectivesInside())
        {
            return false;
        }

        var name = arguments.FirstOrDefault(argument => code.ParameterOf(argument)?.Name == "name");
        _creations.Add((creation, name?.ToString() ?? (variable is IFieldSymbol ? SymbolDisplay.FormatLiteral(variable.ReportName(), quote: true) : "")));

        // A named constant is a setting, which another configuration or a later edit may raise.
        return arguments.All(argument => argument == name || argument.Expression is LiteralExpressionSyntax { Token.Value: 1 });
    }

    private bool AddRegion(ExpressionSyntax use, ISymbol variable)
    {
        if (use.Parent is not MemberAccessExpressionSyntax { Parent: InvocationExpressionSyntax call } access
            || code.SymbolOf(call) is not IMethodSymbol { Name: "Wait" or "WaitAsync", Parameters: [] or [{ Type.Name: nameof(CancellationToken) }] } wait
            || !variable.ValueType().Same(wait.ContainingType))
        {
            return false;
        }

        var whole = call.Parent is MemberAccessExpressionSyntax { Name.Identifier.ValueText: "ConfigureAwait", Parent: InvocationExpressionSyntax configured }
            && code.SymbolOf(configured) is IMethodSymbol { Parameters: [{ Type.SpecialType: SpecialType.System_Boolean }] }
                ? configured
                : call;
        if ((wait.ReturnsVoid ? whole.Parent : (whole.Parent as AwaitExpressionSyntax)?.Parent) is not ExpressionStatementSyntax { Parent: BlockSyntax block } entry
            || block.Statements.ElementAtOrDefault(block.Statements.IndexOf(entry) + 1) is not TryStatementSyntax { Finally: { ContainsDirectives: false } cleanup } guarded
            || guarded.GetLeadingTrivia().Any(trivia => trivia.IsDirective)
            || entry.HasDirectivesInside()
            || cleanup.Block.Statements.Select(statement => ReleaseIn(statement, use)).OfType<InvocationExpressionSyntax>().ToList() is not [var release])
        {
            return false;
        }

        // Through any other receiver, the wait and the release could reach different instances.
        bool IsOwn(ExpressionSyntax semaphore) => variable.IsStatic || semaphore is IdentifierNameSyntax or MemberAccessExpressionSyntax { Expression: ThisExpressionSyntax };
        if (!IsOwn(use) || !IsOwn(((MemberAccessExpressionSyntax)release.Expression).Expression)
            || !SymbolEqualityComparer.Default.Equals(code.SymbolOf(use), code.SymbolOf(((MemberAccessExpressionSyntax)release.Expression).Expression)))
        {
            return false;
        }

        _regions.Add(new(entry, access.Name, guarded, release));
        return true;
    }
}
