namespace NormalizedSync.Scenarios.Shapes;

/// <summary>Shapes as cases for the <see cref="Runner"/>.</summary>
public static class ShapeTrials
{
    /// <summary>Slices of <paramref name="duration"/> nanoseconds. The peer's capacity, if the shape needs it, is measured before the first.</summary>
    public static Trial Of(string name, Shape shape, Lineup lineup, double duration)
    {
        var meanGap = new Lazy<double?>(() => shape.LoadPercent == 0 ? null : TimeOfPeer() * 100 / shape.LoadPercent);
        return Trial.Of(name, lineup.Builds, build => ShapeRun.Measure(shape, build, duration, meanGap.Value));

        double TimeOfPeer() => Enumerable.Range(0, 3)
            .Select(_ => ShapeRun.Measure(shape, lineup.Builds.Single(build => build.Role == Role.Peer).Create(), duration / 2).Values[0].Value)
            .Median();
    }

    /// <summary>Each round runs the next of <paramref name="shapes"/> for a moment, on both builds.</summary>
    public static Trial WarmUp(IReadOnlyList<Shape> shapes, Lineup lineup)
    {
        int runs = 0;
        Shape[] brief = [.. shapes.Select(shape => shape with { Inside = Brief(shape.Inside), Writing = Brief(shape.Writing), Outside = Brief(shape.Outside) })];
        return Trial.Of("warm-up", lineup.Builds, build => ShapeRun.Measure(brief[runs++ / lineup.Builds.Count % brief.Length], build, Clock.Millisecond));

        static Work Brief(Work work) => work with { SleepMilliseconds = Math.Min(work.SleepMilliseconds, 1) };
    }
}
