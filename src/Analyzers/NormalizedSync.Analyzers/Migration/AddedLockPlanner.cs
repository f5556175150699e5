using System.Text.RegularExpressions;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Operations;

namespace NormalizedSync.Analyzers.Migration;

/// <summary>
/// Plans a new lock for an object that has another job, such as a collection or <c>this</c>. Exclusion is kept if there is exactly one
/// new lock for each such object, and every piece of code that can lock the object changes.
/// </summary>
internal sealed class AddedLockPlanner(CodeView code)
{
    private readonly List<ExpressionSyntax> _locks = [];
    private bool _hasInstances;

    public Verdict PlanVariable(ISymbol variable)
    {
        if (WhyNot(variable) is { } unfit)
        {
            return unfit;
        }

        if (code.DeclarationOf(variable) is not VariableDeclaratorSyntax { Parent: VariableDeclarationSyntax { Variables.Count: 1, Parent: { ContainsDiagnostics: false } anchor } } declarator
            || anchor is not (FieldDeclarationSyntax or LocalDeclarationStatementSyntax { Parent: BlockSyntax })
            || anchor.HasDirectivesInside())
        {
            return new Obstacle("has no declaration of its own that a new lock could follow", variable.Locations[0]);
        }

        var values = declarator.Initializer is { } initializer ? new List<ExpressionSyntax> { initializer.Value } : [];
        var others = new List<ExpressionSyntax>();
        var inactive = new List<InactiveMention>();
        var obstacle = code.CheckUses(variable, name => Sort(variable, name, values, others), mention =>
        {
            inactive.Add(mention);
            return true;
        });
        var escapes = new EscapeChecker(code, hasViews: values.Any(value => KnownTypes.NeverLocksItself(CreatedType(value))))
        {
            KeepsNodes = variable is IFieldSymbol field && values.Any(value => CreatedType(value)?.Name == "LinkedList") && KeepsNodes(field.ContainingType),
        };
        obstacle ??= Obstacle.First(values, CheckCreation)
            ?? Obstacle.First(others, escapes.Check)
            ?? Obstacle.First(inactive, mention => escapes.AcceptsInactive(mention, variable.ValueType()!) ? null : Reasons.Inactive("is used in", mention.Place))
            ?? (values.Count == 0 ? new Obstacle("is not created by any code in sight", variable.Locations[0], "reflection may set it") : null)
            ?? (others.Count == 0 ? new Obstacle("has no use but to be locked", variable.Locations[0], "declare it as a NormalizedLock") : null)
            ?? (variable is IFieldSymbol ? Owners.WhyNoNewField(code, variable.ContainingType) : null);
        return obstacle ?? Finish(anchor, variable, variable.Name + "Lock");
    }

    public Verdict PlanThis(INamedTypeSymbol type)
    {
        var container = CodeView.PrivateScope(type);
        var obstacle = code.Exposure(type)
            ?? (type.IsSealed || container is not null ? null : new Obstacle("is not sealed", type.Locations[0], "a derived class may lock it"))
            ?? Obstacle.First(type.GetMembers("Finalize"), finalizer => new("has a finalizer", finalizer.Locations[0], "it may be locked before a new field is set"))
            ?? Obstacle.First(type.AllInterfaces, contract => contract.SpecialType == SpecialType.System_Collections_IEnumerable
                ? new("is a collection", type.Locations[0], "an initializer may pass it to an extension method")
                : null)
            ?? SelfUses.Check(code, type, _locks);
        var escapes = new EscapeChecker(code, hasViews: false, type);
        var isConfined = obstacle is null && container is not null && IsConfined(type, container);
        return obstacle?.After($"is a {type.Name}, which")
            ?? Owners.WhyNoNewField(code, type)
            ?? code.CheckUses(type, name => isConfined ? null : CheckInstances(name.Whole(), escapes))?.After($"is a {type.Name}, which")
            ?? (_hasInstances ? null : new Obstacle($"is a {type.Name}, which is not created by any code in sight", type.Locations[0], "whatever creates it may lock it"))
            ?? (container is null ? null : Owners.Partial(code, container)?.After($"is a {type.Name}, whose instances belong to {container.Name}, which"))
            ?? Finish(code.DeclarationOf(type)!, type, "_gate");
    }

