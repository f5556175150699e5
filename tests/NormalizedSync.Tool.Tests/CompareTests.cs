using System.Xml.Linq;
using NormalizedSync.Scenarios.Routed;

namespace NormalizedSync.Tool.Tests;

public class CompareTests : ToolFixture
{
    [Test]
    public void The_chosen_cells_go_to_plain_tables_and_to_each_file_and_progress_goes_to_stderr()
    {
        File.WriteAllText(PathOf("r.json"), "an earlier file");

        Outcome outcome = Run(
            "compare", "--quick", "--scenario", "LOCK-G*", "--threads", "3,1", "--work", "20/70", "--length", "0.05", "--details",
            "--json", PathOf("r.json"), "--html", PathOf("r.html"), "--svg", PathOf("r.svg"));

        Assert.That(outcome.ExitCode, Is.Zero, outcome.Errors);
        Assert.That(outcome.Errors, Does.Contain("[1/1] lock-grid"));
        Assert.That(outcome.Output, Does.Contain("3 threads, 20/70 ns").And.Contain("Floor").And.Contain("Smallest share").And.Not.Contain("Must"));
        Assert.That(outcome.Output + outcome.Errors, Does.Not.Match("\u001b|\r(?!\n)"));
        Assert.That(ReportFile.Read(PathOf("r.json")).Find("lock-grid", Metric.Time).Select(cell => cell.Threads), Is.EqualTo(new[] { 1, 3 }));
        Assert.That(File.ReadAllText(PathOf("r.html")), Does.Contain("<svg").And.Not.Match(@"<script|<link|\bsrc=|href=|url\(|@import|NaN|Infinity"));
        Assert.That(XDocument.Load(PathOf("r.svg")).Descendants().Count(element => element.Name.LocalName == "circle"), Is.EqualTo(6));
        Assert.That(Directory.GetFiles(Folder), Has.Length.EqualTo(3), "no temporary file is left");
    }

    [Test]
    public void The_output_ends_with_the_summary_and_the_details_go_to_the_page()
    {
        Outcome outcome = Run("compare", "--quick", "--scenario", "semaphore", "--length", "0.01", "--html", PathOf("r.html"));

        Assert.That(outcome.Output.TrimEnd(), Does.Match(@"\n +Uncontended semaphore +time .*(better|worse|the same|too noisy to tell)$"));
        Assert.That(outcome.Output, Does.Not.Contain("[semaphore]").And.Not.Contain("Thread.Sleep(1)"));
        Assert.That(File.ReadAllText(PathOf("r.html")), Does.Contain("NormalizedSync is").And.Contain("[semaphore]").And.Contain("Thread.Sleep(1)"));
    }

    [Test]
    public void The_tuned_and_the_held_out_set_divide_the_programs_between_them()
    {
        IReadOnlyList<CatalogEntry> heldOut = Select("--scenario", "held-out").Named;

        Assert.That(heldOut.Select(entry => entry.Program.IsHeldOut), Is.Not.Empty.And.All.True);
        Assert.That(Select("--scenario", "tuned").Named.Concat(heldOut), Is.EquivalentTo(Select("--scenario", "program-*").Named));
    }

    [TestCase("--threads", "2", "semaphore-grid")]
    [TestCase("--work", "0/0", "lock-grid")]
    [TestCase("--model-cores", "4", "herd")]
    public void An_option_that_shapes_a_scenario_adds_it_to_the_run(string option, string value, string scenario) =>
        Assert.That(Select("--quick", option, value).Implied, Does.Contain(scenario));

    [Test]
    public void JSON_on_the_standard_output_is_all_that_is_printed_there()
    {
        File.WriteAllText(PathOf("piped.json"), Run("compare", "--scenario", "pause", "--rounds", "1", "--json", "-").Output);

        Assert.That(ReportFile.Read(PathOf("piped.json")).Measurements.Single().Scenario, Is.EqualTo("pause"));
    }

    [Test]
    public void An_interrupt_keeps_what_was_measured()
    {
        using var interrupt = new CancellationTokenSource();

        Outcome outcome = RunUntilTheSecondScenario(interrupt.Cancel, interrupt.Token);

        Assert.That(outcome.ExitCode, Is.EqualTo(130));
        AssertOnlyTheFirstScenarioWasKept(outcome);
    }

