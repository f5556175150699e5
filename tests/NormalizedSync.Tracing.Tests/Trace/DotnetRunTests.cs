using System.Reflection;

namespace NormalizedSync.Tracing.Tests.Trace;

public class DotnetRunTests : TraceFixture
{
    [Test]
    public void Under_dotnet_run_the_program_is_traced_and_not_the_SDK()
    {
        string project = Child.Metadata("PlainProject");
        string configuration = typeof(Child).Assembly.GetCustomAttribute<AssemblyConfigurationAttribute>().Configuration;
        using Child tool = Child.Tool("trace", "--duration", "1", "--", Plain(Child.Net10)[0], "run", "--project", project, "-c", configuration, "-f", Child.Net10, "--no-build", "--", "stuck");

        tool.Printed("ready").Printed("is still running").Input.WriteLine("exit");

        Assert.That(tool.ExitCode(), Is.Zero, tool.Errors);
        Assert.That(tool.Output, Does.Contain("NormalizedSync.Tracing.Plain (process"));
    }
}