    // A node leads to its list only through its List property.
    private bool KeepsNodes(INamedTypeSymbol owner)
    {
        static bool ShowsNoList(IOperation node) =>
            node.Parent is not IPropertyReferenceOperation { Property.Name: "List" } list
            || list.Syntax.Parent is BinaryExpressionSyntax { RawKind: (int)SyntaxKind.EqualsExpression or (int)SyntaxKind.NotEqualsExpression }
            || (list.Syntax as ExpressionSyntax)?.IsTestedForNull() == true;

        return code.DeclarationOf(owner) is TypeDeclarationSyntax scope
            && code.Project.Compilation.GetTypeByMetadataName("System.Collections.Generic.LinkedListNode`1") is { } type
            && !scope.InactiveCode().Any(trivia => Regex.IsMatch(trivia.ToString(), @"\.List\b(?!\s*[=!]=)|\b(public|protected|internal)\b.*\bLinkedListNode\b"))
            && new Confinement(code, scope, type).Holds(ShowsNoList, []);
    }

    private bool IsConfined(INamedTypeSymbol type, INamedTypeSymbol container)
    {
        bool IsNotLocked(IOperation instance)
        {
            _hasInstances |= instance is IObjectCreationOperation;
            return instance.Parent is not ILockOperation;
        }

        return code.DeclarationOf(container) is TypeDeclarationSyntax scope && !scope.InactiveCode().Any() && new Confinement(code, scope, type).Holds(IsNotLocked, _locks);
    }

    private Obstacle? WhyNot(ISymbol variable) => variable switch
    {
        IParameterSymbol => new($"is a parameter of {Reasons.NameOf(variable.ContainingSymbol)}", variable.Locations.FirstOrDefault(), "callers may lock the same object"),
        _ when code.DeclarationOf(variable) is null => new("is declared in another assembly", null, Reasons.OthersMayLock),
        not ILocalSymbol when variable.DeclaredAccessibility != Accessibility.Private => Reasons.Visible(variable) with { Consequence = Reasons.OthersMayLock },
        not (ILocalSymbol or IFieldSymbol) => new("is not a field", variable.Locations[0], "it may give a different object each time"),
        IFieldSymbol { IsReadOnly: false } => new("is not readonly", variable.Locations[0], "it may hold different objects over time"),
        ILocalSymbol when code.DeclarationOf(variable) is not VariableDeclaratorSyntax { Initializer.Value: not LiteralExpressionSyntax } =>
            new("is not created where it is declared", variable.Locations[0], "other code may hold the same object"),
        _ when variable.GetAttributes().Any(attribute => attribute.AttributeClass?.Name == nameof(ThreadStaticAttribute)) => new("is [ThreadStatic]", variable.Locations[0]),
        _ when Counterpart.OfVariable(variable, code.Project.Compilation) is { } counterpart =>
            new($"is locked itself, but holds {counterpart.Old.Name} values that have a conversion of their own", variable.Locations[0]),
        _ => Owners.WhyReachable(variable),
    };

    private Obstacle? Sort(ISymbol variable, SimpleNameSyntax name, List<ExpressionSyntax> values, List<ExpressionSyntax> others)
    {
        var value = name.Whole();
        if (value.Parent is LockStatementSyntax || code.IsGivenToMonitor(value))
        {
            _locks.Add(name);
        }
        else if (value.Parent is AssignmentExpressionSyntax assignment && assignment.Left == value)
        {
            // A constructor runs after the new field's initializer. Another field's initializer, or an init accessor, need not.
            if (variable is ILocalSymbol || !assignment.IsKind(SyntaxKind.SimpleAssignmentExpression) || !code.IsDiscarded(assignment)
                || assignment.FirstAncestorOrSelf<ConstructorDeclarationSyntax>() is null)
            {
                return new("is assigned after its declaration", assignment.GetLocation(), "it may hold different objects over time");
            }

            values.Add(assignment.Right);
        }
        else
        {
            others.Add(name);
        }

        return null;
    }

    private ITypeSymbol? CreatedType(ExpressionSyntax value) => value.Strip() switch
    {
        // An empty array may be the shared one.
        CollectionExpressionSyntax list => code.ModelOf(list).GetTypeInfo(list, code.CancellationToken).ConvertedType is { TypeKind: TypeKind.Class } type ? type : null,
        BaseObjectCreationExpressionSyntax creation => code.SymbolOf(creation)?.ContainingType,
        ArrayCreationExpressionSyntax or ImplicitArrayCreationExpressionSyntax => code.TypeOf(value),
        _ => null,
    };

