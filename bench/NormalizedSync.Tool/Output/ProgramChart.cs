namespace NormalizedSync.Tool;

/// <summary>A bar for each program's ratio, from 1 to either side on a logarithmic axis: the time on the left, and the CPU time on the right.</summary>
internal sealed record ProgramChart(IReadOnlyList<ProgramChart.Row> Rows)
{
    private const int Names = 330;
    private const int Plot = 270;
    private const int Panel = Plot + 70;
    private const int Top = 28;
    private const int Step = 19;
    private const int Bar = 11;

    // The axis ends at 1/16 and 16 at most, so that one wild ratio does not flatten every bar.
    private const int MostDoublings = 4;

    /// <summary>One section for an idle machine and one for a busy one, where the report has programs.</summary>
    public static IEnumerable<Section> Of(Report report) =>
        from time in Catalog.Programs.SelectMany(entry => report.Find(entry.Id, Metric.Time))
        let cpu = report.Find(time.Scenario, Metric.Cpu).Single(measurement => measurement.Case == time.Case)
        group new Row($"{Catalog.Find(time.Scenario)!.Title}, {time.Case.Replace(Measurement.BusySuffix, "")}", RatioOf(time), RatioOf(cpu)) by time.Busy into rows
        select new Section($"The programs{(rows.Key ? " beside busy processes" : "")}: NormalizedSync over the runtime")
        {
            Programs = new ProgramChart([.. MeanOf([.. rows]), .. rows.OrderBy(row => row.Time.Value)]),
            Notes = ["A bar to the left of 1 is a gain, and the thin line is its spread. Green is better, red is worse, and grey is the same or too noisy to tell."],
        };

    public string ToSvg()
    {
        Ratio[] ratios = [.. Rows.SelectMany(row => new[] { row.Time, row.Cpu })];
        int first = (int)Math.Floor(Math.Min(-1, Doublings(ratios.Min(ratio => ratio.Value))));
        int last = (int)Math.Ceiling(Math.Max(1, Doublings(ratios.Max(ratio => ratio.Value))));
        int bottom = Top + (Rows.Count * Step);
        return Html.Lines([
            Invariant($"""<svg class="programs" viewBox="0 0 {Names + (2 * Panel)} {bottom + 20}" role="img" aria-label="Each program's time and CPU time, NormalizedSync over the runtime">"""),
            .. Rows.Select((_, i) => i % 2 == 0 ? Svg.Line("stripe", 0, Middle(i), Names + (2 * Panel) - 24, Middle(i)) : null),
            .. Rows.Select((row, i) => Svg.Text(Names - 16, Middle(i) + 4, row.Name, $"text-anchor=\"end\" class=\"{StyleOf(row)}\"")),
            .. Draw(Names, "Time per operation", row => row.Time),
            .. Draw(Names + Panel, "CPU time per operation", row => row.Cpu),
            "</svg>"]);

        IEnumerable<string> Draw(int left, string title, Func<Row, Ratio> select)
        {
            yield return Svg.Text(left, 16, title, "class=\"title\"");
            for (int power = first; power <= last; power++)
            {
                double tick = Math.Pow(2, power);
                yield return Svg.Line(power == 0 ? "par" : "rule", X(tick), Top - 4, X(tick), bottom) + Svg.Text(X(tick), bottom + 14, Invariant($"{tick:0.###}"), "text-anchor=\"middle\"");
            }

            for (int i = 0; i < Rows.Count; i++)
            {
                Ratio ratio = select(Rows[i]);
                Cell finding = RatioCells.Finding(ratio);
                yield return Invariant($"""<rect class="{finding.Tone switch { Tone.Good => "good", Tone.Bad => "bad", _ => "faint" }}" x="{Math.Min(X(1), X(ratio.Value)):0.#}" """)
                    + Invariant($"""y="{Middle(i) - (Bar / 2.0)}" width="{Math.Abs(X(ratio.Value) - X(1)):0.#}" height="{Bar}"><title>{Html.Encode($"{RatioCells.Spread(ratio).Text}: {finding.Text}")}</title></rect>""")
                    + Svg.Line("whisker", X(ratio.Low), Middle(i), X(ratio.High), Middle(i))
                    + Svg.Text(left + Plot + 36, Middle(i) + 4, Units.Factor(ratio.Value), $"text-anchor=\"end\" class=\"{StyleOf(Rows[i])}\"");
            }

            double X(double value) => left + (Plot * (Math.Max(first, Math.Min(last, Doublings(value))) - first) / (last - first));
        }
    }

    private static Ratio RatioOf(Measurement measurement) => Comparison.WithBestPeer(measurement)!.Ratio;

    private static Row[] MeanOf(Row[] rows) => rows.Length == 1 ? [] :
    [
        new(Invariant($"Geometric mean of {rows.Length} programs"), Ratio.GeometricMean([.. rows.Select(row => row.Time)]), Ratio.GeometricMean([.. rows.Select(row => row.Cpu)]), IsMean: true),
    ];

    private static double Doublings(double value) => Math.Max(-MostDoublings, Math.Min(MostDoublings, Math.Log(value, 2)));

    private static double Middle(int row) => Top + ((row + 0.5) * Step);

    private static string StyleOf(Row row) => row.IsMean ? "title" : "name";

    internal sealed record Row(string Name, Ratio Time, Ratio Cpu, bool IsMean = false);
}
