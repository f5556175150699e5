using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CodeActions;
using Microsoft.CodeAnalysis.CodeFixes;
using Microsoft.CodeAnalysis.Text;

namespace NormalizedSync.CodeFixes.Editing;

/// <summary>Turns proposals into code actions, once every project that compiles the file has agreed to them.</summary>
public abstract class EditingFixProvider : CodeFixProvider
{
    // "Fix all" on the first action takes the best fix at each place, which need not be the same one.
    private const string BestKey = "Best";

    /// <summary>Whether an edit needs the vote of every target that compiles its place, and not only their consent to the proposal.</summary>
    private protected virtual bool NeedsSameEdits => false;

    public sealed override FixAllProvider GetFixAllProvider() => new EveryDiagnostic(this);

    public sealed override async Task RegisterCodeFixesAsync(CodeFixContext context)
    {
        foreach (var diagnostic in context.Diagnostics)
        {
            var proposals = await AgreedProposalsAsync(context.Document, diagnostic.Location.SourceSpan, context.CancellationToken).ConfigureAwait(false);
            foreach (var proposal in proposals)
            {
                context.RegisterCodeFix(
                    CodeAction.Create(
                        proposal.Title,
                        token => ApplyAsync(proposal, context.Document.Project.Solution, token),
                        proposal == proposals[0] ? BestKey : proposal.Title),
                    diagnostic);
            }
        }
    }

    /// <summary>The fixes that are right for this project, the best first.</summary>
    private protected abstract IEnumerable<Proposal> Propose(FixSite site);

    /// <summary>The node to ask about in a target that leaves the diagnostic's own place out, if it has one that plays the same part.</summary>
    private protected virtual SyntaxNode? StandIn(SyntaxNode root, TextSpan inactive) => null;

    private static Task<Solution> ApplyAsync(Proposal proposal, Solution solution, CancellationToken cancellationToken)
    {
        var edits = new EditSet(solution);
        edits.Add(proposal);
        return edits.ApplyAsync(cancellationToken);
    }

    private async Task<List<Proposal>> AgreedProposalsAsync(Document document, TextSpan span, CancellationToken cancellationToken)
    {
        List<Proposal>? agreed = null;
        var asked = new HashSet<ProjectId>();
        foreach (var copy in document.Copies())
        {
            if (await copy.GetSyntaxRootAsync(cancellationToken).ConfigureAwait(false) is not { } root || !root.FullSpan.Contains(span))
            {
                return [];
            }

            if ((Layout.IsActive(root, span.Start) ? root.FindNode(span, getInnermostNodeForTie: true) : StandIn(root, span)) is not { } node)
            {
                continue;
            }

            var model = (await copy.GetSemanticModelAsync(cancellationToken).ConfigureAwait(false))!;
            var own = Propose(new FixSite(node, model, copy.Project.AnalyzerOptions, cancellationToken)).ToList();
            agreed = agreed?.Join(own, known => known.Title, other => other.Title, (known, other) => known with { Edits = [.. known.Edits, .. other.Edits] }).ToList() ?? own;
            asked.Add(copy.Project.Id);
        }

        var safe = new List<Proposal>();
        foreach (var proposal in agreed ?? [])
        {
            if (await TouchesOnlyAsync(proposal, asked, document.Project.Solution, cancellationToken).ConfigureAwait(false))
            {
                safe.Add(proposal);
            }
        }

        return safe;
    }

    // An edit in another file may be compiled by a project that has a different declaration.
    private async Task<bool> TouchesOnlyAsync(Proposal proposal, HashSet<ProjectId> projects, Solution solution, CancellationToken cancellationToken)
    {
        var votes = new HashSet<(DocumentId?, TextSpan, string)>(proposal.Edits.Select(edit => (solution.GetDocumentId(edit.Tree), edit.Span, edit.Text)));
        foreach (var edit in proposal.Edits)
        {
            if (solution.GetDocument(edit.Tree) is not { } document || document is SourceGeneratedDocument
                || !(await document.CompiledCopiesAsync(edit.Span.Start, cancellationToken).ConfigureAwait(false))
                    .All(copy => NeedsSameEdits ? votes.Contains((copy.Id, edit.Span, edit.Text)) : projects.Contains(copy.Project.Id)))
            {
                return false;
            }
        }

        return new EditSet(solution).Add(proposal);
    }

    private sealed class EveryDiagnostic(EditingFixProvider provider) : FixAllProvider
    {
        public override async Task<CodeAction?> GetFixAsync(FixAllContext context)
        {
            var edits = new EditSet(context.Solution);
            var seen = new HashSet<(DocumentId, TextSpan)>();
            foreach (var diagnostic in await DiagnosticsAsync(context).ConfigureAwait(false))
            {
                var span = diagnostic.Location.SourceSpan;
                if (context.Solution.GetDocument(diagnostic.Location.SourceTree) is { Project.Language: LanguageNames.CSharp } document && seen.Add((document.FileId(), span)))
                {
                    var proposals = await provider.AgreedProposalsAsync(document, span, context.CancellationToken).ConfigureAwait(false);
                    if (proposals.Find(proposal => IsWanted(proposal, context.CodeActionEquivalenceKey)) is { } chosen)
                    {
                        edits.Add(chosen);
                    }
                }
            }

            return CodeAction.Create("Fix all", edits.ApplyAsync, context.CodeActionEquivalenceKey);
        }

        // Nobody looks at each place here: dotnet format and migrate come this way too.
        private static bool IsWanted(Proposal proposal, string? key) => !proposal.InsertsAwait && (key is null or BestKey ? !proposal.HasCaveat : key == proposal.Title);

        private static async Task<List<Diagnostic>> DiagnosticsAsync(FixAllContext context)
        {
            if (context.Scope == FixAllScope.Document)
            {
                return [.. await context.GetDocumentDiagnosticsAsync(context.Document!).ConfigureAwait(false)];
            }

            var all = new List<Diagnostic>();
            foreach (var project in context.Scope == FixAllScope.Project ? [context.Project] : context.Solution.Projects)
            {
                all.AddRange(await context.GetAllDiagnosticsAsync(project).ConfigureAwait(false));
            }

            return all;
        }
    }
}
