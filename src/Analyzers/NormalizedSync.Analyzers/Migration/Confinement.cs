using System.Collections.Immutable;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Operations;

namespace NormalizedSync.Analyzers.Migration;

/// <summary>
/// Shows by types alone that the objects of one type never leave the text of a class, whatever variables and collections they pass
/// through. That is so if no value that may hold one is given a type that does not say so, or meets a member of another class.
/// </summary>
internal sealed class Confinement(CodeView code, TypeDeclarationSyntax scope, INamedTypeSymbol confined)
{
    /// <param name="accepts">Judges each operation whose value is itself one of the objects.</param>
    /// <param name="replaced">The expressions that the conversion removes.</param>
    public bool Holds(Func<IOperation, bool> accepts, IReadOnlyList<SyntaxNode> replaced)
    {
        var members = scope.DescendantNodes(node => node is not (BlockSyntax or ExpressionSyntax))
            .Where(node => node is MemberDeclarationSyntax or VariableDeclaratorSyntax).Select(code.Declared).OfType<ISymbol>();
        return members.All(member => !Mentions(member) || IsHidden(member))
            && scope.DescendantNodes(node => !SelfUses.IsBody(node)).Where(SelfUses.IsBody).Select(code.OperationOf).OfType<IOperation>()
                .SelectMany(body => body.DescendantsAndSelf()).Where(operation => !replaced.Contains(operation.Syntax))
                .All(operation => Keeps(operation) && (!Is(operation.Type) || accepts(operation)));
    }

    private static bool IsPlatform(ISymbol member) =>
        member is { DeclaringSyntaxReferences.IsEmpty: true, ContainingType: { Name: not "Unsafe" } owner } && owner.FullName().StartsWith("System.", StringComparison.Ordinal)
        && (owner.SpecialType != SpecialType.System_Array || member.Name == nameof(Array.Length));

    private static bool IsCompared(IOperation value) => value.Parent is IBinaryOperation { OperatorMethod: null } or IConstantPatternOperation
        || value.Parent is IArgumentOperation { Parent: IInvocationOperation { TargetMethod: { ContainingType.SpecialType: SpecialType.System_Object } } };

    private bool Is(ITypeSymbol? type) => type is INamedTypeSymbol named && named.AndBases().Any(confined.Same);

    private bool Names(ITypeSymbol? type) => Is(type) || type switch
    {
        IArrayTypeSymbol array => Names(array.ElementType),
        ITypeParameterSymbol parameter => parameter.ConstraintTypes.Any(Is),
        INamedTypeSymbol { IsAnonymousType: true } => type.GetMembers().Any(member => Names((member as IPropertySymbol)?.Type)),
        INamedTypeSymbol named => named.TypeArguments.Any(Names) || (named is { Name: not "KeyCollection", ContainingType: { } outer } && outer.TypeArguments.Any(Names)),
        _ => false,
    };

    private bool MayHold(ITypeSymbol? type) =>
        Names(type) || (type is INamedTypeSymbol { DeclaringSyntaxReferences.IsEmpty: false } own && (Names(own.BaseType) || own.AllInterfaces.Any(Names)));

    private bool Mentions(ISymbol member) => MayHold(member.ValueType() ?? (member as IEventSymbol)?.Type)
        || (member switch
        {
            IMethodSymbol method => method.Parameters,
            IPropertySymbol indexer => indexer.Parameters,
            INamedTypeSymbol { DelegateInvokeMethod: { } invoke } => invoke.Parameters,
            _ => ImmutableArray<IParameterSymbol>.Empty,
        }).Any(parameter => MayHold(parameter.Type));

    private bool IsOwn(ISymbol member) => code.DeclarationOf(member.OriginalDefinition.ContainingType) is { } owner && scope.Contains(owner);

    private bool IsHidden(ISymbol member) => CodeView.PrivateScope(member) is { } type && code.DeclarationOf(type) is { } part && scope.Contains(part)
        && !member.IsOverride && member.ContainingType.AllInterfaces.All(contract => contract.GetMembers().All(other => !Mentions(other) || IsPlatform(other)));

    // The platform's generic code locks no element. Other generic code may, and may convert it to object.
    private bool MayUse(ISymbol member) =>
        !(Mentions(member) || MayHold(member.ContainingType) || (member as IMethodSymbol)?.TypeArguments.Any(MayHold) == true)
        || IsPlatform(member) || member.ContainingType is { IsAnonymousType: true } or { IsTupleType: true }
        || (IsOwn(member) && !member.ContainingType.TypeArguments.Any(MayHold) && (member as IMethodSymbol)?.TypeArguments.Any(MayHold) != true);

    private bool Keeps(IOperation operation) => operation switch
    {
        IConversionOperation conversion => !MayHold(conversion.Operand.Type) || (MayHold(conversion.Type) && conversion.OperatorMethod is null) || IsCompared(conversion)
            || conversion is { IsImplicit: true, Parent: IForEachLoopOperation, Operand.Type: IArrayTypeSymbol },
        ICoalesceOperation choice => !MayHold(choice.Value.Type) || MayHold(choice.Type),
        IInvocationOperation call => MayUse(call.TargetMethod) && !(call.Instance?.Type is IArrayTypeSymbol && MayHold(call.Instance.Type)),
        IObjectCreationOperation { Constructor: { } constructor } => MayUse(constructor),
        IMethodReferenceOperation group => !MayHold(group.Instance?.Type) && (!MayHold(group.Parent?.Type) || (IsOwn(group.Method) && Mentions(group.Method.OriginalDefinition))),
        IMemberReferenceOperation reference => MayUse(reference.Member),
        IForEachLoopOperation loop => !MayHold(loop.Collection.Unwrap().Type) || MayHold((loop.LoopControlVariable as IVariableDeclaratorOperation)?.Symbol.Type ?? loop.LoopControlVariable.Type),
        IDeconstructionAssignmentOperation split => !MayHold(split.Value.Type) || MayHold(split.Target.Type),
        IDeclarationPatternOperation { DeclaredSymbol: { } variable } pattern => !MayHold(pattern.InputType) || MayHold(variable.ValueType()),
        IRecursivePatternOperation pattern => !MayHold(pattern.InputType) || (MayHold(pattern.NarrowedType) && pattern.DeconstructSymbol is null),
        ITypeOfOperation reflected => !MayHold(reflected.TypeOperand),
        _ => true,
    } && !(MayHold(operation.Type) && (operation.Syntax.Parent is SpreadElementSyntax
        || operation.Parent is IDynamicInvocationOperation or IDynamicObjectCreationOperation or IDynamicIndexerAccessOperation or IInvalidOperation));
}
