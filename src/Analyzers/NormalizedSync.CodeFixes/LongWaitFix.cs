using System.Collections.Immutable;
using System.Composition;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CodeFixes;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Operations;
using NormalizedSync.Analyzers;
using NormalizedSync.Analyzers.Migration;
using NormalizedSync.Analyzers.Waits;
using NormalizedSync.CodeFixes.Editing;

namespace NormalizedSync.CodeFixes;

/// <summary>Fixes NSYNC001, and NSYNC006, which is the same call after a migration has renamed it.</summary>
[ExportCodeFixProvider(LanguageNames.CSharp), Shared]
public sealed class LongWaitFix : EditingFixProvider
{
    private const string TaskType = "System.Threading.Tasks.Task";

    public override ImmutableArray<string> FixableDiagnosticIds { get; } = ImmutableArray.Create(LongWaitAnalyzer.Id, RenamedWaitAnalyzer.Id);

    private protected override IEnumerable<Proposal> Propose(FixSite site)
    {
        if (site.Node is not InvocationExpressionSyntax syntax || site.Operation is not IInvocationOperation call || !(SpinUntilCall.IsOnRuntimeType(call) || SpinUntilCall.IsRenamed(call)))
        {
            yield break;
        }

        var source = new SourceReader(site.Model.Compilation);
        var wait = new SpinUntilCall(call, source, site.CancellationToken);
        var evidence = LongWaitAnalyzer.FindEvidence(wait, source, site.Options, site.CancellationToken);
        var lambda = evidence is { HoldsPoolThread: true } ? Remedies.LambdaToMakeAsync(call)?.Syntax : null;
        if (lambda is ParenthesizedLambdaExpressionSyntax { ReturnType: not null } or LambdaExpressionSyntax { AttributeLists.Count: > 0 })
        {
            yield break;
        }

        Edit[] makeAsync = lambda is null ? [] : [Edit.Insert(lambda.SyntaxTree, lambda.SpanStart, "async ")];
        foreach (var remedy in evidence is null ? [] : Remedies.For(wait, evidence).Where(remedy => Fits(remedy, site, syntax)))
        {
            var caveat = remedy switch
            {
                Remedy.TokenHandle => " (throws if the source is disposed)",
                Remedy.WaitForExit when wait.Timeout?.ConstantValue.Value is not (int and >= 0) => " (with no timeout, also waits for redirected output to end)",
                _ => "",
            };
            yield return new Proposal($"Use {remedy.Name()}{caveat}", [.. makeAsync, .. Edits(remedy, site, wait, syntax)]) { HasCaveat = caveat.Length > 0 };
        }
    }

    private static bool Fits(Remedy remedy, FixSite site, InvocationExpressionSyntax call)
    {
        var keepsArguments = remedy is Remedy.Poll or Remedy.PollAsync or Remedy.NormalizedSpinWait;
        return (keepsArguments ? site.HasLibrary : !(call.Parent as AssignmentExpressionSyntax ?? (SyntaxNode)call).HasDirectivesInside())
            && !call.Expression.HasDirectivesInside()
            && UseChecker.HaveOwnTypes(call.ArgumentList, skip: 1);
    }

    private static Edit[] Edits(Remedy remedy, FixSite site, SpinUntilCall wait, InvocationExpressionSyntax call)
    {
        var target = Remedies.PolledProperty(wait)?.Instance?.Syntax;
        var timeout = CallEdits.TimeoutOf(wait);
        Edit[] Become(string text) => [Edit.Replace(call, text, target, timeout)];

        switch (remedy)
        {
            case Remedy.Sleep:
                return [CallEdits.ToSleep(site, wait, site.Name("System.Threading.Thread") + ".Sleep")];
            case Remedy.Delay:
                return [CallEdits.ToSleep(site, wait, $"await {site.Name(TaskType)}.Delay")];
            case Remedy.WaitForExit or Remedy.Join:
                return Become($"{target}.{remedy}({timeout})");
            case Remedy.TokenHandle:
                var isSource = Remedies.PolledProperty(wait)!.Property.ContainingType.IsReferenceType;
                return Become($"{target}{(isSource ? ".Token" : "")}.WaitHandle.WaitOne({timeout})");
            case Remedy.WhenAny:
                return Become($"await {site.Name(TaskType)}.WhenAny({target})");
            case Remedy.WaitAny:
                var task = site.Name(TaskType);
                var waitAny = timeout is null ? $"{task}.WaitAny({target})" : $"{task}.WaitAny(new {task}[] {{ {target} }}, {timeout})";
                return Become(wait.Call.Parent is IExpressionStatementOperation ? waitAny : IsOperand(call) ? $"({waitAny} == 0)" : $"{waitAny} == 0");
            case Remedy.Poll:
                return [Edit.Replace(call.Expression, Edit.Library + "Poll.Until")];
            case Remedy.PollAsync when call.Parent is MemberAccessExpressionSyntax or PostfixUnaryExpressionSyntax:
                return [Edit.Replace(call.Expression, $"(await {Edit.Library}Poll.UntilAsync"), Edit.Insert(call.SyntaxTree, call.Span.End, ")")];
            case Remedy.PollAsync:
                return [Edit.Replace(call.Expression, $"await {Edit.Library}Poll.UntilAsync")];
            default:
                return [CallEdits.ToNormalizedSpinWait(call)];
        }
    }

    private static bool IsOperand(ExpressionSyntax expression) =>
        expression.Parent is ExpressionSyntax and not (ParenthesizedExpressionSyntax or AssignmentExpressionSyntax or LambdaExpressionSyntax);
}
