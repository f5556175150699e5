using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace NormalizedSync.Analyzers.Migration;

/// <summary>
/// The fields, properties, locals, parameters and return values that hand one kind of lock to each other, and so change their type
/// together. That is safe if every value is created inside the group and no use lets one out.
/// </summary>
internal sealed class VariableGroup(CodeView code, Counterpart counterpart)
{
    private readonly HashSet<ISymbol> _known = new(SymbolEqualityComparer.Default);
    private readonly Retyping _result = new(counterpart);
    private bool _isCreated;

    public bool IsLocked { get; set; }

    public Verdict Plan(ISymbol variable) => WhyNot(variable.OriginalDefinition) ?? Close(variable, Join(variable, variable.ValueType() is IArrayTypeSymbol) ? null : Unsupported(variable));

    /// <summary>Plans for an expression that is no variable: a creation, or something that is locked.</summary>
    public Verdict Plan(ExpressionSyntax value) => Close(null, CheckValue(value, isArray: false, null) ?? new UseChecker(code, this, counterpart).Check(value, isArray: false));

    /// <summary>Adds a variable, unless its declaration alone rules it out. Its values and uses are checked later.</summary>
    public bool Join(ISymbol? variable, bool isArray)
    {
        variable = variable?.OriginalDefinition;
        var type = isArray ? (variable.ValueType() as IArrayTypeSymbol)?.ElementType : variable.ValueType();
        if (variable is null || !counterpart.Old.Same(type) || Counterpart.OfVariable(variable, code.Project.Compilation) is null || WhyNot(variable) is not null)
        {
            return false;
        }

        if (_known.Add(variable))
        {
            _result.Subjects.Add(variable);
        }

        return true;
    }

    /// <summary>Checks where a value comes from. <paramref name="holder"/> is the variable that receives it.</summary>
    public Obstacle? CheckValue(ExpressionSyntax expression, bool isArray, ISymbol? holder)
    {
        Obstacle? Each(IEnumerable<ExpressionSyntax>? elements) => Obstacle.First(elements ?? [], element => CheckValue(element, isArray: false, holder));

        var value = expression.Strip();
        return value switch
        {
            BaseObjectCreationExpressionSyntax creation when !isArray => CheckCreation(creation, holder),
            DefaultExpressionSyntax { Type: var type } when counterpart.Old.Same(code.SymbolOf(type)) => Rename(type),
            ThrowExpressionSyntax or LiteralExpressionSyntax { RawKind: (int)SyntaxKind.NullLiteralExpression or (int)SyntaxKind.DefaultLiteralExpression } => null,
            ConditionalExpressionSyntax choice => CheckValue(choice.WhenTrue, isArray, holder) ?? CheckValue(choice.WhenFalse, isArray, holder),
            BinaryExpressionSyntax choice when choice.IsKind(SyntaxKind.CoalesceExpression) => CheckValue(choice.Left, isArray, holder) ?? CheckValue(choice.Right, isArray, holder),
            ConditionalAccessExpressionSyntax access when counterpart.Old.IsReferenceType => CheckValue(access.WhenNotNull, isArray, holder),
            AssignmentExpressionSyntax assignment => CheckValue(assignment.Left, isArray, holder),

            ArrayCreationExpressionSyntax array when isArray && counterpart.Old.Same(code.SymbolOf(array.Type.ElementType)) => Rename(array.Type) ?? Each(array.Initializer?.Expressions),
            ImplicitArrayCreationExpressionSyntax array when isArray => Each(array.Initializer.Expressions),
            InitializerExpressionSyntax array when isArray && array.IsKind(SyntaxKind.ArrayInitializerExpression) => Each(array.Expressions),
            CollectionExpressionSyntax array when isArray && array.Elements.All(element => element is ExpressionElementSyntax) =>
                Each(array.Elements.Select(element => ((ExpressionElementSyntax)element).Expression)),
            ElementAccessExpressionSyntax element when !isArray && code.TypeOf(element.Expression) is IArrayTypeSymbol && counterpart.Old.Same(code.TypeOf(element)) =>
                CheckValue(element.Expression, isArray: true, null),

            SimpleNameSyntax or MemberAccessExpressionSyntax or MemberBindingExpressionSyntax or InvocationExpressionSyntax when Join(code.SymbolOf(value), isArray) => null,
            _ => Reasons.Foreign(value),
        };
    }

