namespace NormalizedSync.Tool.Tests;

/// <summary>Made-up machines and figures. The two old servers follow the published ones.</summary>
internal static class Examples
{
    public static Machine Modern { get; } = new("A CPU", 8, "An OS", ".NET 10.0.0", 37, true, 1.1e6, 60e3) { PauseNanoseconds = 25 };

    public static Machine Haswell { get; } = new("Haswell", 24, "Windows", ".NET Framework 4.7.3062.0", 4, false, 15.6e6, 19e6) { PauseNanoseconds = 4 };

    public static Machine Skylake { get; } = Haswell with { Cpu = "Skylake", PauseNanoseconds = 43, SpinWaitNanoseconds = 43, LockSpinNanoseconds = 246e6 };

    public static string TunedProgram { get; } = Catalog.Programs.First(entry => !entry.Program!.IsHeldOut).Id;

    public static string HeldOutProgram { get; } = Catalog.Programs.First(entry => entry.Program!.IsHeldOut).Id;

    public static IEnumerable<string> Lines(Section section) => section.Table!.Rows.Select(row => string.Join("|", row.Select(cell => cell.Text)));

    public static Series Ours(params double[] samples) => new("Ours", Role.Ours, samples);

    public static Series Peer(string name, params double[] samples) => new(name, Role.Peer, samples);

    public static double[] Steady(double value) => [value, value, value, value, value];

    public static Measurement Time(string scenario, string name, params Series[] series) => new(scenario, name, "time", "ns", series);

    public static Report ReportOf(params Measurement[] measurements) => Report.Create(Modern, measurements);
}
