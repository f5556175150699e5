namespace NormalizedSync.Tool;

/// <summary>The rules of the format that the JSON reader cannot state.</summary>
internal static class ReportValidation
{
    public static void Check(Report report)
    {
        if (report.Skipped?.Any(skipped => skipped is null) == true)
        {
            throw new InvalidDataException("$.skipped has a null in it.");
        }

        var seen = new HashSet<(string, string, string)>();
        for (int i = 0; i < report.Measurements.Count; i++)
        {
            Measurement? measurement = report.Measurements[i];
            string? fault = measurement is null ? "is null"
                : !seen.Add((measurement.Scenario, measurement.Case, measurement.Metric)) ? "repeats an earlier scenario, case and metric"
                : FaultOf(measurement.Series);
            if (fault is not null)
            {
                throw new InvalidDataException(Invariant($"$.measurements[{i}] {fault}."));
            }
        }
    }

    private static string? FaultOf(IReadOnlyList<Series> all) =>
        all.Count == 0 || all.Any(series => series is null) ? "has an empty or null series"
        : all.Any(series => series.Samples.Count == 0) ? "has a series without samples"
        : all.Any(series => series.Samples.Count != all[0].Samples.Count) ? "has series with different numbers of samples"
        : all.Select(series => series.Contender).Distinct().Count() < all.Count ? "names a contender twice"
        : all.Any(series => series.Waits?.Any(quantile => quantile is null) == true) ? "has a null among its waits"
        : null;
}
