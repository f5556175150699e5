#if NET
namespace NormalizedSync.Tests;

internal sealed class FirstWaitTests
{
    [Test]
    public void A_listener_sees_the_first_waits_of_a_process()
    {
        Applies.Only(!Mechanisms.LibraryTarget.Contains("Standard"), "netstandard2.0 has no meter");

        Assert.That(ChildProcess.Run(nameof(ChildScenarios.ListenFromTheStart))["waits"], Is.EqualTo("2"));
    }
}
#endif
