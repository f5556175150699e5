using System.Collections.Immutable;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Diagnostics;
using Microsoft.CodeAnalysis.Operations;

namespace NormalizedSync.Analyzers.Routing;

/// <summary>Runs NSYNC202 and NSYNC206, as an analyzer or, in a build that skips those, for the generator.</summary>
[DiagnosticAnalyzer(LanguageNames.CSharp, LanguageNames.VisualBasic)]
public sealed class ExclusionAnalyzer : DiagnosticAnalyzer
{
    public override ImmutableArray<DiagnosticDescriptor> SupportedDiagnostics { get; } = ImmutableArray.Create(LostTypes.Descriptor, UnreadScopes.Descriptor);

    public override void Initialize(AnalysisContext context)
    {
        context.EnableConcurrentExecution();
        context.ConfigureGeneratedCodeAnalysis(GeneratedCodeAnalysisFlags.Analyze | GeneratedCodeAnalysisFlags.ReportDiagnostics);
        context.RegisterCompilationStartAction(static start =>
        {
            // An editor keeps these actions after it has cancelled the request that made them.
            var lostTypes = new LostTypes(start.Compilation, RoutingSymbols.IsRouted(start.Compilation), CancellationToken.None);
            start.RegisterOperationAction(
                call => Report(UnreadScopes.At(call.Operation, lostTypes.Flow, call.CancellationToken), call.ReportDiagnostic), OperationKind.Invocation);
            if (LockSearch.MayHoldLock(start.Compilation))
            {
                start.RegisterOperationBlockAction(member => Report(member.OperationBlocks.SelectMany(lostTypes.In), member.ReportDiagnostic));
                start.RegisterSymbolAction(type => Report(lostTypes.In((INamedTypeSymbol)type.Symbol), type.ReportDiagnostic), SymbolKind.NamedType);
            }
        });
    }

    internal static void Run(Compilation compilation, LostTypes lostTypes, Action<Diagnostic> report, CancellationToken token)
    {
        var mayHoldLock = LockSearch.MayHoldLock(compilation);
        var withLocks = !mayHoldLock ? [] : compilation.Language == LanguageNames.CSharp ? LockNames.FilesOf(compilation, token) : compilation.SyntaxTrees;
        var bodies = withLocks.Union(compilation.SyntaxTrees.Where(UnreadScopes.MayBeIn)).AsParallel().AsOrdered().WithCancellation(token)
            .SelectMany(tree => lostTypes.Flow.Bodies(tree.GetRoot(token)));
        Report(bodies.SelectMany(body => lostTypes.In(body).Concat(body.Descendants().SelectMany(call => UnreadScopes.At(call, lostTypes.Flow, token)))), report);
        Report(mayHoldLock ? compilation.Assembly.GlobalNamespace.AllTypes().SelectMany(lostTypes.In) : [], report);
    }

    private static void Report(IEnumerable<Diagnostic> errors, Action<Diagnostic> report)
    {
        foreach (var error in errors)
        {
            report(error);
        }
    }
}
