using System.Collections.Concurrent;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Operations;

namespace NormalizedSync.Analyzers.Routing;

/// <summary>
/// Follows a value through the variables whose every use this compilation shows: locals, parameters and private members. It takes no
/// notice of order, so a value that is stored in a variable reaches every read of it.
/// </summary>
internal sealed class ValueFlow(Compilation compilation, CancellationToken token)
{
    private readonly ConcurrentDictionary<SyntaxTree, SemanticModel> _models = new();
    private readonly ConcurrentDictionary<ISymbol, ILookup<ISymbol?, IOperation>> _uses = new(SymbolEqualityComparer.Default);

    /// <summary>The places where a value is seen next: none if this use is its end, and null if they are not known.</summary>
    public delegate IEnumerable<IOperation>? Step(IOperation value);

    /// <summary>Whether every path of these values comes to an end that <paramref name="step"/> knows.</summary>
    public static bool Ends(IEnumerable<IOperation>? values, Step step)
    {
        var seen = new HashSet<IOperation>();
        var pending = new Stack<IOperation>();
        for (; values is not null; values = step(pending.Pop()))
        {
            foreach (var value in values.Where(seen.Add))
            {
                pending.Push(value);
            }

            if (pending.Count == 0)
            {
                return true;
            }
        }

        return false;
    }

    public static IEnumerable<IOperation>? Join(IEnumerable<IEnumerable<IOperation>?> parts) =>
        parts.Aggregate<IEnumerable<IOperation>?, IEnumerable<IOperation>?>([], (all, part) => part is null ? null : all?.Concat(part));

    public static bool IsOverridable(ISymbol member) =>
        (member.IsVirtual || member.IsAbstract || member.IsOverride) && !member.IsSealed && member.ContainingType is not { IsSealed: true, TypeKind: not TypeKind.Delegate };

    /// <summary>A collection that is given another may be only a view of it.</summary>
    public static bool IsNewCollection(IOperation value) => Platform.IsCollection(value.Type) && (value is IObjectCreationOperation creation
        ? !creation.Arguments.Any(argument => TypeLoss.CanHide(argument.Value.Type))
        : value is IArrayCreationOperation || value.IsCollectionExpression());

    public bool IsOwn(ISymbol symbol) => SymbolEqualityComparer.Default.Equals(symbol.ContainingAssembly, compilation.Assembly);

    /// <summary>The step for the uses that only move a value, or drop it.</summary>
    public IEnumerable<IOperation>? Moves(IOperation value) => value.Parent switch
    {
        IExpressionStatementOperation or INameOfOperation or IDeclarationExpressionOperation or IArgumentOperation { Parameter.RefKind: RefKind.Out } => [],
        ITupleOperation when value.IsWrite() => [],
        IParenthesizedOperation or IConversionOperation { OperatorMethod: null } or IConditionalOperation or ICoalesceOperation or IAwaitOperation => [value.Parent],
        ISwitchExpressionArmOperation { Parent: { } choice } => [choice],
        IConditionalAccessOperation access when access.Operation == value => access.WhenNotNull.DescendantsAndSelf().OfType<IConditionalAccessInstanceOperation>(),
        IConditionalAccessOperation access => [access],
        ISimpleAssignmentOperation assignment when assignment.Target == value => [],
        ICoalesceAssignmentOperation assignment when assignment.Target == value => [assignment],
        IAssignmentOperation assignment and not ICompoundAssignmentOperation => Stores(assignment.Target)?.Append(assignment),
        IVariableInitializerOperation { Parent: IVariableDeclaratorOperation declarator } => Stores(declarator),
        IVariableInitializerOperation { Parent: IVariableDeclarationOperation declaration } => Join(declaration.Declarators.Select(Stores)),
        IFieldInitializerOperation initializer => Join(initializer.InitializedFields.Select(UsesOfPrivate)),
        IPropertyInitializerOperation initializer => Join(initializer.InitializedProperties.Select(UsesOfPrivate)),
        IArgumentOperation { Parameter: { } parameter } => Reads(parameter),
        IReturnOperation exit => CallsOf(exit),
        _ => null,
    };

    /// <summary>Where a value that is written to this place is read.</summary>
    public IEnumerable<IOperation>? Stores(IOperation place) => place switch
    {
        IDiscardOperation => [],
        IVariableDeclaratorOperation declarator => Reads(declarator.Symbol, place),
        IDeclarationExpressionOperation declaration => Stores(declaration.Expression),
        ITupleOperation tuple => Join(tuple.Elements.Select(Stores)),
        ILocalReferenceOperation { Local: { RefKind: RefKind.None } local } => Reads(local, place),
        IParameterReferenceOperation { Parameter: { RefKind: RefKind.None } parameter } => Reads(parameter),
        IFieldReferenceOperation { Field: { RefKind: RefKind.None } field } => UsesOfPrivate(field),
        IPropertyReferenceOperation { Property: { RefKind: RefKind.None, IsIndexer: false } property } =>
            property.SetMethod is { Parameters: [var value] } ? Reads(value) : UsesOfPrivate(property),
        _ => null,
    };

    public static IEnumerable<IOperation> Reads(ISymbol local, IOperation near) => near.Root().ReferencesTo(local);

