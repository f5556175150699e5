using System.Reflection;
using System.Text.RegularExpressions;
using Microsoft.CodeAnalysis;

namespace NormalizedSync.Analyzers.Routing;

/// <summary>
/// Adds an internal <c>System.Threading.Monitor</c> to a C# project, to which the compiler then binds <c>lock</c>.
/// A build can skip analyzers but not generators, so it also reports the errors that guard mutual exclusion.
/// </summary>
[Generator(LanguageNames.CSharp, LanguageNames.VisualBasic)]
public sealed class RoutingGenerator : IIncrementalGenerator
{
    public void Initialize(IncrementalGeneratorInitializationContext context)
    {
        // Every step yields a class. The compiler has to JIT its pipeline anew for each struct, which cost more than all of the work here.
        var lockingRazorFile = context.AdditionalTextsProvider
            .Select(static (file, token) => IsRazor(file.Path) && MayLock(file.GetText(token)?.ToString() ?? "") ? file.Path : null)
            .Collect()
            .Select(static (paths, _) => paths.FirstOrDefault(path => path is not null));

        var options = context.AnalyzerConfigOptionsProvider
            .Combine(lockingRazorFile)
            .Select(static (input, _) => RoutingOptions.Read(input.Left) with { RazorMayLock = input.Right is not null });

        var plan = context.CompilationProvider.Combine(options).Select(static (input, token) => Decide(input.Left, input.Right, token));

        // Only the text reaches this output, so an edit that leaves it equal does not run it or add a new tree.
        context.RegisterSourceOutput(plan.Select(static (plan, _) => plan.Source), static (output, source) =>
        {
            if (source is not null)
            {
                output.AddSource("Monitor.g.cs", source);
            }
        });

        context.RegisterSourceOutput(plan.SelectMany(static (plan, _) => plan.Errors), static (output, error) => output.ReportDiagnostic(error));

        // These read the project's code, and change nothing that an editor shows.
        context.RegisterImplementationSourceOutput(plan.Combine(context.CompilationProvider).Combine(options), static (output, input) =>
            Check(output, input.Left.Right, routed: input.Left.Left.Source is not null, input.Right));
    }

    private static void Check(SourceProductionContext output, Compilation compilation, bool routed, RoutingOptions options)
    {
        var token = output.CancellationToken;
        try
        {
            var lostTypes = new LostTypes(compilation, routed, token);
            if (routed && compilation.GetTypeByMetadataName(typeof(AssemblyMetadataAttribute).FullName) is not null)
            {
                output.AddSource("Keeps.g.cs", RoutedAssemblies.Describe(compilation, lostTypes, token));
            }

            if (options.AnalyzersSkipped)
            {
                ExclusionAnalyzer.Run(compilation, lostTypes, output.ReportDiagnostic, token);
            }
        }
        catch (Exception e) when (!token.IsCancellationRequested)
        {
            // The compiler would drop the Monitor too, and only warn.
            output.ReportDiagnostic(CompilerCheck.Failed(e));
        }
    }

    private static Plan Decide(Compilation compilation, RoutingOptions options, CancellationToken token)
    {
        if (RoutingSymbols.FindNormalizedMonitor(compilation) is not { } target)
        {
            return new Plan(null, []);
        }

        if (compilation.Language == LanguageNames.CSharp && options.Forced != false)
        {
            var monitors = compilation.GetTypesByMetadataName(RoutingSymbols.MonitorMetadataName);
            var nameIsFree = !monitors.Any(monitor => SymbolEqualityComparer.Default.Equals(monitor.ContainingAssembly, compilation.Assembly));
            if (nameIsFree && monitors.FirstOrDefault(monitor => monitor.DeclaredAccessibility == Accessibility.Public) is { } runtime)
            {
                var route = options.Forced == true
                    || options.DirectReference
                    || options.RazorMayLock
                    || monitors.Any(monitor => RoutingSymbols.IsRoutedMonitor(monitor) && monitor.ContainingAssembly.GivesAccessTo(compilation.Assembly))
                    || LockSearch.NamesLock(compilation, token)
                    || LockSearch.Uses(compilation, token).Any(use => use.IsNormalizedLock || use.IsUnresolved);
                var source = route ? MonitorSource.Write(compilation, runtime, target) : null;
                return new Plan(source, source is not null && CompilerCheck.Run(compilation, source, token) is { } error ? [error] : []);
            }
        }

        return new Plan(null, LockSearch.Uses(compilation, token)
            .Where(use => use.IsNormalizedLock)
            .Select(use => UnroutedLockRule.Create(use, compilation, options))
            .ToList());
    }

    private static bool IsRazor(string path) =>
        path.EndsWith(".razor", StringComparison.OrdinalIgnoreCase) || path.EndsWith(".cshtml", StringComparison.OrdinalIgnoreCase);

    // Razor's code is another generator's output, which this one cannot see, so the words have to do.
    private static bool MayLock(string razor) => Regex.IsMatch(razor, @"\block\s*[(/]|\bMonitor\b|\bNormalizedLock\b");

    private sealed record Plan(string? Source, List<Diagnostic> Errors);
}
