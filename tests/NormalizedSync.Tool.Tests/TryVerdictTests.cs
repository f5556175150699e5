namespace NormalizedSync.Tool.Tests;

/// <summary>Simulated trials, which stop as soon as the verdict is clear.</summary>
[Parallelizable(ParallelScope.Children)]
public sealed class TryVerdictTests
{
    private const int Trials = 400;
    private const int MostRounds = 80;

    // The time of the nth run of a trial.
    private static readonly Dictionary<string, Func<Random, int, double>> s_machines = new()
    {
        ["even noise"] = (random, _) => 1 + (0.5 * random.NextDouble()),
        ["a heavy tail"] = (random, _) => 1 / (1 - random.NextDouble()),
        ["two modes"] = (random, _) => random.Next(1, 3) + (0.01 * random.NextDouble()),
        ["a coarse clock"] = (random, _) => random.Next(3, 6),
        ["steady drift"] = (random, run) => Math.Pow(1.1, run) * (1 + (0.01 * random.NextDouble())),
        ["a slow wave"] = (random, run) => 2 + Math.Sin(run / 5.0) + (0.1 * random.NextDouble()),
        ["every second run is slow"] = (_, run) => 1 + (run % 2),
        ["a pattern of four"] = (_, run) => run % 4 is 1 or 2 ? 2 : 1,
    };

    [TestCaseSource(nameof(Machines))]
    public async Task A_build_against_itself_is_called_better_or_worse_in_at_most_one_trial_of_twenty(string machine)
    {
        Finding[] findings = await SimulateAsync(machine, factor: 1, rounds => rounds.Verdict);

        TestContext.Out.WriteLine($"{findings.Count(finding => finding is Finding.Better or Finding.Worse)} of {Trials}");
        Assert.That(findings.Count(finding => finding is Finding.Better or Finding.Worse), Is.LessThanOrEqualTo(Trials / 20));
    }

    [Test]
    public async Task The_fixed_spread_of_compare_would_not_keep_that_promise()
    {
        static Ratio Fixed(Ratio ratio) => new(ratio.Value, ratio.Rounds.Spread().Low, ratio.Rounds.Spread().High, ratio.Rounds);

        Finding[] findings = await SimulateAsync("a heavy tail", factor: 1, rounds => Fixed(rounds.Verdict));

        Assert.That(findings.Count(finding => finding is Finding.Better or Finding.Worse), Is.GreaterThan(Trials / 20));
    }

    [TestCase(0.8, false, "Better")]
    [TestCase(1.25, false, "Worse")]
    [TestCase(1.25, true, "Better")]
    [TestCase(0.8, true, "Worse")]
    public async Task A_real_difference_is_found_through_noise(double factor, bool higherIsBetter, string expected)
    {
        Finding[] findings = await SimulateAsync("even noise", factor, rounds => rounds.Verdict, higherIsBetter);

        Assert.That(findings.Count(finding => finding.ToString() == expected), Is.GreaterThan(Trials * 0.95));
    }

    [TestCase(7, 0.5, "TooFewRounds")]
    [TestCase(8, 0.5, "Better")]
    [TestCase(8, 1.01, "Same")]
    public void A_verdict_takes_eight_rounds(int count, double ratio, string expected) =>
        Assert.That(Ratio.Sequential([.. Enumerable.Repeat(ratio, count)]).Finding.ToString(), Is.EqualTo(expected));

    private static string[] Machines() => [.. s_machines.Keys];

    private static async Task<Finding[]> SimulateAsync(string machine, double factor, Func<Rounds, Ratio> judge, bool higherIsBetter = false)
    {
        var random = new Random(1);
        var findings = new Finding[Trials];
        for (int trial = 0; trial < Trials; trial++)
        {
            var rounds = new Rounds(higherIsBetter, random);
            int run = 0;
            while (rounds.Pairs.Count < MostRounds && findings[trial] is Finding.TooFewRounds or Finding.TooNoisy)
            {
                await rounds.AddAsync(isConverted => Task.FromResult(new RunResult(s_machines[machine](random, run++) * (isConverted ? factor : 1), Cpu: 1)));
                findings[trial] = judge(rounds).Finding;
            }
        }

        return findings;
    }
}