    /// <summary>Null unless it is certain which code receives the argument, and that code is here.</summary>
    public IEnumerable<IOperation>? Reads(IParameterSymbol parameter)
    {
        if (parameter.OriginalDefinition.ContainingSymbol is not IMethodSymbol declared || !IsOwn(declared) || IsOverridable(declared) || declared.IsExtern)
        {
            return null;
        }

        var method = declared.PartialImplementationPart ?? declared;
        var isPrimary = method.DeclaringSyntaxReferences.Any(part => method.ContainingType.DeclaringSyntaxReferences.Any(type => type.GetSyntax(token) == part.GetSyntax(token)));
        if (isPrimary)
        {
            // A record makes public members of its parameters.
            return method.ContainingType.IsRecord ? null : UsesIn(method.ContainingType, parameter);
        }

        if (Bodies(method).Any(body => body is not IAttributeOperation))
        {
            return UsesIn(method, AsBoundHere(method).Parameters.ElementAtOrDefault(parameter.Ordinal) ?? parameter);
        }

        return method.AssociatedSymbol is IPropertySymbol automatic ? UsesOfPrivate(automatic) : null;
    }

    /// <summary>Each semantic model has its own symbols for a local function or a lambda, and not all of them compare equal.</summary>
    public IMethodSymbol AsBoundHere(IMethodSymbol method) => Bodies(method).FirstOrDefault() switch
    {
        ILocalFunctionOperation local => local.Symbol,
        IAnonymousFunctionOperation lambda => lambda.Symbol,
        _ => method,
    };

    /// <summary>Whether nobody but this variable can have the collections that it holds, since each is made on the spot.</summary>
    public bool HoldsOnlyNew(IOperation reference)
    {
        var variable = reference.Variable();
        var scope = variable switch
        {
            ILocalSymbol => [reference.Root()],
            IFieldSymbol => Bodies(variable.ContainingType),
            _ => null,
        };
        var sources = scope?.SelectMany(body => body.DescendantsAndSelf()).Select(operation => operation switch
        {
            IFieldInitializerOperation initializer when initializer.InitializedFields.Any(variable.Same) => initializer.Value,
            IVariableDeclaratorOperation declarator when declarator.Symbol.Same(variable) => declarator.GetVariableInitializer()?.Value ?? operation,
            _ when variable.Same(operation.Variable()) && operation.IsWrite() => operation.Parent is IAssignmentOperation { Parent: IExpressionStatementOperation } write ? write.Value : operation,
            _ => null,
        }).OfType<IOperation>().Select(Operations.Unwrap).ToList();
        return sources is [_, ..] && sources.TrueForAll(IsNewCollection);
    }

    /// <summary>The code of a type, with its nested types, or of a method.</summary>
    public IEnumerable<IOperation> Bodies(ISymbol symbol) => symbol.OriginalDefinition.DeclaringSyntaxReferences
        .Select(part => part.GetSyntax(token))
        .Where(node => compilation.ContainsSyntaxTree(node.SyntaxTree))

        // A Visual Basic declaration is the first line of its block.
        .SelectMany(node => Bodies(node.Language == LanguageNames.VisualBasic && node.Parent?.SpanStart == node.SpanStart ? node.Parent : node));

    public IEnumerable<IOperation> Bodies(SyntaxNode scope)
    {
        var model = _models.GetOrAdd(scope.SyntaxTree, tree => compilation.GetSemanticModel(tree));
        var pending = new Stack<SyntaxNode>([scope]);
        while (pending.Count > 0)
        {
            var node = pending.Pop();
            var operation = model.GetOperation(node, token);
            if (operation is not null && (operation.Parent is null || node == scope))
            {
                yield return operation;
            }

            // Top-level statements and a primary constructor are the code of a node that has members too.
            if (operation is null || node.Parent is null || (operation is IConstructorBodyOperation && model.GetDeclaredSymbol(node, token) is INamedTypeSymbol))
            {
                foreach (var child in node.ChildNodes())
                {
                    pending.Push(child);
                }
            }
        }
    }

    private IEnumerable<IOperation>? CallsOf(IReturnOperation exit) => exit.Ancestors().FirstOrDefault(Operations.IsFunction) switch
    {
        ILocalFunctionOperation local => UsesIn([exit.Root()])[local.Symbol],
        null when exit.EnclosingFunction() is { } method => UsesOfPrivate(method.AssociatedSymbol ?? method),
        _ => null,
    };

    private IEnumerable<IOperation>? UsesOfPrivate(ISymbol member) =>
        member is { DeclaredAccessibility: Accessibility.Private, IsImplicitlyDeclared: false } and not (IMethodSymbol { ExplicitInterfaceImplementations: [_, ..] } or IPropertySymbol { ExplicitInterfaceImplementations: [_, ..] })
            ? UsesIn(member.ContainingType, member)
            : null;

    private IEnumerable<IOperation> UsesIn(ISymbol scope, ISymbol used) => _uses.GetOrAdd(scope.OriginalDefinition, key => UsesIn(Bodies(key)))[used.OriginalDefinition];

    private static ILookup<ISymbol?, IOperation> UsesIn(IEnumerable<IOperation> bodies) => bodies.SelectMany(body => body.Descendants()).ToLookup(
        operation => ((operation as IInvocationOperation)?.TargetMethod ?? (operation as IMemberReferenceOperation)?.Member ?? operation.Variable())?.OriginalDefinition,
        SymbolEqualityComparer.Default);
}
