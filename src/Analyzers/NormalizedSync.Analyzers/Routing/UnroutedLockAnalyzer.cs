using System.Collections.Immutable;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Diagnostics;

namespace NormalizedSync.Analyzers.Routing;

/// <summary>
/// NSYNC201 on the finished compilation. Unlike <see cref="RoutingGenerator"/> it sees other generators' output, and it is what
/// <c>dotnet format</c> asks.
/// </summary>
[DiagnosticAnalyzer(LanguageNames.CSharp, LanguageNames.VisualBasic)]
public sealed class UnroutedLockAnalyzer : DiagnosticAnalyzer
{
    // Only the generator reports the second, and an editor shows a rule only if an analyzer lists it.
    public override ImmutableArray<DiagnosticDescriptor> SupportedDiagnostics { get; } = ImmutableArray.Create(UnroutedLockRule.Descriptor, CompilerCheck.Descriptor);

    public override void Initialize(AnalysisContext context)
    {
        context.EnableConcurrentExecution();
        context.ConfigureGeneratedCodeAnalysis(GeneratedCodeAnalysisFlags.Analyze | GeneratedCodeAnalysisFlags.ReportDiagnostics);
        context.RegisterCompilationStartAction(static start =>
        {
            if (!LockSearch.MayHoldLock(start.Compilation))
            {
                return;
            }

            if (!RoutingSymbols.IsRouted(start.Compilation))
            {
                start.RegisterOperationAction(Check, OperationKind.Lock, OperationKind.Invocation, OperationKind.MethodReference);
            }
            else if (start.Compilation.References.Any(reference => !reference.Properties.Aliases.IsEmpty))
            {
                // Only an extern alias can still name the runtime's Monitor.
                start.RegisterOperationAction(Check, OperationKind.Invocation, OperationKind.MethodReference);
            }
        });
    }

    private static void Check(OperationAnalysisContext context)
    {
        if (MonitorUse.From(context.Operation) is { IsNormalizedLock: true } use)
        {
            context.ReportDiagnostic(UnroutedLockRule.Create(use, context.Compilation, RoutingOptions.Read(context.Options.AnalyzerConfigOptionsProvider)));
        }
    }
}
