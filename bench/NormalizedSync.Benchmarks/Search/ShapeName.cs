using System.Globalization;
using System.Text.RegularExpressions;

namespace NormalizedSync.Benchmarks;

/// <summary>A shape as one word that a shell leaves alone, such as <c>lock,threads=8,in=200ns,out=2us,pool</c>. Defaults are left out.</summary>
internal static class ShapeName
{
    public const string Example = "readers-writers,threads=8,writes=5%,in=sleep1ms,write=200ns,out=2us,timeout=20ms,pool";

    private const int MostCallers = 4096;
    private const int Million = 1_000_000;

    private static readonly Part[] Parts =
    [
        Number("threads", "", Dimensions.None, 0, MostCallers, shape => shape.Threads, (shape, value) => shape with { Threads = value }),
        Number("tasks", "", Dimensions.Tasks, 0, MostCallers, shape => shape.Tasks, (shape, value) => shape with { Tasks = value }),
        Number("producers", "", Dimensions.Queue, 1, MostCallers, shape => shape.Producers, (shape, value) => shape with { Producers = value }),
        Number("capacity", "", Dimensions.Queue, 1, Million, shape => shape.Capacity, (shape, value) => shape with { Capacity = value }),
        Number("permits", "", Dimensions.Permits, 1, Million, shape => shape.Permits, (shape, value) => shape with { Permits = value }),
        new("writes", Dimensions.Writes, shape => Invariant($"={shape.WritePercent}%"), (shape, text) => shape with { WritePercent = Percent(text) }),
        WorkPart("in", Dimensions.None, shape => shape.Inside, (shape, work) => shape with { Inside = work }),
        WorkPart("write", Dimensions.Writes, shape => shape.Writing, (shape, work) => shape with { Writing = work }),
        WorkPart("out", Dimensions.None, shape => shape.Outside, (shape, work) => shape with { Outside = work }),
        Number("timeout", "ms", Dimensions.Timeout, 0, 10_000, shape => shape.Timeout, (shape, value) => shape with { Timeout = value }),
        Number("life", "", Dimensions.Life, 0, Million, shape => shape.Life, (shape, value) => shape with { Life = value }),
        Number("load", "%", Dimensions.Load, 0, 100, shape => shape.LoadPercent, (shape, value) => shape with { LoadPercent = value }),
        Flag("upgrades", Dimensions.Writes, shape => shape.Upgrades, shape => shape with { Upgrades = true }),
        Flag("yields", Dimensions.Yields, shape => shape.Yields, shape => shape with { Yields = true }),
        Flag("pool", Dimensions.None, shape => shape.OnPool, shape => shape with { OnPool = true }),
        Flag("busy", Dimensions.None, shape => shape.IsBusy, shape => shape with { IsBusy = true }),
    ];

    public static string Of(Shape shape) =>
        string.Join(",", Parts.Where(part => part.Print(shape) != part.Print(new Shape(shape.Use))).Select(part => part.Key + part.Print(shape)).Prepend(shape.Use));

    public static UseKind KindOf(string use) => UseKind.All.FirstOrDefault(kind => kind.Name == use)
        ?? throw new ToolException($"'{use}' is not a use. The uses: {string.Join(", ", UseKind.All.Select(kind => kind.Name))}.");

    public static Shape Parse(string name)
    {
        string[] words = name.Split(',');
        UseKind kind = KindOf(words[0]);
        Part[] parts = [.. Parts.Where(part => kind.Has(part.Needs))];
        var shape = new Shape(kind.Name);
        foreach (string word in words.Skip(1))
        {
            string key = word.Split('=')[0];
            Part part = parts.FirstOrDefault(part => part.Key == key)
                ?? throw new ToolException($"{kind.Name} has no '{key}'. It has: {string.Join(", ", parts.Select(part => part.Key))}.");
            shape = part.Read(shape, word[key.Length..]) ?? throw new ToolException($"'{word}' is malformed or out of range. A name reads like {Example}.");
        }

        string? lack = shape.Threads + shape.Tasks == 0 ? "at least one thread or task"
            : kind.Has(Dimensions.Pairs) && shape.Threads % 2 != 0 ? "an even number of threads"
            : kind.Has(Dimensions.Queue) && shape.Producers >= shape.Threads ? "more threads than producers"
            : null;
        return lack is null ? shape : throw new ToolException($"{name} needs {lack}.");
    }

    private static Part Number(string key, string unit, Dimensions needs, int least, int most, Func<Shape, int> get, Func<Shape, int, Shape> set) => new(
        key, needs, shape => Invariant($"={get(shape)}{unit}"), (shape, text) => Whole(text, "", unit) is { } value && value >= least && value <= most ? set(shape, value) : null);

    private static Part Flag(string key, Dimensions needs, Func<Shape, bool> get, Func<Shape, Shape> set) =>
        new(key, needs, shape => get(shape) ? "" : null, (shape, text) => text == "" ? set(shape) : null);

    private static Part WorkPart(string key, Dimensions needs, Func<Shape, Work> get, Func<Shape, Work, Shape> set) => new(
        key,
        needs,
        shape => get(shape) switch
        {
            { SleepMilliseconds: > 0 and int sleep } => Invariant($"=sleep{sleep}ms"),
            { Nanoseconds: int time } => time % 1000 == 0 ? Invariant($"={time / 1000}us") : Invariant($"={time}ns"),
        },
        (shape, text) => Whole(text, "sleep", "ms") is <= 1000 and int sleep ? set(shape, new Work(0, sleep))
            : (text == "=0" ? 0 : Whole(text, "", "ns") ?? Whole(text, "", "us") * 1000) is { } time ? set(shape, new Work(time))
            : null);

    private static int? Whole(string text, string prefix, string unit) =>
        Regex.Match(text, $"^={prefix}([0-9]{{1,6}}){unit}$") is { Success: true } match ? int.Parse(match.Groups[1].Value, CultureInfo.InvariantCulture) : null;

    private static double Percent(string text) =>
        text is ['=', .. string number, '%'] && double.TryParse(number, NumberStyles.Float, CultureInfo.InvariantCulture, out double value) && value is >= 0 and <= 100
            ? value
            : throw new ToolException($"writes takes a share from 0% to 100%, not '{text.TrimStart('=')}'.");

    /// <summary><paramref name="Print"/> and <paramref name="Read"/> deal with what follows the key. Reading gives null for bad text.</summary>
    private sealed record Part(string Key, Dimensions Needs, Func<Shape, string?> Print, Func<Shape, string, Shape?> Read);
}
