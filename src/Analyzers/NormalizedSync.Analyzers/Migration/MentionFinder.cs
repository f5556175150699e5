using System.Collections.Concurrent;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;

namespace NormalizedSync.Analyzers.Migration;

/// <summary>
/// Finds the mentions of a name. It searches the text, not the tree: that is faster, and it also sees the code that this
/// build leaves out but another target framework or configuration compiles.
/// </summary>
internal sealed class MentionFinder(Compilation compilation, Func<SyntaxTree, SemanticModel> modelOf)
{
    private readonly ConcurrentDictionary<string, Mentions> _everywhere = new();
    private readonly ConcurrentDictionary<string, Location?> _quoted = new();
    private readonly Lazy<WordIndex> _words = new(() => new WordIndex(compilation.SyntaxTrees));

    public IEnumerable<SyntaxTree> TreesWith(string word) => _words.Value.TreesWith(word);

    public Mentions InNode(SyntaxNode scope, string name, CancellationToken cancellationToken)
    {
        var mentions = new Mentions();
        Search(scope.SyntaxTree, scope.FullSpan, name, mentions, inactiveOnly: false, cancellationToken);
        return mentions;
    }

    public Mentions InType(INamedTypeSymbol type, string name, CancellationToken cancellationToken)
    {
        var mentions = new Mentions();
        var isPartial = false;
        foreach (var reference in type.DeclaringSyntaxReferences)
        {
            var part = reference.GetSyntax(cancellationToken);
            isPartial |= part.IsPartial();
            Search(part.SyntaxTree, part.FullSpan, name, mentions, inactiveOnly: false, cancellationToken);
        }

        // A whole further part may stand inside an inactive #if, in any file.
        foreach (var tree in isPartial ? TreesWith(type.Name) : [])
        {
            if (tree.GetRoot(cancellationToken) is { ContainsDirectives: true } root)
            {
                Search(tree, root.FullSpan, name, mentions, inactiveOnly: true, cancellationToken);
            }
        }

        return mentions;
    }

    public Mentions Everywhere(string name, CancellationToken cancellationToken) => _everywhere.GetOrAdd(name, _ =>
    {
        var mentions = new Mentions();
        foreach (var tree in TreesWith(name))
        {
            Search(tree, new TextSpan(0, tree.Length), name, mentions, inactiveOnly: false, cancellationToken);
        }

        return mentions;
    });

    /// <summary>A string anywhere in the project that is the name, or an <c>[UnsafeAccessor]</c> that is called after it.</summary>
    public Location? QuotedAnywhere(string name, CancellationToken cancellationToken) => _quoted.GetOrAdd(name, _ => (
        from tree in TreesWith(name)
        let source = tree.GetText(cancellationToken)
        from position in WordIndex.Find(source.ToString(), name)
        where position > 0 && position + name.Length < source.Length && source[position + name.Length] switch
        {
            '"' or '>' => OutsideText.NamesIn(source.Lines.GetLineFromPosition(position).ToString()).Contains(name),
            '(' => tree.GetRoot(cancellationToken).FindToken(position).Parent is MethodDeclarationSyntax accessor && accessor.Modifiers.Any(SyntaxKind.ExternKeyword),
            _ => false,
        }
        select Location.Create(tree, new TextSpan(position, name.Length))).FirstOrDefault());

    private void Search(SyntaxTree tree, TextSpan span, string name, Mentions mentions, bool inactiveOnly, CancellationToken cancellationToken)
    {
        var source = tree.GetText(cancellationToken);
        var root = tree.GetRoot(cancellationToken);
        foreach (var position in WordIndex.Find(source.ToString(span), name).Select(offset => span.Start + offset))
        {
            var token = root.FindToken(position);
            if (token.Span.Contains(position))
            {
                if (!inactiveOnly && token.ValueText == name)
                {
                    Record(token, mentions, cancellationToken);
                }
            }
            else if (root.FindTrivia(position).IsKind(SyntaxKind.DisabledTextTrivia))
            {
                var line = source.Lines.GetLineFromPosition(position);
                mentions.Inactive.Add(new(
                    Location.Create(tree, new TextSpan(position, name.Length)),
                    source.ToString(TextSpan.FromBounds(line.Start, position)),
                    source.ToString(TextSpan.FromBounds(position + name.Length, line.End))));
            }
        }
    }

    private void Record(SyntaxToken token, Mentions mentions, CancellationToken cancellationToken)
    {
        if (token.Parent is LiteralExpressionSyntax)
        {
            mentions.Quoted ??= token.GetLocation();
        }
        else if (token.Parent is SimpleNameSyntax { Parent: not NameColonSyntax { Parent: ArgumentSyntax } } name)
        {
            var info = modelOf(name.SyntaxTree).GetSymbolInfo(name, cancellationToken);
            if (info.Symbol?.OriginalDefinition is not { } symbol)
            {
                mentions.Unbound ??= token.GetLocation();
            }
            else if (mentions.Bound.TryGetValue(symbol, out var known))
            {
                known.Add(name);
            }
            else
            {
                mentions.Bound.Add(symbol, [name]);
            }
        }
    }
}