    private static Obstacle Unsupported(ISymbol variable) => new("is declared in a form whose type the fix cannot change", variable.Locations.FirstOrDefault());

    private Verdict Close(ISymbol? start, Obstacle? obstacle)
    {
        obstacle ??= counterpart.IsLock ? code.Project.Unrouted : null;
        for (var i = 0; obstacle is null && i < _result.Subjects.Count; i++)
        {
            obstacle = Check(_result.Subjects[i]);
            if (i > 0 || start is null)
            {
                var other = _result.Subjects[i];
                obstacle = obstacle?.After($"must change together with '{(other.Name == start?.Name && other is IFieldSymbol ? other.ReportName() : other.Name)}', which");
            }
        }

        return obstacle
            ?? (!_isCreated && counterpart.Old.IsReferenceType ? new Obstacle("is not created by any code in sight", start?.Locations[0], "reflection may set it")
            : !IsLocked && counterpart.IsPlainObject ? new Obstacle("is never locked")
            : (Verdict)_result);
    }

    private Obstacle? WhyNot(ISymbol variable) => variable switch
    {
        _ when code.DeclarationOf(variable) is null => new("is declared in another assembly", null, Reasons.OthersMayUse),
        ILocalSymbol { RefKind: RefKind.None, IsConst: false } => null,
        IParameterSymbol { RefKind: RefKind.None, IsParams: false, ContainingSymbol: IMethodSymbol method } when Calls.AreAllVisible(code, method) =>
            code.DeclarationOf(method) is TypeDeclarationSyntax ? Owners.WhyNotRetype(code, variable, counterpart) : null,
        IParameterSymbol => new($"is a parameter of {Reasons.NameOf(variable.ContainingSymbol)}", variable.Locations[0], "callers may use the same object"),
        IMethodSymbol method => method.RefKind == RefKind.None && Calls.AreAllVisible(code, method) ? null : new($"is the result of {method.Name}", method.Locations[0], Reasons.OthersMayUse),
        IFieldSymbol or IPropertySymbol when variable.DeclaredAccessibility is not (Accessibility.Private or Accessibility.Internal) => Reasons.Visible(variable),
        _ when variable.IsAbstract || variable.IsVirtual || variable.IsOverride => new("is virtual", variable.Locations[0], "another type may supply the object"),
        IFieldSymbol { RefKind: RefKind.None, IsConst: false } or IPropertySymbol { RefKind: RefKind.None, IsExtern: false, IsIndexer: false, ExplicitInterfaceImplementations.IsEmpty: true } =>
            code.Exposure(variable) ?? Owners.WhyNotRetype(code, variable, counterpart),
        _ => Unsupported(variable),
    };

    private Obstacle? Check(ISymbol variable)
    {
        var isArray = variable.ValueType() is IArrayTypeSymbol;
        var node = code.DeclarationOf(variable)!;
        var pair = counterpart.IsLock ? LockPair.Around(node) : null;
        var uses = new UseChecker(code, this, counterpart);
        var isUsed = false;
        var obstacle = CheckDeclaration(variable, node, isArray, pair) ?? code.CheckUses(
            variable,
            name =>
            {
                isUsed = true;
                return (variable is IMethodSymbol ? name.Call() : (ExpressionSyntax)name) is { } value
                    ? uses.Check(value, isArray, variable)
                    : new("becomes a delegate", name.GetLocation(), Reasons.OthersMayUse);
            },
            mention => pair?.Contains(mention.Place) == true || (!isArray && variable is not IMethodSymbol && uses.AcceptsInactive(mention, pair is not null)));

        // A member that nothing reads or nothing sets is there for reflection, or for code that this build leaves out.
        var isSet = uses.HasAssigned || counterpart.Old.IsValueType
            || node is not (VariableDeclaratorSyntax { Initializer: null } or PropertyDeclarationSyntax { Initializer: null, AccessorList.Accessors: [{ Body: null, ExpressionBody: null }, ..] });
        var isRead = isUsed || variable is IParameterSymbol || (node is VariableDeclaratorSyntax or PropertyDeclarationSyntax { Initializer: not null } && !counterpart.IsPlainObject);
        return obstacle ?? (isSet && isRead ? null : new Obstacle($"is not {(isSet ? "used" : "set")} by any code in sight", variable.Locations[0], Reasons.ReflectionMayReach))
            ?? (counterpart.IsLock ? code.Project.Polled(code.CancellationToken).Check(variable) : null);
    }

