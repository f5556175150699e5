using System.CommandLine;
using System.CommandLine.Parsing;

namespace NormalizedSync.Tool;

internal static class CommandLine
{
    /// <summary>The parser gives an argument the words on both sides of <c>--</c>, a mistyped option among them.</summary>
    public static int CountAfterDashes(this ParseResult parsed) => parsed.Tokens.SkipWhile(token => token.Type != TokenType.DoubleDash).Skip(1).Count();
}
