namespace NormalizedSync.Tool;

internal static class RatioCells
{
    public static Cell Spread(Ratio ratio) => new($"{Units.Factor(ratio.Low)}-{Units.Factor(ratio.High)}", Tone.Faint);

    public static Cell Value(Ratio ratio) => Finding(ratio) with { Text = Units.Factor(ratio.Value) };

    public static Cell Finding(Ratio ratio) => ratio.Finding switch
    {
        Tool.Finding.Better => new Cell("better", Tone.Good),
        Tool.Finding.Worse => new Cell("worse", Tone.Bad),
        Tool.Finding.Same => new Cell("the same"),
        Tool.Finding.TooNoisy => new Cell("too noisy to tell", Tone.Faint),
        _ => new Cell("too few rounds to tell", Tone.Faint),
    };
}
