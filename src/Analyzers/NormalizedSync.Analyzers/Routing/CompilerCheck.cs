using System.Reflection.Metadata;
using System.Reflection.PortableExecutable;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

namespace NormalizedSync.Analyzers.Routing;

/// <summary>
/// NSYNC205. No specification says that <c>lock</c> binds to a Monitor of the project's own, so the compiler that is running is asked
/// to compile one. The package's targets report the same error for a compiler that is too old to load the generator.
/// </summary>
public static class CompilerCheck
{
    internal static readonly DiagnosticDescriptor Descriptor = Rule.Create(
        "NSYNC205",
        "This compiler cannot route lock",
        "A lock statement on a NormalizedLock could take the runtime's monitor, because {0}. Update NormalizedSync, or set NormalizedSyncRouteMonitor to false and call EnterScope().",
        "Reliability",
        DiagnosticSeverity.Error,
        "A lock statement reaches a NormalizedLock only if the compiler prefers the project's own Monitor to the runtime's.");

    /// <summary>The answer is the compiler's, so it holds for every project that this process compiles.</summary>
    private static volatile bool s_hasPassed;

    /// <summary>Whether a <c>lock</c> beside <paramref name="monitor"/> calls another assembly's Monitor. Null if that does not compile.</summary>
    public static bool? CallsRuntimeMonitor(Compilation project, string monitor, CancellationToken token)
    {
        var syntax = project.SyntaxTrees.FirstOrDefault()?.Options as CSharpParseOptions;
        var probe = CSharpCompilation.Create(
            "Probe",
            new[] { monitor, "class Probe { void Run(object gate) { lock (gate) { } } }" }.Select(text => CSharpSyntaxTree.ParseText(text, syntax, cancellationToken: token)),
            project.References,
            new CSharpCompilationOptions(OutputKind.DynamicallyLinkedLibrary, assemblyIdentityComparer: project.Options.AssemblyIdentityComparer));

        using var image = new MemoryStream();
        if (!probe.Emit(image, cancellationToken: token).Success)
        {
            return null;
        }

        image.Position = 0;
        using var file = new PEReader(image);
        var metadata = file.GetMetadataReader();
        return metadata.TypeReferences.Any(type => metadata.StringComparer.Equals(metadata.GetTypeReference(type).Name, RoutingSymbols.MonitorName));
    }

    internal static Diagnostic? Run(Compilation project, string monitor, CancellationToken token)
    {
        var fails = s_hasPassed ? false : CallsRuntimeMonitor(project, monitor, token);
        s_hasPassed |= fails == false;
        return fails == true ? Diagnostic.Create(Descriptor, Location.None, "this compiler does not bind lock to the generated Monitor") : null;
    }

    internal static Diagnostic Failed(Exception error) => Diagnostic.Create(Descriptor, Location.None, $"the generator failed with {error.GetBaseException()}");
}
