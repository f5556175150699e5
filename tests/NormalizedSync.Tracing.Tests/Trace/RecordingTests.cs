namespace NormalizedSync.Tracing.Tests.Trace;

/// <summary>The ways in which a recording starts and ends. The target has had one thread stuck behind another from the start.</summary>
[TestFixture(Child.Net8)]
[TestFixture(Child.Net10)]
[Platform("Linux", Reason = "The tests send signals, and read /proc.")]
public class RecordingTests(string framework) : TraceFixture
{
    private const string Finding = @"lock Stuck\.s_gate: .* in Stuck\.Enter \(Stuck\.cs:\d+\)\. Stuck\.Hold \(Stuck\.cs:\d+\) held it";

    [Test]
    public void A_wait_from_before_the_trace_is_found_and_hostile_names_stay_text()
    {
        string html = NewPath(".html");
        using Child target = Stuck();
        using Child tool = Child.Tool("trace", "-p", target.Pid, "--duration", "1", "--html", html);

        Assert.That(tool.ExitCode(), Is.Zero, tool.Errors);
        Assert.That(Unwrapped(tool.Output), Does.Match(Finding).And.Contain(@"<script>\u001B[2J\u202E").And.Not.Match("[\u001B\u202E]"));
        Assert.That(File.ReadAllText(html), Does.Contain(@"&lt;script&gt;\u001B[2J\u202E").And.Contain(@"&lt;b&gt;\u001B]0;").And.Not.Match("<script|<b>|[\u001B\u202E]"));
        AssertUnharmed(target);
    }

    [Test]
    public void Ctrl_C_or_SIGTERM_reports_and_keeps_what_was_recorded([Values("INT", "TERM")] string signal)
    {
        using Child target = Stuck();

        // A test run that a script put in the background ignores SIGINT, and its children would inherit that.
        string kept = NewPath(".nettrace");
        using Child tool = UnderWay(Child.Tool("trace", "-p", target.Pid, "--duration", UntilStopped, "--nettrace", kept));

        tool.Signal(signal);

        Assert.That(tool.ExitCode(), Is.EqualTo(130), tool.Errors);
        Assert.That(kept, Does.Exist);
        Assert.That(Unwrapped(tool.Output), Does.Match(Finding));
        AssertUnharmed(target);
    }

    [Test]
    public void A_tool_that_is_killed_leaves_no_session_in_the_target_and_no_process()
    {
        using Child target = Stuck();
        int threads = Threads();
        using Child tool = UnderWay(Child.Tool("trace", "-p", target.Pid, "--duration", UntilStopped));
        int[] helpers = [.. Helpers(tool)];

        tool.Signal("KILL");

        Assert.That(helpers, Has.Length.EqualTo(2));
        Patience.Until(() => !ProcessTree.Marked("NORMALIZEDSYNC_FRUGAL").Intersect(helpers).Any(), "its own processes have ended");
        Patience.Until(() => Threads() <= threads, "the sampler's and the session's threads have ended");
        AssertUnharmed(target);

        int Threads() => Directory.GetDirectories($"/proc/{target.Pid}/task").Length;
    }

    [Test]
    public void A_crash_of_the_process_that_watches_the_heap_starts_another()
    {
        using Child target = Stuck();
        using Child tool = UnderWay(Child.Tool("trace", "-p", target.Pid, "--duration", UntilStopped));
        int watcher = Helpers(tool).Single(helper => !IsRecorder(helper));

        ProcessTree.Kill([watcher]);

        Patience.Until(() => Helpers(tool).Any(helper => helper != watcher && !IsRecorder(helper)), "another has started");
        AssertUnharmed(target);
        Assert.That(tool.ExitCode(), Is.Zero, tool.Errors);
        Assert.That(Unwrapped(tool.Output), Does.Match(Finding));
    }

    [Test]
    public void A_target_that_is_killed_gets_one_line_and_a_report_with_names_and_its_recording_opens()
    {
        string kept = NewPath(".nettrace");
        using Child target = Stuck();
        using Child tool = UnderWay(Child.Tool("trace", "-p", target.Pid, "--duration", UntilStopped, "--nettrace", kept));

        target.Signal("KILL");

        Assert.That(tool.ExitCode(), Is.Zero, tool.Errors);
        Assert.That(Unwrapped(tool.Output), Does.Contain("- The target was killed").And.Match(Finding));
        using Child again = Child.Tool("trace", kept);
        Assert.That(again.ExitCode(), Is.Zero, again.Errors);
        Assert.That(Unwrapped(again.Output), Does.Match(Finding));
    }

    [Test]
    public void A_command_keeps_its_input_and_output_and_is_traced_behind_a_shell()
    {
        using Child tool = UnderWay(Child.Tool(["trace", "--", "sh", "-c", "\"$@\"; exit 3", "sh", .. Plain(framework, "stuck")]).Printed("ready"));

        tool.Input.Write("hello\nexit\n");

        Assert.That(tool.ExitCode(), Is.Zero, tool.Errors);
        Assert.That(Unwrapped(tool.Output), Does.StartWith("ready echo hello ").And.Match(Finding));
        Assert.That(tool.Errors, Does.Contain("The command ended with code 3."));
    }

    [Test]
    public void A_child_of_the_traced_program_runs_and_is_pointed_out()
    {
        using Child tool = Child.Tool(["trace", "--", .. Plain(framework, ["parent", .. Plain(framework, "stuck")])]).Printed("Recording");

        tool.Input.WriteLine();
        tool.Printed("ready").Printed("which is not traced. For that one: normalized-sync trace -p");
        tool.Input.WriteLine("exit");

        Assert.That(tool.ExitCode(), Is.Zero, tool.Errors);
    }

    private static void AssertUnharmed(Child target)
    {
        target.Input.Write("hello\nexit\n");
        Assert.That(target.ExitCode(), Is.Zero, target.Errors);
        Assert.That(target.Output, Does.EndWith("echo hello"));
    }

    // The code has been named when the tool says that it records. Once samples have come too, there is something to report whatever happens next.
    private static Child UnderWay(Child tool)
    {
        string[] files = [.. RecordingFiles(tool.Printed("Recording")).Values];

        // Each file begins with a few writes. Only that of the samples goes on growing quickly.
        HashSet<long>[] lengths = [.. files.Select(_ => new HashSet<long>())];
        Patience.Until(() => files.Where((path, index) => lengths[index].Add(Length(path)) && lengths[index].Count > 8).Any());
        return tool;

        static long Length(string path)
        {
            using var file = new FileStream(path, FileMode.Open, FileAccess.Read, FileShare.ReadWrite | FileShare.Delete);
            return file.Length;
        }
    }

    private Child Stuck() => new Child(Plain(framework, "stuck")).Printed("ready");
}
