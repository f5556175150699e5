namespace Shop;

/// <summary>Old waits between other old objects. At a line of input, a collection moves them to where those were.</summary>
internal static class Moving
{
    private static readonly List<int[]> s_before = [], s_after = [];

    public static void Run()
    {
        Fill(s_before);
        Leaks.Start();
        Fill(s_after);
        Compact("ready");
        s_before.Clear();
        Compact("moved");
    }

    private static void Fill(List<int[]> list) => list.AddRange(Enumerable.Range(0, 1_000).Select(_ => new int[250]));

    private static void Compact(string message)
    {
        for (int generation = 0; generation < GC.MaxGeneration; generation++)
        {
            GC.Collect(GC.MaxGeneration, GCCollectionMode.Forced, blocking: true, compacting: true);
        }

        Console.WriteLine(message);
        _ = Console.ReadLine();
    }
}
