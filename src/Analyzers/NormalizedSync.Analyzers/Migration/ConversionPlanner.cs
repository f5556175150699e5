using System.Collections.Concurrent;
using System.Runtime.CompilerServices;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Diagnostics;
using Microsoft.CodeAnalysis.Operations;
using NormalizedSync.Analyzers.Waits;

namespace NormalizedSync.Analyzers.Migration;

/// <summary>Decides whether a lock or a primitive can be converted, and if not, why. In doubt the answer is no.</summary>
internal sealed class ConversionPlanner
{
    private static readonly ConditionalWeakTable<Compilation, ConversionPlanner> s_planners = new();

    private readonly ConcurrentDictionary<ISymbol, Verdict> _verdicts = new(SymbolEqualityComparer.Default);
    private readonly ProjectFacts _project;
    private readonly AnalyzerConfigOptionsProvider _options;

    private ConversionPlanner(Compilation compilation, AnalyzerOptions options)
    {
        _project = new ProjectFacts(compilation, options);
        _options = options.AnalyzerConfigOptionsProvider;
        Candidates = new Candidates(_project);
    }

    public Candidates Candidates { get; }

    /// <summary>The planner that all rules and fixes share for a compilation.</summary>
    public static ConversionPlanner For(Compilation compilation, AnalyzerOptions options) =>
        s_planners.GetValue(compilation, _ => new(compilation, options)) is var shared && shared._options == options.AnalyzerConfigOptionsProvider ? shared : new(compilation, options);

    public CodeView View(CancellationToken cancellationToken) => new(_project, cancellationToken);

    /// <summary>Plans a variable declaration, an auto-property, a class that locks <c>this</c>, or the <c>SpinWait.SpinUntil</c> of a call.</summary>
    public Conversion? Plan(SyntaxNode node, CancellationToken cancellationToken)
    {
        var code = View(cancellationToken);
        if (node is InvocationExpressionSyntax call)
        {
            return code.SymbolOf(call) is IMethodSymbol { IsStatic: true, Name: "SpinUntil" } method
                && Counterpart.Of(method.ContainingType, _project.Compilation) is { } counterpart
                && counterpart.Keeps(method)
                && UseChecker.HaveOwnTypes(call.ArgumentList, skip: 1)
                && code.OperationOf(call) is IInvocationOperation wait
                && !new SpinUntilCall(wait, new SourceReader(_project.Compilation), cancellationToken).Bodies.Any(body => CountedRounds.StepIn(body) is not null)
                    ? new Retyping(counterpart)
                    : null;
        }

        var declared = node is VariableDeclarationSyntax declaration ? declaration.Variables.FirstOrDefault() : node as MemberDeclarationSyntax as SyntaxNode;
        return (declared is not null && code.Declared(declared) is { } symbol ? Plan(symbol, code) : null) switch
        {
            Retyping retyping => retyping.TypeNames.Count > 0 && retyping.Declarations.Contains(node) ? retyping : null,
            var other => other as Conversion,
        };
    }

    /// <summary>Why NSYNC101 leaves the object of a <c>lock</c> statement alone, or null if it converts it.</summary>
    public Obstacle? WhyNotLock(ExpressionSyntax locked, CodeView code)
    {
        var type = code.TypeOf(locked);
        var symbol = locked is ThisExpressionSyntax ? type : code.SymbolOf(locked is ConditionalAccessExpressionSyntax access ? access.WhenNotNull : locked)?.OriginalDefinition;
        if (symbol is IPropertySymbol { Name: "SyncRoot", DeclaringSyntaxReferences.IsEmpty: true })
        {
            return new("may be locked by any code that has its owner");
        }

        if (Counterpart.Of(type, _project.Compilation) is { IsLock: true } counterpart)
        {
            var isVariable = counterpart.Old.Same(symbol.ValueType()) && symbol is not (IPropertySymbol { IsIndexer: true } or IMethodSymbol { MethodKind: MethodKind.Constructor });
            return Unreported(isVariable ? Plan(symbol!, code) : new VariableGroup(code, counterpart).Plan(locked), code);
        }

        return symbol switch
        {
            _ when locked is TypeOfExpressionSyntax || type?.SpecialType == SpecialType.System_String => new("is shared by the whole process", null, Reasons.OthersMayLock),
            INamedTypeSymbol => Plan(symbol, code) as Obstacle,
            ILocalSymbol or IFieldSymbol or IPropertySymbol or IParameterSymbol =>
                (Counterpart.OfVariable(symbol, _project.Compilation) is null ? Plan(symbol, code) : new AddedLockPlanner(code).PlanVariable(symbol)) as Obstacle,
            _ => new("is computed, not a variable", null, "other code may hold the same object"),
        };
    }

    /// <summary>Why NSYNC102 leaves a new primitive alone, or null if it converts it.</summary>
    public Obstacle? WhyNotPrimitive(ExpressionSyntax creation, ISymbol? holder, Counterpart counterpart, CodeView code) =>
        Unreported(counterpart.Old.Same(holder.ValueType()) ? Plan(holder!, code) : new VariableGroup(code, counterpart).Plan(creation), code);

    private Verdict Plan(ISymbol symbol, CodeView code) => _verdicts.GetOrAdd(symbol.OriginalDefinition, definition => definition switch
    {
        INamedTypeSymbol type => new AddedLockPlanner(code).PlanThis(type),
        _ when Counterpart.OfVariable(definition, _project.Compilation) is { } counterpart => new VariableGroup(code, counterpart).Plan(definition),
        _ => new AddedLockPlanner(code).PlanVariable(definition),
    });

    // A safe change still needs a declaration at which its rule offers it.
    private Obstacle? Unreported(Verdict verdict, CodeView code) => verdict is not Retyping retyping
        ? verdict as Obstacle
        : retyping.TypeNames.Count > 0 && retyping.Declarations.Any(declaration => (retyping.Counterpart.IsLock
            ? Candidates.Locks(declaration.SyntaxTree, code.CancellationToken)
            : Candidates.Primitives(declaration.SyntaxTree, code.CancellationToken)).Contains(declaration))
            ? null
            : new("is not kept in a field or local that is declared with its type");
}
