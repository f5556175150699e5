using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Operations;

namespace NormalizedSync.Analyzers;

/// <summary>Questions about operation trees, for C# and Visual Basic alike.</summary>
internal static class Operations
{
    private static readonly OperationKind s_collectionExpression = Enum.TryParse<OperationKind>("CollectionExpression", out var kind) ? kind : (OperationKind)(-1);

    /// <summary>The operation inside any parentheses and built-in conversions.</summary>
    public static IOperation Unwrap(this IOperation operation) => operation switch
    {
        IConversionOperation { OperatorMethod: null } conversion => conversion.Operand.Unwrap(),
        IParenthesizedOperation parenthesized => parenthesized.Operand.Unwrap(),
        _ => operation,
    };

    public static IEnumerable<IOperation> Ancestors(this IOperation operation)
    {
        for (var parent = operation.Parent; parent is not null; parent = parent.Parent)
        {
            yield return parent;
        }
    }

    public static bool IsFunction(this IOperation operation) => operation is IAnonymousFunctionOperation or ILocalFunctionOperation;

    /// <summary>The ancestors up to, and without, the nearest lambda or local function.</summary>
    public static IEnumerable<IOperation> AncestorsInFunction(this IOperation operation) => operation.Ancestors().TakeWhile(parent => !parent.IsFunction());

    public static IOperation Root(this IOperation operation) => operation.Ancestors().LastOrDefault() ?? operation;

    public static IMethodSymbol? EnclosingFunction(this IOperation operation) =>
        operation.SemanticModel?.GetEnclosingSymbol(operation.Syntax.SpanStart) as IMethodSymbol;

    public static IOperation? Argument(this IInvocationOperation call, int ordinal) =>
        call.Arguments.FirstOrDefault(argument => argument.Parameter?.Ordinal == ordinal)?.Value;

    /// <summary>The kind is newer than the oldest compiler that loads this assembly.</summary>
    public static bool IsCollectionExpression(this IOperation? operation) => operation?.Kind == s_collectionExpression;

    /// <summary>The expression of the statement that drops this value: the value itself, or <c>_ = value</c>. Null if the value is used.</summary>
    public static IOperation? DroppedBy(this IOperation value) => value.Parent switch
    {
        IExpressionStatementOperation => value,
        ISimpleAssignmentOperation { Target: IDiscardOperation, Parent: IExpressionStatementOperation } discard => discard,
        _ => null,
    };

    public static bool Contains(this IOperation? outer, IOperation inner) => outer is not null && outer.Syntax.Span.Contains(inner.Syntax.Span);

    public static bool Precedes(this IOperation first, IOperation second) => first.Syntax.Span.End <= second.Syntax.SpanStart;

    /// <summary>Everything in the function around an operation, in the order of the source, without the functions nested in it.</summary>
    public static IEnumerable<IOperation> FunctionContents(this IOperation operation) => (operation.AncestorsInFunction().LastOrDefault() ?? operation).Without(IsFunction);

    /// <summary>An operation and all below it, in the order of the source, less the skipped ones and all below those.</summary>
    public static IEnumerable<IOperation> Without(this IOperation root, Func<IOperation, bool> isSkipped)
    {
        var pending = new Stack<IOperation>([root]);
        while (pending.Count > 0)
        {
            var next = pending.Pop();
            yield return next;
            foreach (var child in next.ChildOperations.Reverse())
            {
                if (!isSkipped(child))
                {
                    pending.Push(child);
                }
            }
        }
    }

    /// <summary>The local, parameter, field or property that the operation names.</summary>
    public static ISymbol? Variable(this IOperation operation) => operation switch
    {
        ILocalReferenceOperation local => local.Local,
        IParameterReferenceOperation parameter => parameter.Parameter,
        IFieldReferenceOperation field => field.Field,
        IPropertyReferenceOperation { Arguments.IsEmpty: true } property => property.Property,
        _ => null,
    };

    public static IEnumerable<IOperation> ReferencesTo(this IOperation scope, ISymbol variable) =>
        scope.Descendants().Where(operation => variable.Same(operation.Variable()));

    /// <summary>Whether this mention of a variable may change it.</summary>
    public static bool IsWrite(this IOperation reference) => reference.Parent switch
    {
        IAssignmentOperation assignment => assignment.Target == reference,
        IIncrementOrDecrementOperation or IAddressOfOperation => true,
        IArgumentOperation argument => argument.Parameter?.RefKind is RefKind.Ref or RefKind.Out,
        IVariableInitializerOperation { Parent: IVariableDeclaratorOperation declarator } => declarator.Symbol.RefKind == RefKind.Ref,
        ITupleOperation or IDeclarationExpressionOperation => reference.Parent.IsWrite(),
        _ => false,
    };

    /// <summary>What a function's body returns, leaving out the functions nested in it.</summary>
    public static List<IOperation> ReturnedValues(this IOperation body)
    {
        var owner = body.Ancestors().FirstOrDefault(IsFunction);
        return body.DescendantsAndSelf()
            .OfType<IReturnOperation>()
            // Visual Basic ends every function with an implicit return of its hidden result variable.
            .Where(exit => exit.ReturnedValue is { } value && !(value.IsImplicit && value is ILocalReferenceOperation { Local.IsFunctionValue: true }))
            .Where(exit => exit.Ancestors().FirstOrDefault(IsFunction) == owner)
            .Select(exit => exit.ReturnedValue!)
            .ToList();
    }
}
