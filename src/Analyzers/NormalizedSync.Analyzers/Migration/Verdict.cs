using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace NormalizedSync.Analyzers.Migration;

/// <summary>A <see cref="Conversion"/> that is known to be safe, or the <see cref="Obstacle"/> to it.</summary>
internal abstract record Verdict;

/// <summary>Why something is left alone. <paramref name="Fact"/> continues a sentence that starts with the thing's name.</summary>
internal sealed record Obstacle(string Fact, Location? Place = null, string? Consequence = null) : Verdict
{
    public static Obstacle? First<T>(IEnumerable<T> items, Func<T, Obstacle?> check) => items.Select(check).FirstOrDefault(obstacle => obstacle is not null);

    public Obstacle After(string words) => this with { Fact = $"{words} {Fact}" };

    public string Explain()
    {
        var place = Place?.GetLineSpan() is { IsValid: true } line ? $" ({Path.GetFileName(line.Path)}:{line.StartLinePosition.Line + 1})" : "";
        return Consequence is null ? Fact + place : $"{Fact}{place}, so {Consequence}";
    }
}

internal abstract record Conversion(string RuleId) : Verdict
{
    /// <summary>The variables that change together, or the class whose <c>this</c> is no longer locked.</summary>
    public List<ISymbol> Subjects { get; } = [];
}

/// <summary>A change of type for variables that share their values, or for a call of <c>SpinUntil</c>.</summary>
internal sealed record Retyping(Counterpart Counterpart) : Conversion(Counterpart.IsLock ? LockObjectAnalyzer.Id : PrimitiveAnalyzer.Id)
{
    public HashSet<SyntaxNode> Declarations { get; } = [];

    public HashSet<TypeSyntax> TypeNames { get; } = [];

    /// <summary>The creations that fill a field or property, each with the arguments that give it its name.</summary>
    public Dictionary<BaseObjectCreationExpressionSyntax, IReadOnlyList<(string Parameter, string Value)>> Names { get; } = [];

    public List<LockPair> Pairs { get; } = [];
}

/// <summary>A new lock, to be locked in place of each of <paramref name="Uses"/>. <paramref name="Anchor"/> declares the old one: a field, a local or a class.</summary>
internal sealed record AddedLock(SyntaxNode Anchor, string Identifier, string? Name, IReadOnlyList<ExpressionSyntax> Uses) : Conversion(LockObjectAnalyzer.Id);

/// <summary>A semaphore that becomes an async lock. Each creation comes with the source text of its name, which may be empty.</summary>
internal sealed record AsyncLocking(TypeSyntax Type, IReadOnlyList<(BaseObjectCreationExpressionSyntax Creation, string Name)> Creations, IReadOnlyList<GuardedRegion> Regions)
    : Conversion(AsyncLockAnalyzer.Id);

/// <summary>A wait, the <c>try</c> after it, and the release in its <c>finally</c>.</summary>
internal sealed record GuardedRegion(StatementSyntax Entry, SimpleNameSyntax Wait, TryStatementSyntax Try, InvocationExpressionSyntax Release);
