using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Operations;

namespace NormalizedSync.Analyzers.Routing;

/// <summary>Finds what a compilation locks, binding only the code around the <see cref="LockWords"/>.</summary>
internal static class LockSearch
{
    /// <summary>From a method's name to its call: the name, the member access, the invocation.</summary>
    private const int NodesAboveWord = 3;

    /// <summary>
    /// False if no expression can be a NormalizedLock: the source never spells the name, and no reference could hand one out.
    /// Visual Basic can give the type another name in the project file.
    /// </summary>
    public static bool MayHoldLock(Compilation compilation) =>
        RoutingSymbols.FindNormalizedMonitor(compilation) is not null
        && (compilation.Language == LanguageNames.VisualBasic
            || compilation.SourceModule.ReferencedAssemblySymbols.SelectMany(assembly => assembly.Modules)
                .Any(module => module.ReferencedAssemblies.Any(identity => identity.Name == Symbols.Library))
            || compilation.SyntaxTrees.Any(tree => LockWords.Of(tree).LockTypes.Length > 0));

    public static bool NamesLock(Compilation compilation, CancellationToken token) =>
        compilation.SyntaxTrees.Any(tree => LockWords.Of(tree).LockTypes.Any(word =>
        {
            var name = compilation.GetSemanticModel(tree).GetSymbolInfo(word.Parent!, token).Symbol;
            return RoutingSymbols.IsLock(name as ITypeSymbol);
        }));

    public static IEnumerable<MonitorUse> Uses(Compilation compilation, CancellationToken token)
    {
        // After `using static` or an alias, which may be global, a call need not spell Monitor. Visual Basic can import in the project file.
        var anyName = compilation.Language == LanguageNames.VisualBasic
            || compilation.SyntaxTrees.Any(tree => LockWords.Of(tree).Monitors.Any(word => word.GetNextToken().Text == ";"));

        foreach (var tree in compilation.SyntaxTrees)
        {
            token.ThrowIfCancellationRequested();
            var words = LockWords.Of(tree);
            var methods = anyName ? words.MonitorMethods : words.Monitors.Select(word => word.GetNextToken()).Where(dot => dot.Text == ".").Select(dot => dot.GetNextToken());

            SemanticModel? model = null;
            var seen = new HashSet<SyntaxNode>();
            foreach (var word in words.Keywords.Concat(methods))
            {
                if (UseAt(word, model ??= compilation.GetSemanticModel(tree), token) is { } use && seen.Add(use.Syntax))
                {
                    yield return use;
                }
            }
        }
    }

    private static MonitorUse? UseAt(SyntaxToken word, SemanticModel model, CancellationToken token)
    {
        foreach (var node in word.Parent?.AncestorsAndSelf().Take(NodesAboveWord) ?? [])
        {
            var operation = model.GetOperation(node, token);
            if ((MonitorUse.From(operation) ?? UnresolvedCall(operation, model, token)) is { } use)
            {
                return use;
            }
        }

        return null;
    }

    private static MonitorUse? UnresolvedCall(IOperation? operation, SemanticModel model, CancellationToken token)
    {
        if (operation is not IInvalidOperation)
        {
            return null;
        }

        var callee = model.GetSymbolInfo(operation.Syntax, token);
        return RoutingSymbols.IsMonitor((callee.Symbol ?? callee.CandidateSymbols.FirstOrDefault())?.ContainingType)
            && operation.ChildOperations.FirstOrDefault(child => child.Type is { TypeKind: TypeKind.Error }) is { } argument
                ? new MonitorUse(argument.Syntax, argument.Type)
                : null;
    }
}
