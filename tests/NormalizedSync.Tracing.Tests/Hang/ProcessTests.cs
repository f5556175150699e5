using System.Runtime.Versioning;
using NormalizedSync.Tracing.Hangs;

namespace NormalizedSync.Tracing.Tests.Hang;

/// <summary>How the tool gets at a process, and what that does to the process.</summary>
[FixtureLifeCycle(LifeCycle.InstancePerTestCase)]
[Platform("Linux")]
[SupportedOSPlatform("linux")]
internal sealed class ProcessTests : IDisposable
{
    private readonly TemporaryFolder _folder = new();

    /// <summary>A user of another group, without capabilities, may use a process's port and may not attach to it.</summary>
    private static string[] MayNotAttach => [AsRoot("setpriv"), "--regid=65534", "--clear-groups", "--bounding-set=-all", "--inh-caps=-all"];

    private static string[] Deadlocked => HangRun.Scenario(Child.Net10, "DeepAwaits", "1");

    public void Dispose() => _folder.Dispose();

    [TestCase("KILL", 137)]
    [TestCase("INT", 130)]
    public void The_process_runs_on_when_the_tool_is_ended_during_a_pause(string signal, int exitCode)
    {
        using Child target = _folder.Start(HangRun.Scenario(Child.Net10, "Churning", "1", "300"));

        // A look may be over before it is noticed, and the tool before it is signalled.
        Patience.Until(() =>
        {
            using Child tool = HangRun.Start(_folder, [], "-p", target.Pid);
            using var killer = new Child(["sh", "-c", $"read _; kill -{signal} {tool.Pid}"]);
            while (!tool.HasExited && ProcessTree.Status(target.Pid)["TracerPid"] == "0")
            {
            }

            killer.Input.WriteLine();
            return tool.ExitCode() == exitCode;
        });
        target.Input.WriteLine("afterwards");
        Assert.That(target.Printed("heard").Output, Does.EndWith("heard afterwards"));
    }

    [Test]
    public void A_process_in_other_namespaces_is_read_with_its_lines()
    {
        // Its program is where the tool's file system has nothing.
        string mount = Directory.CreateDirectory(Path.Combine(_folder.Path, "app")).FullName, program = Deadlocked[1];
        using Child container = _folder.Start([AsRoot("unshare"), "--mount", "--pid", "--fork", "--kill-child", "--mount-proc", "sh", "-c",
            "mount --bind \"$1\" \"$2\" && exec \"$3\" \"$2/$4\" DeepAwaits 1", "sh", Path.GetDirectoryName(program), mount, Deadlocked[0], Path.GetFileName(program)]);
        HangRun run = HangRun.Of(_folder, "-p", container.Pid);
        Assert.That(run.Errors, Does.Contain("only runs other programs").And.Contain("without a dump"));
        Assert.That(run.Finding("Nothing can end"), Does.Contain("DeepAwaits.RelayAsync  Lifetimes.cs:").And.Contain("DeepAwaits.Run"));
    }

    [Test]
    public void Without_the_debugging_library_of_its_build_there_are_stacks_and_no_all_clear()
    {
        string launcher = _folder.Copy(Child.Program(HangRun.Stuck, Child.Net11)[0]);
        using Child target = _folder.Start([launcher, .. Deadlocked[1..]]);

        // An update puts another build in the place of the runtime that is loaded.
        string runtime = Path.Combine(Path.GetDirectoryName(launcher), "libcoreclr.so");
        File.Delete(runtime);
        File.Copy(Path.Combine(Path.GetDirectoryName(typeof(object).Assembly.Location), "libcoreclr.so"), runtime);
        HangRun run = HangRun.Of(_folder, "-p", target.Pid);
        Assert.That((run.ExitCode, run.LeftBehind.Length), Is.EqualTo((2, 0)), run.Output + run.Errors);
        Assert.That(run.Sections[0], Does.Contain("no all-clear").And.Contain("debugging library"));
        Assert.That(run.Section("The main thread\n"), Does.Contain("waits for a task").And.Contain("DeepAwaits.Run"));
    }

