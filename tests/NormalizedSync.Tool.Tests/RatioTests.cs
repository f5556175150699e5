using static NormalizedSync.Tool.Tests.Examples;

namespace NormalizedSync.Tool.Tests;

public class RatioTests
{
    [Test]
    public void A_machine_that_changes_speed_between_rounds_does_not_move_the_ratio()
    {
        var ratio = Ratio.Of(Ours(10, 20, 40, 10, 30), Peer("P", 20, 40, 80, 20, 60));

        Assert.That((ratio.Value, ratio.Low, ratio.High, ratio.Finding), Is.EqualTo((0.5, 0.5, 0.5, Finding.Better)));
    }

    [TestCase(new[] { 70.0, 80, 90, 95, 105 }, "too noisy to tell")]
    [TestCase(new[] { 95.0, 120, 137, 150, 190 }, "too noisy to tell")]
    [TestCase(new[] { 60.0, 99, 100, 101, 150 }, "too noisy to tell")]
    [TestCase(new[] { 97.0, 99, 99, 101, 104 }, "the same")]
    [TestCase(new[] { 70.0, 80, 90, 95, 96 }, "better")]
    [TestCase(new[] { 94.0, 95, 95, 97, 99 }, "better")]
    [TestCase(new[] { 99.0, 99, 99, 99, 99 }, "the same")]
    [TestCase(new[] { 110.0, 120, 130, 140, 150 }, "worse")]
    [TestCase(new[] { 10.0, 10, 10, 10 }, "too few rounds to tell")]
    public void Only_a_tight_spread_round_1_is_called_the_same(double[] ours, string shown) =>
        Assert.That(RatioCells.Finding(Ratio.Of(Ours(ours), Peer("P", Steady(100)))).Text, Is.EqualTo(shown));

    [TestCase(1, 1, 1)]
    [TestCase(5, 1, 5)]
    [TestCase(8, 1, 8)]
    [TestCase(9, 2, 8)]
    [TestCase(15, 4, 12)]
    [TestCase(100, 41, 60)]
    public void The_spread_is_the_binomial_confidence_interval_of_the_median(int rounds, double low, double high) =>
        Assert.That(Enumerable.Range(1, rounds).Select(i => (double)i).Spread(), Is.EqualTo(new Interval(low, high)));

    [Test]
    public void Nothing_against_nothing_is_the_same() => Assert.That(Ratio.Of(Ours(Steady(0)), Peer("P", Steady(0))).Value, Is.EqualTo(1));
}
