using System.Collections.Immutable;
using System.Composition;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CodeFixes;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Operations;
using NormalizedSync.Analyzers;
using NormalizedSync.Analyzers.Migration;
using NormalizedSync.Analyzers.Spinners;
using NormalizedSync.CodeFixes.Editing;

namespace NormalizedSync.CodeFixes;

/// <summary>Fixes NSYNC003. The loop stays a loop, since not every condition can move into a lambda.</summary>
[ExportCodeFixProvider(LanguageNames.CSharp), Shared]
public sealed class HandWrittenSpinFix : EditingFixProvider
{
    private const string SpinnerType = Edit.Library + "NormalizedSpinWait";

    // The runtimes that normalize Thread.SpinWait aim at this length for one iteration.
    private const long NanosecondsPerIteration = 37;
    private const long NanosecondsPerTick = 100;

    public override ImmutableArray<string> FixableDiagnosticIds { get; } = ImmutableArray.Create(HandWrittenSpinAnalyzer.Id);

    private protected override IEnumerable<Proposal> Propose(FixSite site)
    {
        var proposal = (site.HasLibrary ? site.Operation : null) switch
        {
            ILoopOperation loop when SpinLoops.IsEmptySpin(loop) => UseSpinner(loop, spinner => Fill(loop.Body.Syntax, $"{spinner}.SpinOnce();")),
            IInvocationOperation call when SpinLoops.IsPause(call) && call.DroppedBy() is { Syntax: var pause } && !pause.HasDirectivesInside() =>
                (SpinLoops.Around(call) is { } loop ? UseSpinner(loop, spinner => Edit.Replace(pause, $"{spinner}.SpinOnce()")) : null) ?? SpinForTime(call, site),
            _ => null,
        };
        return proposal is null ? [] : [proposal];
    }

    private static Proposal? UseSpinner(ILoopOperation loop, Func<string, Edit> spinOnce)
    {
        var statement = loop.Syntax;
        if (!SpinLoops.OnlyWaits(loop) || statement.Parent is not (BlockSyntax or SwitchSectionSyntax or GlobalStatementSyntax) || statement.HasDirectivesInside())
        {
            return null;
        }

        var name = FreshName(loop);
        return new Proposal("Use NormalizedSpinWait.SpinOnce", Edit.InsertBefore(statement, $"var {name} = new {SpinnerType}();"), spinOnce(name));
    }

    // Each waiting loop of a member has its own name, so that "fix all" cannot declare one twice.
    private static string FreshName(ILoopOperation loop)
    {
        var root = loop.Root();
        var text = root.Syntax.ToString();
        var rank = root.Descendants().OfType<ILoopOperation>().TakeWhile(other => other != loop).Count(NeedsSpinner);
        return FreshNames.In(text, "spinner").ElementAt(rank);
    }

    private static bool NeedsSpinner(ILoopOperation loop) => SpinLoops.IsEmptySpin(loop) || loop.Body.Descendants().Any(SpinLoops.IsPause);

    private static Edit Fill(SyntaxNode body, string statement)
    {
        if (body.DescendantNodesAndSelf().OfType<ContinueStatementSyntax>().FirstOrDefault() is { } next)
        {
            return Edit.Replace(next, statement);
        }

        if (body is not BlockSyntax { CloseBraceToken: var close })
        {
            return Edit.Replace(body, (body.GetFirstToken().GetPreviousToken().HasTrailingTrivia ? "" : " ") + statement);
        }

        var line = body.SyntaxTree.GetText().Lines.GetLineFromPosition(close.SpanStart);
        var before = line.ToString().Substring(0, close.SpanStart - line.Start);
        return string.IsNullOrWhiteSpace(before)
            ? Edit.Insert(body.SyntaxTree, line.Start, before + (before.Contains('\t') ? "\t" : "    ") + statement + Layout.NewLine(body.SyntaxTree))
            : Edit.Insert(body.SyntaxTree, close.SpanStart, (before.EndsWith(" ", StringComparison.Ordinal) ? "" : " ") + statement + " ");
    }

    private static Proposal? SpinForTime(IInvocationOperation call, FixSite site)
    {
        if (call.TargetMethod.Name != nameof(Thread.SpinWait) || call.Argument(0)?.ConstantValue.Value is not (int iterations and > 0))
        {
            return null;
        }

        var ticks = ((iterations * NanosecondsPerIteration) + NanosecondsPerTick - 1) / NanosecondsPerTick;
        return new Proposal("Use NormalizedSpinWait.SpinFor", Edit.Replace(call.Syntax, $"{SpinnerType}.SpinFor({site.Name("System.TimeSpan")}.FromTicks({ticks}))"));
    }
}
