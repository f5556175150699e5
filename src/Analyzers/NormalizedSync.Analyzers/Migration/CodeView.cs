using System.Text.RegularExpressions;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Operations;

namespace NormalizedSync.Analyzers.Migration;

/// <summary>The project as one plan sees it: what names mean, and where a symbol is used.</summary>
internal sealed class CodeView(ProjectFacts project, CancellationToken cancellationToken)
{
    public ProjectFacts Project => project;

    public CancellationToken CancellationToken => cancellationToken;

    /// <summary>The type whose text holds all the code that can see a symbol, if the symbol or a type around it is private.</summary>
    public static INamedTypeSymbol? PrivateScope(ISymbol symbol) =>
        symbol.ContainingType is not { } container ? null : symbol.DeclaredAccessibility == Accessibility.Private ? container : PrivateScope(container);

    public SemanticModel ModelOf(SyntaxNode node) => project.ModelOf(node.SyntaxTree);

    public ISymbol? SymbolOf(SyntaxNode node) => ModelOf(node).GetSymbolInfo(node, cancellationToken).Symbol;

    public ISymbol? Declared(SyntaxNode node) => ModelOf(node).GetDeclaredSymbol(node, cancellationToken);

    public ITypeSymbol? TypeOf(ExpressionSyntax expression) => ModelOf(expression).GetTypeInfo(expression, cancellationToken).Type;

    public IOperation? OperationOf(SyntaxNode node) => ModelOf(node).GetOperation(node, cancellationToken);

    public IParameterSymbol? ParameterOf(ArgumentSyntax argument) =>
        argument.RefKindKeyword.IsKind(SyntaxKind.None) ? (OperationOf(argument) as IArgumentOperation)?.Parameter?.OriginalDefinition : null;

    public IEnumerable<SyntaxNode> PartsOf(ISymbol symbol) => symbol.DeclaringSyntaxReferences.Select(reference => reference.GetSyntax(cancellationToken));

    /// <summary>Whether this project declares a symbol. In a workspace, the symbols of a referenced project have source too.</summary>
    public bool Declares(ISymbol symbol) => project.Compilation.Assembly.Same(symbol.ContainingAssembly);

    public SyntaxNode? DeclarationOf(ISymbol symbol) => Declares(symbol) ? PartsOf(symbol).FirstOrDefault() : null;

    /// <summary>The variable that a value is assigned to, initializes, or is the argument for.</summary>
    public ISymbol? ReceiverOf(ExpressionSyntax value) => value.Parent switch
    {
        EqualsValueClauseSyntax { Parent: { } declaration } => Declared(declaration),
        AssignmentExpressionSyntax assignment when assignment.Right == value => SymbolOf(assignment.Left),
        ArgumentSyntax argument => ParameterOf(argument),
        _ => null,
    };

    /// <summary>The method, property or lambda that returns a value.</summary>
    public ISymbol? ReturnerOf(ExpressionSyntax value)
    {
        var function = value.Parent is ReturnStatementSyntax or ArrowExpressionClauseSyntax or LambdaExpressionSyntax
            ? ModelOf(value).GetEnclosingSymbol(value.SpanStart, cancellationToken) as IMethodSymbol
            : null;
        return function?.AssociatedSymbol ?? function;
    }

    /// <summary>Whether nothing receives the value of an expression.</summary>
    public bool IsDiscarded(ExpressionSyntax value) => value.Parent switch
    {
        ExpressionStatementSyntax or ForStatementSyntax => true,
        AssignmentExpressionSyntax { Left: IdentifierNameSyntax { Identifier.ValueText: "_" } target } discard => discard.Right == value && SymbolOf(target) is IDiscardSymbol && IsDiscarded(discard),
        LambdaExpressionSyntax lambda => SymbolOf(lambda) is IMethodSymbol { ReturnsVoid: true } && !ModelOf(lambda).GetTypeInfo(lambda, cancellationToken).ConvertedType.Is("System.Linq.Expressions", "Expression"),
        InitializerExpressionSyntax initializer => initializer.Kind() is SyntaxKind.ObjectInitializerExpression or SyntaxKind.WithInitializerExpression,
        ArrowExpressionClauseSyntax { Parent: { } owner } => Declared(owner) is IMethodSymbol { ReturnsVoid: true },
        _ => false,
    };

    public bool IsGivenToMonitor(ExpressionSyntax value) =>
        value.Parent is ArgumentSyntax { RefKindKeyword.RawKind: 0, Parent.Parent: InvocationExpressionSyntax call }
        && SymbolOf(call) is IMethodSymbol { IsStatic: true } target
        && target.ContainingType.IsEitherVersionOf("Monitor");