    [Test]
    public void A_wrong_result_fails_the_run_and_keeps_what_came_before()
    {
        Outcome outcome = RunUntilTheSecondScenario(() => throw new MeasurementException("It lost a permit."), CancellationToken.None);

        Assert.That(outcome.ExitCode, Is.EqualTo(2));
        Assert.That(outcome.Errors, Does.Contain("error: Faulty failed semaphore").And.Contain("It lost a permit."));
        AssertOnlyTheFirstScenarioWasKept(outcome);
    }

    [TestCase("no/such/folder/r.json", "does not exist")]
    [TestCase(".", "is a folder")]
    public void An_unwritable_path_is_refused_before_measuring(string path, string cause) =>
        AssertRefused(Run("compare", "--json", PathOf("fine.json"), "--html", PathOf(path)), PathOf(path), cause);

    [Test]
    public void Two_outputs_cannot_share_a_file() => AssertRefused(Run("compare", "--json", PathOf("r"), "--html", PathOf("./r")), "named twice");

    [Test]
    public void A_file_that_fails_late_loses_neither_the_other_files_nor_the_tables()
    {
        Directory.CreateDirectory(PathOf("gone"));
        using var output = new StringWriter();
        var outputs = new Outputs(new Terminal(output, TextWriter.Null), inputs: [], PathOf("gone/r.json"), PathOf("r.html"));
        Directory.Delete(PathOf("gone"));

        Assert.That(() => outputs.Write(() => "Tables", () => "json", () => "html"), Throws.TypeOf<ToolException>().With.Message.Contain("r.json"));
        Assert.That((File.ReadAllText(PathOf("r.html")), output.ToString().Trim()), Is.EqualTo(("html", "Tables")));
    }

    [TestCase("compare --scenario lokc", "No scenario matches 'lokc'")]
    [TestCase("compare --threads 0", "--threads takes whole numbers from 1 to 1024, not '0'")]
    [TestCase("compare --threads 2,,4", "not ''")]
    [TestCase("compare --work 50", "such as 50/500")]
    [TestCase("compare --length 0,5", "with a decimal point")]
    [TestCase("compare --length NaN", "--length")]
    [TestCase("compare --model-cores many", "--model-cores")]
    [TestCase("compare --scenario lock --svg -", "add lock-grid")]
    [TestCase("compare --fast", "--fast")]
    [TestCase("compare --json", "--json")]
    [TestCase("diff only.json", "argument")]
    [TestCase("chekc", "chekc")]
    public void A_bad_argument_gets_one_line_that_says_what_is_wrong(string arguments, string message) => AssertRefused(Run(arguments.Split(' ')), message);

    private static Selection Select(params string[] arguments)
    {
        var options = new SettingsOptions(Catalog.All);
        var command = new System.CommandLine.RootCommand();
        options.All.ToList().ForEach(command.Add);
        return options.ReadSelection(command.Parse(arguments), plotsGrid: false);
    }

    private Outcome RunUntilTheSecondScenario(Action then, CancellationToken interrupt) => Run(
        ["compare", "--quick", "--scenario", "lock,semaphore,pause", "--length", "0.01", "--json", PathOf("r.json")],
        terminal => [new CompareCommand(terminal, settings => WithFaultySemaphore(settings, then), interrupt)]);

    private static Lineup WithFaultySemaphore(Settings settings, Action fault)
    {
        Lineup lineup = RoutedLineup.Create(settings);
        lineup.Semaphores.Add(new("Faulty", Role.OtherPeer, () =>
        {
            fault();
            return new SemaphoreSlimGate();
        }));
        return lineup;
    }

    private void AssertOnlyTheFirstScenarioWasKept(Outcome outcome)
    {
        Report report = ReportFile.Read(PathOf("r.json"));
        Assert.That((report.Complete, report.Measurements.Single().Scenario), Is.EqualTo((false, "lock")));
        Assert.That(outcome.Output, Does.Contain("Uncontended lock").And.Contain("did not finish"));
    }
}
