namespace NormalizedSync.Simulation.FakeClock;

/// <summary>Prints the simulated figures of docs/performance.md. It shares its simulations with <see cref="RestrictionTests"/>.</summary>
public class PolicyTable
{
    [Test]
    public void The_policy_is_shown_for_each_workload_and_computer()
    {
        TestContext.Out.WriteLine("Simulated. Time per entry over its baseline / processors busy / longest wait in ms");
        Print("Workload (baseline)", computer => $"{computer.Timers}, {computer.Processors}");
        Print("---", _ => "---");
        Print("Saturated (one thread)", computer => Saturated(computer, computer.Processors));
        Print("The same, more threads than processors", computer => Saturated(computer, computer.TooManyThreads));
        Print("Held a tenth of the time (floor)", computer => Parallel(computer, Workload.MostlyOutside(computer.Processors)));
        Print("The same, more threads than processors", computer => Parallel(computer, Workload.MostlyOutside(computer.Processors) with { Threads = computer.TooManyThreads }));
        Print("Held half of the time (floor)", computer => Parallel(computer, Workload.Moderate(computer.Processors)));
        Print("Five threads saturate it (floor)", computer => Parallel(computer, Workload.Crowded(computer.Processors)));
    }

    private static string Saturated(Computer computer, int threads) => Cell(Workload.Saturated(threads).On(computer), Workload.Saturated(1).On(computer).TimePerEntry);

    private static string Parallel(Computer computer, Workload workload) => Cell(workload.On(computer), workload.Floor(computer));

    private static string Cell(Figures figures, double baseline) =>
        FormattableString.Invariant($"{figures.TimePerEntry / baseline:F2} / {figures.Busy:F1} / {(double)figures.LongestWait / Millisecond:G2}");

    private static void Print(string title, Func<Computer, string> cell) => TestContext.Out.WriteLine($"| {title} | {string.Join(" | ", Computer.All.Select(cell))} |");
}
