using System.Net;

namespace NormalizedSync.Tool;

/// <summary>One page with its styles and charts inside it, and no script.</summary>
internal static class Html
{
    public static string Render(string title, IReadOnlyList<Section> sections) => $"""
        <!DOCTYPE html>
        <html lang="en">
        <head>
        <meta charset="utf-8">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
        <title>{Encode(title)}</title>
        <style>
        {Stylesheet("Chart.css")}
        {Stylesheet("Page.css")}
        </style>
        </head>
        <body>
        <h1>{Encode(title)}</h1>
        {Lines(sections.Select(Render))}
        </body>
        </html>

        """;

    public static string Encode(string text) => WebUtility.HtmlEncode(ForeignText.Printable(text));

    public static string Stylesheet(string name)
    {
        using var reader = new StreamReader(typeof(Html).Assembly.GetManifestResourceStream(name)!);
        return reader.ReadToEnd();
    }

    public static string Lines(IEnumerable<string?> parts) => string.Join("\n", parts.OfType<string>());

    private static string Render(Section section) => Lines([
        $"<section><h2>{Encode(section.Title)}</h2>",
        section.Headline is { } headline ? $"<p class=\"headline {ClassOf(headline.Tone)}\">{Encode(headline.Text)}</p>" : null,
        section.Charts.Count > 0 ? $"<div class=\"charts\">{Lines(section.Charts.Select(Svg.Inline))}</div>" : null,
        section.Programs is { } programs ? $"<div class=\"scroll\">{programs.ToSvg()}</div>" : null,
        section.Table is { } table ? Render(table) : null,
        section.Timeline is { } timeline ? $"<div class=\"scroll\">{timeline.ToSvg()}</div>" : null,
        section.Notes.Count > 0 ? $"<ul>{Lines(section.Notes.Select(note => $"<li>{Encode(note)}</li>"))}</ul>" : null,
        "</section>"]);

    private static string Render(Table table)
    {
        return Lines([
            "<div class=\"scroll\"><table>",
            table.HasHeader ? Row("th", [.. table.Columns.Select(column => new Cell(column.Title))]) : null,
            .. table.Rows.Select(row => Row("td", row)),
            "</table></div>"]);

        string Row(string tag, IReadOnlyList<Cell> cells) => "<tr>" + string.Concat(cells.Select((cell, i) =>
            $"<{tag} class=\"{ClassOf(cell.Tone)}{(table.Columns[i].IsNumber ? " number" : "")}\">{Encode(cell.Text)}</{tag}>")) + "</tr>";
    }

    private static string ClassOf(Tone tone) => tone.ToString().ToLowerInvariant();
}