    /// <summary>Whether a value is only named by <c>nameof</c>, and not for reflection.</summary>
    public bool IsOnlyNamed(ExpressionSyntax value) =>
        value.Parent is ArgumentSyntax { Parent.Parent: InvocationExpressionSyntax { Expression: IdentifierNameSyntax { Identifier.ValueText: "nameof" } } call }
        && SymbolOf(call) is null
        && call.Parent is not (EqualsValueClauseSyntax or AttributeArgumentSyntax)
        && (call.Parent?.Parent?.Parent is not InvocationExpressionSyntax outer || !Regex.IsMatch(SymbolOf(outer)?.Name ?? "", "Field|Member|^GetProperty"));

    /// <summary>Why code outside the project may use a symbol.</summary>
    public Obstacle? Exposure(ISymbol symbol)
    {
        if (IsLocal(symbol))
        {
            return null;
        }

        for (var level = symbol; level is not null; level = level.ContainingType)
        {
            if (InactiveAccessibility(level) is { } widened)
            {
                return widened;
            }

            if (level.DeclaredAccessibility is Accessibility.Private or Accessibility.Internal or Accessibility.ProtectedAndInternal)
            {
                return PrivateScope(level) is null && project.HasFriends ? new("is visible to the assemblies named by InternalsVisibleTo", null, Reasons.OthersMayUse) : null;
            }
        }

        return Reasons.Visible(symbol);
    }

    /// <summary>Checks every mention of a symbol. Inactive code cannot be bound, so there only what is plain from the text can pass.</summary>
    public Obstacle? CheckUses(ISymbol symbol, Func<SimpleNameSyntax, Obstacle?> check, Func<InactiveMention, bool>? acceptsInactive = null)
    {
        if (Exposure(symbol) is { } exposure)
        {
            return exposure;
        }

        var mentions = MentionsOf(symbol);
        if (mentions.Unbound is { } unbound)
        {
            return new("may be what dynamic code or code with an error refers to", unbound);
        }

        if (!IsLocal(symbol) && (mentions.Quoted ?? (symbol is IFieldSymbol or IPropertySymbol ? project.Finder.QuotedAnywhere(symbol.Name, cancellationToken) : null)) is { } quoted)
        {
            return new("is named in a string", quoted, Reasons.ReflectionMayReach);
        }

        return (mentions.Bound.TryGetValue(symbol.OriginalDefinition, out var names) ? Obstacle.First(names, name => check(name) ?? Reasons.Split(name.InactiveCodeAround())) : null)
            ?? Obstacle.First(mentions.Inactive, mention => acceptsInactive?.Invoke(mention) == true ? null : Reasons.Inactive("is used in", mention.Place))
            ?? (IsLocal(symbol) ? null : project.Outside.Check(this, symbol));
    }

    private static bool IsLocal(ISymbol symbol) => symbol is ILocalSymbol or IParameterSymbol or IMethodSymbol { MethodKind: MethodKind.LocalFunction };

    // Source that several projects share often starts a declaration with "#if X public #else internal #endif".
    private Obstacle? InactiveAccessibility(ISymbol symbol) => Obstacle.First(
        DeclarationOf(symbol)?.FirstAncestorOrSelf<MemberDeclarationSyntax>()?.InactiveCode().TakeWhile(trivia => trivia.SpanStart < symbol.Locations[0].SourceSpan.Start) ?? [],
        trivia => Regex.IsMatch(trivia.ToString(), @"\b(public|protected|internal)\b[\w\s]*$") ? Reasons.Inactive("may be made visible by", trivia.GetLocation()) : null);

    private Mentions MentionsOf(ISymbol symbol)
    {
        var scope = IsLocal(symbol)
            ? DeclarationOf(symbol)?.Ancestors().FirstOrDefault(node => node is BlockSyntax or CompilationUnitSyntax or BaseMethodDeclarationSyntax or TypeDeclarationSyntax)
            : null;
        if (scope is not (null or TypeDeclarationSyntax))
        {
            return project.Finder.InNode(scope, symbol.Name, cancellationToken);
        }

        return (scope is null ? PrivateScope(symbol) : symbol.ContainingType) is { } type
            ? project.Finder.InType(type, symbol.Name, cancellationToken)
            : project.Finder.Everywhere(symbol.Name, cancellationToken);
    }
}
