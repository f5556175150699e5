using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;

namespace NormalizedSync.CodeFixes.Editing;

/// <summary>How a file is laid out: its line ends, indentation and <c>#if</c> branches.</summary>
internal static class Layout
{
    public static string NewLine(SyntaxTree tree)
    {
        var first = tree.GetText().Lines[0];
        return first.EndIncludingLineBreak - first.End == 2 ? "\r\n" : "\n";
    }

    public static string Indent(SyntaxNode node) => new(LineOf(node).ToString().TakeWhile(char.IsWhiteSpace).ToArray());

    public static bool StartsLine(SyntaxNode node) => LineOf(node).Start + Indent(node).Length == node.SpanStart;

    public static int LineStart(SyntaxNode node) => LineOf(node).Start;

    public static bool IsActive(SyntaxNode root, int position) => !root.FindTrivia(position).IsKind(SyntaxKind.DisabledTextTrivia);

    /// <summary>Whether the code at <paramref name="position"/> is compiled whenever the code at <paramref name="dependent"/> is.</summary>
    public static bool IsCompiledWith(SyntaxNode root, int position, int dependent) =>
        Branches(root, position).All(Branches(root, dependent).Contains);

    private static TextLine LineOf(SyntaxNode node) => node.SyntaxTree.GetText().Lines.GetLineFromPosition(node.SpanStart);

    private static Stack<DirectiveTriviaSyntax> Branches(SyntaxNode root, int position)
    {
        var open = new Stack<DirectiveTriviaSyntax>();
        for (var directive = root.GetFirstDirective(); directive is not null && directive.SpanStart < position; directive = directive.GetNextDirective())
        {
            if (directive is ElifDirectiveTriviaSyntax or ElseDirectiveTriviaSyntax or EndIfDirectiveTriviaSyntax && open.Count > 0)
            {
                open.Pop();
            }

            if (directive is BranchingDirectiveTriviaSyntax)
            {
                open.Push(directive);
            }
        }

        return open;
    }
}
