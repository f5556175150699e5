using System.Collections.Immutable;
using System.Composition;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CodeActions;
using Microsoft.CodeAnalysis.CodeFixes;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Editing;
using Microsoft.CodeAnalysis.Formatting;
using Microsoft.CodeAnalysis.Operations;
using NormalizedSync.Analyzers;

namespace NormalizedSync.CodeFixes.Routing;

/// <summary>Fixes NSYNC201 by calling the NormalizedLock directly, which needs no routing.</summary>
[ExportCodeFixProvider(LanguageNames.CSharp, LanguageNames.VisualBasic)]
[Shared]
public sealed class UnroutedLockFix : CodeFixProvider
{
    private const string Title = "Call the NormalizedLock directly";

    public override ImmutableArray<string> FixableDiagnosticIds { get; } = ImmutableArray.Create("NSYNC201");

    public override FixAllProvider GetFixAllProvider() =>
        FixAllProvider.Create(async (context, document, diagnostics) => await FixAsync(document, diagnostics, context.CancellationToken).ConfigureAwait(false));

    public override Task RegisterCodeFixesAsync(CodeFixContext context)
    {
        context.RegisterCodeFix(CodeAction.Create(Title, token => FixAsync(context.Document, context.Diagnostics, token), Title), context.Diagnostics);
        return Task.CompletedTask;
    }

    private static async Task<Document> FixAsync(Document document, ImmutableArray<Diagnostic> diagnostics, CancellationToken token)
    {
        var editor = await DocumentEditor.CreateAsync(document, token).ConfigureAwait(false);
        var names = new HashSet<string>(editor.OriginalRoot.DescendantTokens().Select(word => word.ValueText), StringComparer.OrdinalIgnoreCase);

        // Last first, so that a lock statement is rewritten after everything inside it.
        foreach (var span in diagnostics.Select(diagnostic => diagnostic.Location.SourceSpan).Distinct().OrderByDescending(span => span.Start))
        {
            var locked = editor.SemanticModel.GetOperation(editor.OriginalRoot.FindNode(span, getInnermostNodeForTie: true), token);
            if (locked is IMethodReferenceOperation group)
            {
                CallNormalizedMonitor(editor, group.Syntax, group.Method);
                continue;
            }

            switch (UserOf(locked))
            {
                case IArgumentOperation { Parent: IInvocationOperation call }:
                    CallNormalizedMonitor(editor, call.Syntax.ChildNodes().First(), call.TargetMethod);
                    break;
                case ILockOperation { Syntax: LockStatementSyntax statement } when CanHoldScope(statement):
                    UseScope(editor, statement, locked!);
                    break;
                case ILockOperation statement:
                    UseTryFinally(editor, statement.Syntax, locked!, names);
                    break;
            }
        }

        return editor.GetChangedDocument();
    }

    private static IOperation? UserOf(IOperation? value) => value?.Parent is IConversionOperation or IParenthesizedOperation ? UserOf(value.Parent) : value?.Parent;

    private static void CallNormalizedMonitor(DocumentEditor editor, SyntaxNode callee, IMethodSymbol method)
    {
        if (editor.SemanticModel.Compilation.LibraryType("NormalizedMonitor") is { } monitor)
        {
            editor.ReplaceNode(callee, editor.Generator.MemberAccessExpression(editor.Generator.TypeExpression(monitor), method.Name).WithTriviaFrom(callee));
        }
    }

    // The scope is a ref struct: `using` takes one from C# 8 on, and a state machine cannot always store one.
    private static bool CanHoldScope(LockStatementSyntax statement)
    {
        var function = statement.Ancestors().FirstOrDefault(node => node is AnonymousFunctionExpressionSyntax or LocalFunctionStatementSyntax or MemberDeclarationSyntax);
        return ((CSharpParseOptions)statement.SyntaxTree.Options).LanguageVersion >= LanguageVersion.CSharp8
            && function is not (null or GlobalStatementSyntax)
            && !function.ChildTokens().Any(word => word.IsKind(SyntaxKind.AsyncKeyword))
            && !function.DescendantNodes().OfType<YieldStatementSyntax>().Any();
    }

