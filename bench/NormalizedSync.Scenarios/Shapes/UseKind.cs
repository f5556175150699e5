namespace NormalizedSync.Scenarios.Shapes;

/// <summary>A use's name, and the dimensions that mean something to it besides those that all have.</summary>
public sealed record UseKind(string Name, Dimensions Dimensions, Func<Shape, Use> Create)
{
    public static IReadOnlyList<UseKind> All => Uses.UseList.All;

    public bool Has(Dimensions dimensions) => (Dimensions & dimensions) == dimensions;
}

[Flags]
public enum Dimensions
{
    None = 0,
    Timeout = 1,
    Life = 2,
    Load = 4,
    Queue = 8,
    Permits = 16,
    Writes = 32,
    Tasks = 64,
    Yields = 128,

    /// <summary>The threads come in pairs.</summary>
    Pairs = 256,

    /// <summary>The waiters never block.</summary>
    Spins = 512,
}
