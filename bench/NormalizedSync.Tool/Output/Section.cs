namespace NormalizedSync.Tool;

/// <summary>A part of a document, which the terminal, Markdown and HTML each show in their own way. All of it is plain text.</summary>
internal sealed record Section(string Title)
{
    public Cell? Headline { get; init; }

    public IReadOnlyList<string> Notes { get; init; } = [];

    public Table? Table { get; init; }

    /// <summary>Shown in HTML only.</summary>
    public IReadOnlyList<Chart> Charts { get; init; } = [];

    /// <summary>Shown in HTML only.</summary>
    public ProgramChart? Programs { get; init; }

    /// <summary>Shown in HTML only.</summary>
    public Timeline? Timeline { get; init; }
}

internal sealed record Table(IReadOnlyList<Column> Columns, IReadOnlyList<IReadOnlyList<Cell>> Rows)
{
    public bool HasHeader => Columns.Any(column => column.Title.Length > 0);
}

internal sealed record Column(string Title, bool IsNumber = false);

internal sealed record Cell(string Text, Tone Tone = Tone.Plain)
{
    public static implicit operator Cell(string text) => new(text);
}

internal enum Tone
{
    Plain,
    Good,
    Bad,
    Faint,
}