    private Obstacle? CheckCreation(ExpressionSyntax value)
    {
        var model = code.ModelOf(value);
        if (CreatedType(value) is not { } type || model.GetConversion(value, code.CancellationToken).IsUserDefined)
        {
            return Reasons.Foreign(value);
        }

        var selfLocks = new List<ExpressionSyntax>();
        var obstacle = KnownTypes.NeverLocksItself(type) ? null
            : value.Strip() is CollectionExpressionSyntax ? new("may be built by other code", value.GetLocation())
            : SelfUses.Check(code, type, selfLocks) ?? Obstacle.First(selfLocks, self => new("locks itself", self.GetLocation()));
        var elements = (value.Strip() as BaseObjectCreationExpressionSyntax)?.Initializer is { RawKind: (int)SyntaxKind.CollectionInitializerExpression } list ? list.Expressions : default;
        return obstacle?.After($"is a {type.Name}, which") ?? Obstacle.First(elements, element =>
            model.GetCollectionInitializerSymbolInfo(element, code.CancellationToken).Symbol is IMethodSymbol { IsExtensionMethod: false }
                ? null
                : new("is passed to the extension method Add", element.GetLocation(), Reasons.OthersMayLock));
    }

    // Every instance comes from a creation or a variable that names the type, so these mentions lead to all of them.
    private Obstacle? CheckInstances(ExpressionSyntax mention, EscapeChecker escapes)
    {
        Obstacle? CheckVariable(SyntaxNode declaration) => code.Declared(declaration) switch
        {
            IFieldSymbol { DeclaredAccessibility: not (Accessibility.Private or Accessibility.Internal) } field => Reasons.Visible(field).After($"is kept in '{field.Name}', which"),
            { } variable => (Owners.WhyReachable(variable) ?? code.CheckUses(variable, escapes.Check))?.After($"is kept in '{variable.Name}', which"),
            null => Reasons.Escape(code, mention, Reasons.OthersMayLock),
        };

        var place = (mention.Parent is NullableTypeSyntax nullable ? nullable : mention).Parent;
        _hasInstances |= place is ObjectCreationExpressionSyntax or VariableDeclarationSyntax;
        return place switch
        {
            ObjectCreationExpressionSyntax creation => escapes.Check(creation),
            VariableDeclarationSyntax declaration => Obstacle.First(declaration.Variables, CheckVariable),
            ParameterSyntax { Parent.Parent: MethodDeclarationSyntax or ConstructorDeclarationSyntax, Modifiers.Count: 0 } parameter => CheckVariable(parameter),
            MemberAccessExpressionSyntax => null,
            _ => code.IsOnlyNamed(mention) ? null : new($"is named in {Reasons.Quote(mention.Parent!)}", mention.GetLocation(), "its instances cannot all be followed"),
        };
    }

    // A nested type's base class, or a receiver of a derived type, may have a member that would hide the new lock.
    private bool IsTaken(ExpressionSyntax use, string identifier)
    {
        var receiver = (use.Parent as MemberAccessExpressionSyntax)?.Expression ?? (use.Parent is MemberBindingExpressionSyntax { Parent: ConditionalAccessExpressionSyntax access } ? access.Expression : null);
        return !code.ModelOf(use).LookupSymbols(use.SpanStart, receiver is null ? null : code.TypeOf(receiver), identifier).IsEmpty;
    }

    private Verdict Finish(SyntaxNode anchor, ISymbol old, string stem)
    {
        var obstacle = code.Project.Unrouted
            ?? (_locks.Count == 0 ? new Obstacle("is never locked") : null)
            ?? code.Project.Polled(code.CancellationToken).Check(old)
            ?? Obstacle.First(_locks.Append(anchor), node => Reasons.Generated(node, code.CancellationToken));
        if (obstacle is not null)
        {
            return obstacle;
        }

        var owner = old as INamedTypeSymbol ?? old.ContainingType;
        var texts = code.PartsOf(owner).Append(anchor.FirstAncestorOrSelf<MemberDeclarationSyntax>()!).Select(part => part.ToString()).ToList();
        var identifier = stem;
        for (var n = 2; texts.Any(text => WordIndex.Find(text, identifier).Any()) || !code.ModelOf(anchor).LookupSymbols(anchor.Span.End - 1, name: identifier).IsEmpty
            || _locks.Any(use => IsTaken(use, identifier)); n++)
        {
            identifier = stem + n;
        }

        return new AddedLock(anchor, identifier, old is ILocalSymbol ? null : $"{owner.ReportName()}.{identifier}", _locks) { Subjects = { old } };
    }
}
