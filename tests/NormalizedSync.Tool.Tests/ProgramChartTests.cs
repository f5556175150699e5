using System.Xml.Linq;
using static NormalizedSync.Tool.Tests.Examples;

namespace NormalizedSync.Tool.Tests;

public class ProgramChartTests
{
    [Test]
    public void A_gain_points_left_and_a_loss_of_the_same_factor_as_far_right()
    {
        XElement svg = Draw([.. Program(HeldOutProgram, 200), .. Program(TunedProgram, 50)]);
        (string Style, double X, double Width)[] bars =
            [.. svg.Elements("rect").Take(3).Select(bar => ((string)bar.Attribute("class"), (double)bar.Attribute("x"), (double)bar.Attribute("width")))];

        double one = bars[0].X;
        Assert.That(bars, Is.EqualTo(new[] { ("faint", one, 0), ("good", one - bars[1].Width, bars[1].Width), ("bad", one, bars[1].Width) }), "the mean, then the best first");
        Assert.That(bars[1].Width, Is.Positive);
    }

    [TestCase(0)]
    [TestCase(1e9)]
    public void A_ratio_beyond_the_axis_stays_inside_the_chart(double ours)
    {
        XElement svg = Draw(Program(TunedProgram, ours));

        Assert.That(svg.Elements("rect").Select(bar => (double)bar.Attribute("x") + (double)bar.Attribute("width")), Has.All.InRange(0, int.Parse(svg.Attribute("viewBox").Value.Split(' ')[2])));
    }

    [Test]
    public void A_report_without_programs_has_no_chart() => Assert.That(ProgramChart.Of(ReportOf(Program("lock", 50))), Is.Empty);

    private static XElement Draw(Measurement[] measurements) => XElement.Parse(ProgramChart.Of(ReportOf(measurements)).Single().Programs.ToSvg());

    private static Measurement[] Program(string id, double ours)
    {
        Measurement time = Time(id, "2 threads", Ours(Steady(ours)), Peer("Runtime", Steady(100)));
        return [time, time with { Metric = Metric.Cpu.Name }];
    }
}
