namespace NormalizedSync.Benchmarks;

/// <summary>Random shapes from a seed. The uses take turns, so that a short list covers them all.</summary>
internal sealed class ShapeDraw(int seed)
{
    private const int ShapesPerArrivalShape = 9;

    private static readonly int[] Loads = [30, 60, 90];
    private static readonly UseKind[] Served = [.. UseKind.All.Where(kind => kind.Has(Dimensions.Load))];

    private readonly Random _random = new(seed);

    /// <summary>Never ends.</summary>
    public IEnumerable<Shape> Shapes()
    {
        for (int drawn = 1; ; drawn++)
        {
            yield return Draw(UseKind.All[(drawn - 1) % UseKind.All.Count]);
            if (drawn % ShapesPerArrivalShape == 0)
            {
                int turn = drawn / ShapesPerArrivalShape;
                yield return WithArrivals(Draw(Served[turn % Served.Length]), Loads[(turn + (turn / Served.Length)) % Loads.Length]);
            }
        }
    }

    private Shape Draw(UseKind kind)
    {
        int callers = Pick(2, 2, 3, 4, 4, 6, 8, 12, 16, 24, 32, 64);
        callers += kind.Has(Dimensions.Pairs) ? callers % 2 : 0;
        int tasks = kind.Has(Dimensions.Tasks) ? Pick(0, 1, callers / 2, callers - 1, callers, callers) : 0;
        bool mayBlock = !kind.Has(Dimensions.Spins);
        bool writes = kind.Has(Dimensions.Writes);
        return new Shape(kind.Name)
        {
            Threads = callers - tasks,
            Tasks = tasks,
            Producers = kind.Has(Dimensions.Queue) ? Pick(1, callers / 2, callers / 2, callers - 1) : 1,
            Capacity = kind.Has(Dimensions.Queue) ? Pick(1, 4, 16, 64, 1024) : 1,
            Permits = kind.Has(Dimensions.Permits) ? Math.Min(callers - 1, Pick(1, 1, 2, 4, 8)) : 1,
            WritePercent = writes ? Pick(0, 0.1, 1, 5, 25, 50, 100) : 0,
            Inside = DrawWork(mayBlock),
            Writing = writes ? DrawWork(mayBlock) : default,
            Outside = DrawWork(mayBlock),
            Timeout = kind.Has(Dimensions.Timeout) && OneIn(3) ? Pick(1, 20, 1000) : Timeout.Infinite,
            Life = kind.Has(Dimensions.Life) && OneIn(5) ? Pick(10, 100, 1000) : 0,
            Upgrades = writes && OneIn(3),
            Yields = kind.Has(Dimensions.Yields) && (tasks > 0 || !kind.Has(Dimensions.Tasks)) && OneIn(2),
            OnPool = tasks < callers && OneIn(4),
            IsBusy = OneIn(7),
        };
    }

    // A caller sleeps until its request arrives, so a request must cost clearly more than waking up does.
    private Shape WithArrivals(Shape shape, int load) => shape with
    {
        LoadPercent = load,
        Inside = new Work(Pick(2_000, 10_000, 30_000)),
        Writing = ShapeName.KindOf(shape.Use).Has(Dimensions.Writes) ? new Work(Pick(2_000, 10_000, 30_000)) : default,
        Outside = new Work(Pick(10_000, 30_000, 60_000)),
        Life = 0,
        IsBusy = false,
    };

    private Work DrawWork(bool mayBlock) => mayBlock && OneIn(9) ? new Work(0, SleepMilliseconds: 1) : new Work(Pick(0, 0, 20, 50, 200, 500, 2_000, 10_000, 30_000));

    private bool OneIn(int count) => _random.Next(count) == 0;

    private T Pick<T>(params T[] values) => values[_random.Next(values.Length)];
}