    private Obstacle? CheckDeclaration(ISymbol variable, SyntaxNode node, bool isArray, LockPair? pair)
    {
        Obstacle? From(ExpressionSyntax? value) => value is null ? null : CheckValue(value, isArray, variable);
        Obstacle? Starts(EqualsValueClauseSyntax? initializer) =>
            From(initializer?.Value) ?? Reasons.Split(node.InactiveCodeAround().Where(trivia => trivia.SpanStart > variable.Locations[0].SourceSpan.Start));
        Obstacle? Returns(TypeSyntax type) =>
            Obstacle.First(node.InactiveCode(), trivia => Reasons.Inactive("has", trivia.GetLocation())) ?? Rename(type) ?? Obstacle.First(Calls.ReturnedValues(node), From);

        switch (node)
        {
            case VariableDeclaratorSyntax { Parent: VariableDeclarationSyntax { ContainsDiagnostics: false } declaration } declarator:
                _result.Declarations.Add(declaration);
                if (pair is not null)
                {
                    _result.Pairs.Add(pair);
                }

                // The variables of one declaration share its type.
                return declaration.Variables.All(other => Join(code.Declared(other), isArray)) ? Rename(declaration.Type) ?? Starts(declarator.Initializer) : Unsupported(variable);
            case PropertyDeclarationSyntax property when property.ContainsDiagnostics || property.Modifiers.Any(SyntaxKind.PartialKeyword):
                return Unsupported(variable);
            case PropertyDeclarationSyntax { AccessorList: { } list } property when list.Accessors.All(accessor => accessor is { Body: null, ExpressionBody: null }):
                _result.Declarations.Add(property);
                return Rename(property.Type) ?? Starts(property.Initializer);
            case PropertyDeclarationSyntax { Initializer: null } property when variable is IPropertySymbol { IsReadOnly: true }:
                return Returns(property.Type);
            case MethodDeclarationSyntax method:
                return Returns(method.ReturnType);
            case LocalFunctionStatementSyntax function:
                return Returns(function.ReturnType);
            case ForEachStatementSyntax loop when !isArray:
                return Rename(loop.Type) ?? CheckValue(loop.Expression, isArray: true, null);
            case ParameterSyntax { Type: { } type, AttributeLists.Count: 0 } parameter when variable is IParameterSymbol symbol:
                return Rename(type) ?? From(parameter.Default?.Value) ?? Calls.CheckArguments(code, symbol, From);
            default:
                return Unsupported(variable);
        }
    }

    private Obstacle? CheckCreation(BaseObjectCreationExpressionSyntax creation, ISymbol? holder)
    {
        if (code.SymbolOf(creation) is not IMethodSymbol constructor || !counterpart.Keeps(constructor) || creation.Initializer is { Expressions.Count: > 0 } || !UseChecker.HaveOwnTypes(creation.ArgumentList))
        {
            return new($"is created by {Reasons.Quote(creation)}, which has no exact equivalent in {counterpart.New.Name}", creation.GetLocation());
        }

        _isCreated = true;

        // With an #if inside the declaration, another target may give "new()" a type that takes no name.
        if (holder is IFieldSymbol or IPropertySymbol
            && counterpart.Naming(constructor, holder.ReportName()) is { } arguments
            && !GeneratedCode.Contains(creation.SyntaxTree, code.CancellationToken)
            && code.DeclarationOf(holder)?.FirstAncestorOrSelf<MemberDeclarationSyntax>()?.HasDirectivesInside() == false)
        {
            _result.Names[creation] = arguments;
        }

        return creation is ObjectCreationExpressionSyntax written ? Rename(written.Type) : null;
    }

    private Obstacle? Rename(TypeSyntax type)
    {
        switch (type)
        {
            case NullableTypeSyntax nullable:
                return Rename(nullable.ElementType);
            case ArrayTypeSyntax array:
                return Rename(array.ElementType);
            case { IsVar: true }:
                return null;
            case var _ when type.HasDirectivesInside() || !counterpart.Old.Same(code.SymbolOf(type)):
                return new($"has its type written as {Reasons.Quote(type)}, which the fix cannot change", type.GetLocation());
            default:
                _result.TypeNames.Add(type);
                return Reasons.Generated(type, code.CancellationToken);
        }
    }
}
