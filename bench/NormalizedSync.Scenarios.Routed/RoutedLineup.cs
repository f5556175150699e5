namespace NormalizedSync.Scenarios.Routed;

public static class RoutedLineup
{
    public static Lineup Create(Settings settings)
    {
        new NormalizedLockGate().ThrowIfNotRouted();
        return new Lineup(settings, () => new NormalizedLockGate(), () => new RoutedObjectGate(), new Build(IsRouted: true, Programs.ProgramList.Create, Uses.UseList.All));
    }
}
