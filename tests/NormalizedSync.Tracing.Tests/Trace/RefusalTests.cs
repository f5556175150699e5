using System.Net.Sockets;
using System.Text;

namespace NormalizedSync.Tracing.Tests.Trace;

public class RefusalTests : TraceFixture
{
    [TestCase("-p 2147483647", "There is no process 2147483647.")]
    [TestCase("", "Name one thing to trace")]
    [TestCase("-p 2147483647 -- app", "Name one thing to trace")]
    [TestCase("-p 2147483647 --duration 0", "Give a number of seconds above 0.")]
    [TestCase("-p 2147483647 --until-stall 1e9", "Give a number of milliseconds above 0, and at most 600000.")]
    [TestCase("old.nettrace --until-stall 100", "are for recording")]
    [TestCase("--sampler", "There is no option --sampler.")]
    [TestCase("missing.nettrace", "Cannot read missing.nettrace")]
    [TestCase("--json - -- app", "Name a file instead of -.")]
    [TestCase("--nettrace same --html same -- app", "same is named twice")]
    [TestCase("-- no-such-program", "Cannot start 'no-such-program'")]
    public void A_wrong_command_line_gets_one_line(string arguments, string reason)
    {
        using Child tool = Child.Tool(["trace", .. arguments.Split(' ', StringSplitOptions.RemoveEmptyEntries)]);

        AssertRefused(tool, reason);
    }

    [Test]
    public void A_file_that_is_no_trace_gets_one_line()
    {
        using Child tool = Child.Tool("trace", typeof(Child).Assembly.Location);

        AssertRefused(tool, "is not a .nettrace file");
    }

    [Test]
    [Platform("Linux")]
    public void A_process_or_a_command_that_is_not_dotnet_gets_one_line()
    {
        using var target = new Child(["cat"]);
        using Child attached = Child.Tool("trace", "-p", target.Pid);
        using Child launched = Child.Tool("trace", "--", "false");

        AssertRefused(attached, "(cat) is not a .NET 8 or later process");
        AssertRefused(launched, "ended with code 1, and ran no .NET program");
    }

    [Test]
    public void A_process_with_diagnostics_off_gets_one_line()
    {
        using var target = new Child(Plain(Child.Net10, "stuck"), ("DOTNET_EnableDiagnostics", "0"));
        using Child tool = Child.Tool("trace", "-p", target.Printed("ready").Pid);

        AssertRefused(tool, "DOTNET_EnableDiagnostics=0");
    }

    [Test]
    [Platform("Linux")]
    public void A_process_of_another_user_gets_one_line()
    {
        if (!Environment.IsPrivilegedProcess)
        {
            const string Reason = "Only root can run the tool as another user.";
            throw Environment.GetEnvironmentVariable("CI") == "true" ? new AssertionException(Reason) : new IgnoreException(Reason);
        }

        using var target = new Child(Plain(Child.Net10, "stuck"));
        using var tool = new Child([Prerequisite.Program("setpriv"), "--reuid=65534", "--regid=65534", "--clear-groups", .. Child.ToolCommand("trace", "-p", target.Printed("ready").Pid)]);

        AssertRefused(tool, $"You have no right to look at process {target.Pid}.");
    }

    // No old runtime is installed, so a port that answers as .NET 6 does stands in for one.
    [Test]
    [Platform("Linux")]
    public void A_runtime_that_is_too_old_gets_one_line()
    {
        using var target = new Child(["cat"], ("TMPDIR", Folder));
        string started = File.ReadAllText($"/proc/{target.Pid}/stat").Split(' ')[21];
        using var port = new Socket(AddressFamily.Unix, SocketType.Stream, ProtocolType.Unspecified);
        port.Bind(new UnixDomainSocketEndPoint(Path.Combine(Folder, $"dotnet-diagnostic-{target.Pid}-{started}-socket")));
        port.Listen();
        using var tool = new Child(Child.ToolCommand("trace", "-p", target.Pid), ("TMPDIR", Folder));

        const byte ProcessInfo2 = 4;
        byte[] request = new byte[20];
        while (request[17] != ProcessInfo2)
        {
            Patience.Until(() => port.Poll(0, SelectMode.SelectRead) || tool.HasExited);
            Assert.That(tool.HasExited, Is.False, () => tool.Errors);
            using var connection = new NetworkStream(port.Accept(), ownsSocket: true);
            connection.ReadExactly(request);
            byte[] payload = request[17] == ProcessInfo2
                ? [.. new byte[24], .. new[] { "app", "Linux", "x64", "app", "6.0.36" }.SelectMany(text => BitConverter.GetBytes(text.Length + 1).Concat(Encoding.Unicode.GetBytes(text + '\0')))]
                : BitConverter.GetBytes(0x80131385); // Unknown command.
            connection.Write([.. request[..14], .. BitConverter.GetBytes((ushort)(20 + payload.Length)), 0xFF, request[17] == ProcessInfo2 ? (byte)0 : (byte)0xFF, 0, 0, .. payload]);
        }

        AssertRefused(tool, "runs on .NET 6.0.36, and this needs .NET 8 or later.");
    }
}