    [Test]
    public void Where_it_may_not_attach_it_says_why_and_what_a_dump_costs_before_it_takes_one()
    {
        using Child target = _folder.Start(Deadlocked);
        using Child tool = HangRun.Start(_folder, MayNotAttach, "-p", target.Pid);
        HangRun run = HangRun.Finish(tool, _folder);
        Assert.That(run.Errors, Does.Match(@"^You may not attach .* Pausing .* of about \d+ MB"));
        Assert.That(run.Finding("Nothing can end"), Does.Contain("DeepAwaits.RelayAsync"));
        Assert.That(run.LeftBehind, Is.Empty);
    }

    [TestCase("INT", 130)]
    [TestCase("TERM", 143)]
    public void No_other_user_can_reach_the_dump_and_a_signal_removes_it(string signal, int exitCode)
    {
        using Child target = _folder.Start(Deadlocked);
        using var port = new HeldPort(_folder, target);
        using Child tool = HangRun.Start(_folder, MayNotAttach, "-p", target.Pid);
        port.HoldBackTheEndOfTheDump();
        Assert.That(Directory.GetFiles(_folder.DumpFolders.Single()), Has.Length.EqualTo(1));
        Assert.That(File.GetUnixFileMode(_folder.DumpFolders.Single()), Is.EqualTo(UnixFileMode.UserRead | UnixFileMode.UserWrite | UnixFileMode.UserExecute));

        tool.Signal(signal);
        HangRun run = HangRun.Finish(tool, _folder);
        Assert.That(run.ExitCode, Is.EqualTo(exitCode), run.Errors);
        Assert.That(run.LeftBehind, Is.Empty);
    }

    [Test]
    public void A_target_that_exits_before_it_has_answered_gets_one_line_and_leaves_no_dump()
    {
        using Child target = _folder.Start(Deadlocked);
        using var port = new HeldPort(_folder, target);
        using Child tool = HangRun.Start(_folder, MayNotAttach, "-p", target.Pid);
        port.HoldBackTheEndOfTheDump();
        target.Signal("KILL");
        port.Dispose();
        HangRun.Finish(tool, _folder).AssertOneError("exited");
    }

    [TestCase("0::/pod/app", "pod", "memory.max", "memory.current", "inactive_file")]
    [TestCase("4:cpu,memory:/pod/app", "memory/pod", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file")]
    public void A_limit_above_the_process_s_own_group_counts_and_cached_files_do_not(string group, string folder, string limit, string usage, string cache)
    {
        string pod = Path.Combine(_folder.Path, folder);
        File.WriteAllText(Path.Combine(Directory.CreateDirectory(Path.Combine(pod, "app")).FullName, limit), "max\n");
        Assert.That(DumpCost.HeadroomOf([group], _folder.Path), Is.Null);

        File.WriteAllText(Path.Combine(pod, limit), "1000\n");
        File.WriteAllText(Path.Combine(pod, usage), "900\n");
        File.WriteAllText(Path.Combine(pod, "memory.stat"), $"anon 600\n{cache} 300\n");
        long? headroom = DumpCost.HeadroomOf([group], _folder.Path);
        Assert.That((headroom, new DumpCost(400, headroom).BreaksLimit, new DumpCost(401, headroom).BreaksLimit), Is.EqualTo((400L, false, true)));
    }

    [Test]
    public void A_full_disk_under_the_report_gets_one_line()
    {
        using Child target = _folder.Start(Deadlocked);
        using Child tool = HangRun.Start(_folder, ["sh", "-c", "exec \"$@\" >/dev/full", "sh"], "-p", target.Pid);
        Assert.That(tool.ExitCode(), Is.EqualTo(2));
        Assert.That(tool.Errors.Split('\n')[1..], Has.One.Items.And.All.StartWith("error: Cannot write"));
    }

    [Test]
    public void A_process_that_does_not_exist_or_is_not_dotnet_gets_one_line()
    {
        using var other = new Child(["cat"]);
        HangRun.Of(_folder, "-p", "0").AssertOneError("There is no process 0");
        HangRun.Of(_folder, "-p", other.Pid).AssertOneError("(cat) is not a .NET 8 or later process");
    }

    private static string AsRoot(string program) => Environment.IsPrivilegedProcess ? Prerequisite.Program(program) : Prerequisite.Missing($"Only root can use {program} in this way.");
}
