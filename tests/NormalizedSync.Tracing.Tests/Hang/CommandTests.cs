using System.Text.RegularExpressions;

namespace NormalizedSync.Tracing.Tests.Hang;

/// <summary><c>hang --after SECONDS -- COMMAND</c>.</summary>
[FixtureLifeCycle(LifeCycle.InstancePerTestCase)]
[Platform("Linux")]
internal sealed class CommandTests : IDisposable
{
    private readonly TemporaryFolder _folder = new();

    public void Dispose() => _folder.Dispose();

    [Test]
    public void A_command_that_ends_in_time_keeps_its_output_and_its_exit_code()
    {
        HangRun run = HangRun.Of(_folder, "--after", "600", "--", "sh", "-c", "echo done; exit 7");
        Assert.That((run.ExitCode, run.Output, run.Errors), Is.EqualTo((7, "done", "")));
    }

    [TestCase("Give a number of seconds above 0", "--after", "0", "--", "true")]
    [TestCase("Cannot start 'no-such-program'", "--after", "1", "--", "no-such-program")]
    [TestCase("--after SECONDS -- COMMAND", "--after", "1")]
    public void The_tool_s_own_errors_are_125(string error, params string[] arguments) => HangRun.Of(_folder, arguments).AssertOneError(error, exitCode: 125);

    [Test]
    public void A_hung_test_is_named_without_its_runner_s_frames_and_the_command_is_ended()
    {
        string[] tests = Child.Program("NormalizedSync.Tracing.HungTest", framework: null);
        using Child tool = HangRun.Start(_folder, [], "--after", "20", "--", tests[0], "test", tests[1], "--filter", "Name=The_reply_never_comes");
        HangRun run = HangRun.Finish(tool, _folder);
        Assert.That((run.ExitCode, (string)run.Json["process"], run.Json["others"]), Is.EqualTo((124, "testhost", (object)null)), run.Output + run.Errors);
        Assert.That(run.Output, Does.Match(@"ReplyTests\.The_reply_never_comes  ReplyTests\.cs:\d+").And.Not.Contain("[NUnit"));
        string host = Regex.Match(run.Output, @"testhost \(process (\d+)").Groups[1].Value;
        Patience.Until(() => ProcessTree.Status(host).GetValueOrDefault("State", "Z").StartsWith('Z'), "the test host has ended");
    }
}
