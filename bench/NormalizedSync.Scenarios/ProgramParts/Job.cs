namespace NormalizedSync.Scenarios.Programs;

public sealed record Job(int Chain, int Priority, long Step)
{
    public static IComparer<Job> ByUrgency { get; } =
        Comparer<Job>.Create((first, second) => (first.Priority, first.Chain).CompareTo((second.Priority, second.Chain)));
}