    private static void UseScope(DocumentEditor editor, LockStatementSyntax statement, IOperation locked) =>
        editor.ReplaceNode(statement, (node, generator) =>
        {
            var current = (LockStatementSyntax)node;
            var scope = (ExpressionSyntax)Call(generator, locked.Syntax, "EnterScope").WithTriviaFrom(current.Expression);
            var keyword = SyntaxFactory.Token(SyntaxKind.UsingKeyword).WithTriviaFrom(current.LockKeyword);
            return SyntaxFactory.UsingStatement(default, keyword, current.OpenParenToken, null, scope, current.CloseParenToken, current.Statement);
        });

    private static void UseTryFinally(DocumentEditor editor, SyntaxNode statement, IOperation locked, HashSet<string> names)
    {
        var generator = editor.Generator;
        var gate = locked.Syntax;
        var header = statement is LockStatementSyntax csharp ? csharp.CloseParenToken.TrailingTrivia : statement.ChildNodes().First().GetTrailingTrivia();
        var before = new List<SyntaxNode>();
        if (locked is not IFieldReferenceOperation { Field.IsReadOnly: true, Instance: null or IInstanceReferenceOperation })
        {
            // The statement evaluated its operand once, and left the lock that it had entered.
            var name = Enumerable.Range(1, int.MaxValue).Select(i => i == 1 ? "held" : $"held{i}").First(names.Add);
            var lineEnd = header.Where(trivia => trivia.ToString() is "\n" or "\r\n");
            before.Add(generator.LocalDeclarationStatement(locked.Type!, name, gate.WithoutTrivia()).WithTrailingTrivia(lineEnd));
            gate = generator.IdentifierName(name);
        }

        before.Add(generator.ExpressionStatement(Call(generator, gate, "Enter")).WithTrailingTrivia(header));
        before[0] = before[0].WithLeadingTrivia(statement.GetLeadingTrivia());
        before = before.ConvertAll(node => node.WithAdditionalAnnotations(Formatter.Annotation));
        var exit = generator.ExpressionStatement(Call(generator, gate, "Exit"));

        if (statement is LockStatementSyntax { Parent: not (BlockSyntax or SwitchSectionSyntax) })
        {
            editor.ReplaceNode(statement, (current, _) => SyntaxFactory.Block(before.Append(Guarded(generator, current, exit)).Cast<StatementSyntax>()));
        }
        else
        {
            editor.InsertBefore(statement, before);
            editor.ReplaceNode(statement, (current, _) => Guarded(generator, current, exit));
        }
    }

    private static SyntaxNode Guarded(SyntaxGenerator generator, SyntaxNode statement, SyntaxNode exit)
    {
        SyntaxNode guarded;
        if (statement is LockStatementSyntax { Statement: var body })
        {
            guarded = SyntaxFactory.TryStatement(body as BlockSyntax ?? SyntaxFactory.Block(body), default, SyntaxFactory.FinallyClause(SyntaxFactory.Block((StatementSyntax)exit)));
        }
        else
        {
            // A SyncLock block is its first line, its statements and its last line.
            var lines = statement.ChildNodes().ToList();
            guarded = generator.TryFinallyStatement(lines.GetRange(1, lines.Count - 2), [exit]);
            var end = guarded.ChildNodes().Last();
            guarded = guarded.ReplaceNode(end, end.WithTriviaFrom(lines[lines.Count - 1]));
        }

        return guarded.WithAdditionalAnnotations(Formatter.Annotation);
    }

    private static SyntaxNode Call(SyntaxGenerator generator, SyntaxNode gate, string method) =>
        generator.InvocationExpression(generator.MemberAccessExpression(gate.WithoutTrivia(), method));
}
