using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Operations;

namespace NormalizedSync.Analyzers.Routing;

/// <summary>A lock statement, or a call of or delegate to a Monitor that is not a generated one.</summary>
/// <param name="Syntax">The locked expression, or the method group.</param>
/// <param name="Type">The type of what is locked, before any conversion.</param>
internal readonly record struct MonitorUse(SyntaxNode Syntax, ITypeSymbol? Type)
{
    public bool IsNormalizedLock => RoutingSymbols.IsLock(Type);

    /// <summary>In a generator's view this is either a typing mistake or something that another generator declares.</summary>
    public bool IsUnresolved => Type is null or { TypeKind: TypeKind.Error };

    public static MonitorUse? From(IOperation? operation) => operation switch
    {
        ILockOperation statement => Of(statement.LockedValue),
        IInvocationOperation call when IsUnrouted(call.TargetMethod) => Of(call.Argument(0)),
        IMethodReferenceOperation { Parent.Type: INamedTypeSymbol { DelegateInvokeMethod: { } invoke } } group when IsUnrouted(group.Method) =>
            new MonitorUse(group.Syntax, invoke.Parameters.FirstOrDefault()?.Type),
        _ => null,
    };

    private static bool IsUnrouted(IMethodSymbol method) =>
        RoutingSymbols.IsMonitor(method.ContainingType) && !RoutingSymbols.IsRoutedMonitor(method.ContainingType);

    private static MonitorUse? Of(IOperation? value) => value switch
    {
        null => null,
        IParenthesizedOperation parentheses => Of(parentheses.Operand),
        IConversionOperation { OperatorMethod: null } conversion when !RoutingSymbols.IsLock(conversion.Type) => Of(conversion.Operand),
        _ => new MonitorUse(value.Syntax, value.Type),
    };
}
