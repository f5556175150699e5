using static NormalizedSync.Tool.Tests.Examples;

namespace NormalizedSync.Tool.Tests;

public class SummaryTests
{
    [Test]
    public void The_programs_come_first_as_a_mean_a_best_and_a_worst_and_each_other_scenario_has_one_row()
    {
        Report report = ReportOf(
            Time("lock-grid", "a", Ours(Steady(25)), Peer("Lock", Steady(100))),
            Time("lock-grid", "a", Ours(Steady(900)), Peer("Lock", Steady(100))) with { Metric = Metric.Cpu.Name },
            Time("lock-grid", "b", Ours(Steady(100)), Peer("Lock", Steady(100))),
            Time(HeldOutProgram, "case", Ours(Steady(200)), Peer("Runtime", Steady(100))),
            Time(TunedProgram, "case", Ours(Steady(50)), Peer("Runtime", Steady(100))));

        Assert.That(Lines(SummaryTable.Of(report).Single()), Is.EqualTo(new[]
        {
            "Mean of 2 programs|time|1.00|1.00-1.00|the same",
            $"Best: {TunedProgram}|time|0.50|0.50-0.50|better",
            $"Worst: {HeldOutProgram}|time|2.00|2.00-2.00|worse",
            "Contended lock, arithmetic|time|0.50|0.50-0.50|better",
        }));
    }

    [Test]
    public void A_skipped_scenario_and_the_steal_are_reported()
    {
        Report report = ReportOf() with { Steal = 0.125, Skipped = [new SkippedScenario("low-priority", "the OS refused")] };

        Assert.That(ReportDocument.Conditions(report).Notes, Has.Some.Contain("12.5%").And.Some.EqualTo("Skipped low-priority: the OS refused."));
    }
}
