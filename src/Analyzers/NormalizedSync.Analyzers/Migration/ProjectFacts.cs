using System.Collections.Concurrent;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Diagnostics;
using NormalizedSync.Analyzers.Routing;

namespace NormalizedSync.Analyzers.Migration;

/// <summary>What all the plans for one compilation share. Each fact is worked out when it is first needed.</summary>
internal sealed class ProjectFacts
{
    private readonly ConcurrentDictionary<SyntaxTree, WeakReference<SemanticModel>> _models = new();
    private readonly Lazy<bool> _hasFriends;
    private readonly Lazy<Obstacle?> _unrouted;
    private readonly Lazy<ILookup<string, string>> _aliases;
    private readonly Lazy<OutsideText> _outside;
    private FieldCopies? _copies;
    private PolledLocks? _polled;

    public ProjectFacts(Compilation compilation, AnalyzerOptions options)
    {
        Compilation = compilation;
        Finder = new MentionFinder(compilation, ModelOf);
        _hasFriends = new(() => compilation.Assembly.HasFriends()
            || compilation.SyntaxTrees.SelectMany(tree => tree.GetRoot().InactiveCode()).Any(trivia => trivia.ToString().Contains("InternalsVisibleTo")));
        _unrouted = new(() => WhyUnrouted(compilation, options));
        _aliases = new(() => Aliases(compilation));
        _outside = new(() => new OutsideText(options.AdditionalFiles));
    }

    public Compilation Compilation { get; }

    public MentionFinder Finder { get; }

    public bool HasFriends => _hasFriends.Value;

    /// <summary>Why a <c>lock</c> in this project could not reach a NormalizedLock.</summary>
    public Obstacle? Unrouted => _unrouted.Value;

    public OutsideText Outside => _outside.Value;

    public PolledLocks Polled(CancellationToken cancellationToken) => _polled ??= new PolledLocks(new CodeView(this, cancellationToken));

    public FieldCopies Copies(CancellationToken cancellationToken) => _copies ??= new FieldCopies(new CodeView(this, cancellationToken));

    public IEnumerable<string> WithAliases(string[] types) => types.Concat(types.SelectMany(type => _aliases.Value[type])).Distinct();

    public SemanticModel ModelOf(SyntaxTree tree)
    {
        if (_models.TryGetValue(tree, out var known) && known.TryGetTarget(out var model))
        {
            return model;
        }

        model = Compilation.GetSemanticModel(tree);
        _models[tree] = new(model);
        return model;
    }

    private static ILookup<string, string> Aliases(Compilation compilation) => compilation.SyntaxTrees
        .Select(tree => tree.GetCompilationUnitRoot())
        .SelectMany(root => root.Usings.Concat(root.Members.OfType<BaseNamespaceDeclarationSyntax>().SelectMany(space => space.Usings)))
        .Where(directive => directive.Alias is not null)
        .ToLookup(directive => directive.NamespaceOrType.GetLastToken().ValueText, directive => directive.Alias!.Name.Identifier.ValueText);

    private static Obstacle? WhyUnrouted(Compilation compilation, AnalyzerOptions options)
    {
        const string Consequence = "its lock statements cannot be routed";
        if (RoutingOptions.Read(options.AnalyzerConfigOptionsProvider).Forced == false)
        {
            return new("is in a project that sets NormalizedSyncRouteMonitor to false", null, Consequence);
        }

        return compilation.Assembly.GetTypeByMetadataName(RoutingSymbols.MonitorMetadataName) is { } monitor && !RoutingSymbols.IsRoutedMonitor(monitor)
            ? new("is in a project that declares its own System.Threading.Monitor", monitor.Locations[0], Consequence)
            : null;
    }
}
