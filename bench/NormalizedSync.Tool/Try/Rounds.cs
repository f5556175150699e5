namespace NormalizedSync.Tool;

/// <summary>One run. Times are in nanoseconds.</summary>
internal sealed record RunResult(double Wall, double Cpu, double? Figure = null);

/// <summary>Pairs of runs, and the verdict so far.</summary>
internal sealed class Rounds(bool higherIsBetter, Random random)
{
    public List<(RunResult Original, RunResult Converted)> Pairs { get; } = [];

    public Ratio Verdict => RatioOf(sample => sample.Figure ?? sample.Wall, higherIsBetter);

    public bool IsClear => Pairs.Count > 0 && Verdict.Finding is Finding.Better or Finding.Worse or Finding.Same;

    /// <summary>A coin decides which build goes first. Two equal builds then win equally often, however the machine drifts.</summary>
    /// <param name="run">Runs the converted build if given true, or else the original.</param>
    public async Task AddAsync(Func<bool, Task<RunResult>> run)
    {
        bool isConvertedFirst = random.Next(2) == 0;
        (RunResult first, RunResult second) = (await run(isConvertedFirst), await run(!isConvertedFirst));
        Pairs.Add(isConvertedFirst ? (second, first) : (first, second));
    }

    public Ratio RatioOf(Func<RunResult, double> value, bool isInverse = false) => Ratio.Sequential(
        [.. Pairs.Select(pair => isInverse ? Ratio.Divide(value(pair.Original), value(pair.Converted)) : Ratio.Divide(value(pair.Converted), value(pair.Original)))]);
}
