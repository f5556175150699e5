using NormalizedSync.Analyzers.Tests.Support;

namespace NormalizedSync.Analyzers.Tests.Migration;

/// <summary>What "Fix all", and with it dotnet format, leaves to someone who looks at the place.</summary>
public class UnaskedFixTests
{
    private static readonly string[][] s_awaits = Snippet.Pairs("""
        NSYNC001 ⇒ async Task M() { SpinWait.SpinUntil(() => Ready); await Work; }
        NSYNC001 ⇒ async void M() { SpinWait.SpinUntil(() => File.Exists(Path), 5); await Work; }
        NSYNC001 ⇒ async Task M() { SpinWait.SpinUntil(() => false, 250); await Work; }
        NSYNC001 ⇒ async Task M() { SpinWait.SpinUntil(() => Work.IsCompleted); await Work; }
        NSYNC001 ⇒ void M() => Task.Run(() => SpinWait.SpinUntil(() => Ready));
        NSYNC006 ⇒ async Task M() { NormalizedSync.NormalizedSpinWait.SpinUntil(() => Ready); await Work; }
        NSYNC005 ⇒ async Task M(SemaphoreSlim s) { await Work; _ = s.WaitAsync(Token); try { Use(s); } finally { s.Release(); } }
        """);

    private static readonly string[][] s_applied = Snippet.Pairs("""
        NSYNC001 ⇒ async Task M() { await Work; SpinWait.SpinUntil(() => Ready, 5000); } ⇒ NormalizedSpinWait.SpinUntil(() => Ready, 5000)
        NSYNC004 ⇒ async Task M() { while (!Ready) await Task.Yield(); } ⇒ await Poll.UntilAsync(() => Ready)
        NSYNC001 ⇒ void M() => SpinWait.SpinUntil(() => Child.HasExited, 5); ⇒ Child.WaitForExit(5)
        NSYNC001 ⇒ void M() => SpinWait.SpinUntil(() => Child.HasExited); ⇒ Poll.Until(() => Child.HasExited)
        NSYNC001 ⇒ void M() => SpinWait.SpinUntil(() => Child.HasExited, State); ⇒ Poll.Until(() => Child.HasExited, State)
        """);

    [TestCaseSource(nameof(s_awaits))]
    public async Task An_await_is_inserted_only_at_a_place_that_someone_picks(string id, string members)
    {
        var sandbox = Sandbox.Of(members);

        var (all, one) = (await sandbox.FixAllAsync(id), await sandbox.ApplyAsync((await sandbox.ActionsAsync(id))[0]));

        Assert.That(all.Members(), Is.EqualTo(members));
        Assert.That(one.Members().Split("await"), Has.Length.EqualTo(members.Split("await").Length + 1));
    }

    [Test]
    public async Task Fix_all_inserts_no_await_even_when_it_starts_from_one()
    {
        const string Members = "async Task M() { await Work; SpinWait.SpinUntil(() => Ready, 5000); }";

        Assert.That((await Sandbox.Of(Members).FixAllAsync("NSYNC001", choice: 1)).Members(), Is.EqualTo(Members));
    }

    [TestCaseSource(nameof(s_applied))]
    public async Task Fix_all_takes_the_best_fix_that_has_no_caveat(string id, string members, string expected) =>
        Assert.That((await Sandbox.Of(members).FixAllAsync(id)).Members(), Does.Contain(expected));
}
