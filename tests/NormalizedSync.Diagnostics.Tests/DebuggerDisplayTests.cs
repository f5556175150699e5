using System.Diagnostics;
using System.Reflection;

namespace NormalizedSync.Diagnostics.Tests;

public class DebuggerDisplayTests : Stage
{
    [Test]
    public void A_lock_shows_its_owner_its_depth_and_its_waiters()
    {
        var gate = new NormalizedLock("shown");
        Assert.That(Display(gate), Is.EqualTo("lock \"shown\": free"));
        Worker owner = Hold("owner", gate, () =>
        {
            gate.Enter();
            Forever();
        });
        Patience.Until(() => Display(gate).Contains("depth 2"));
        Worker waiter = Run("waiter", gate.Enter);
        Seen("shown");

        Assert.That(Display(gate), Is.EqualTo(
            $"lock \"shown\": held by \"owner\" (thread {owner.Thread.ManagedThreadId}), depth 2; waiting: \"waiter\" (thread {waiter.Thread.ManagedThreadId})"));
    }

    [Test]
    public void The_other_primitives_show_their_state()
    {
        var slots = new NormalizedSemaphoreSlim(0, 4, "slots");
        _ = slots.WaitAsync();
        var spinLock = default(NormalizedSpinLock);
        bool taken = false;
        spinLock.Enter(ref taken);

        Assert.That(Display(slots), Is.EqualTo("semaphore \"slots\": 0 of 4 free; 1 task waiting"));
        Assert.That(Display(new NormalizedManualResetEventSlim(true, "ready")), Is.EqualTo("event \"ready\": set"));
        Assert.That(Display(spinLock), Does.StartWith("held by").And.Contain($"thread {Environment.CurrentManagedThreadId}"));
        slots.Release();
    }

    [Test]
    public void A_reader_writer_lock_shows_each_state_differently_and_names_its_writer_and_its_waiters()
    {
        var gate = new NormalizedReaderWriterLockSlim("table");
        var shown = new List<string> { Display(gate) };
        using (gate.EnterReadScope())
        {
            shown.Add(Display(gate));
        }

        using (gate.EnterWriteScope())
        {
            Run("reader", () => gate.EnterReadScope().Dispose());
            Seen("table");
            shown.Add(Display(gate));
        }

        Assert.That(shown, Is.Unique.And.All.StartsWith("reader-writer lock \"table\""));
        Assert.That(shown[^1], Does.Contain($"thread {Environment.CurrentManagedThreadId}").And.Contain("waiting: \"reader\""));
    }

    [Test]
    public void An_async_lock_shows_whether_it_is_held_and_how_many_tasks_wait()
    {
        var gate = new NormalizedAsyncLock("turn");
        string free = Display(gate);
        var scope = gate.EnterScope();
        string held = Display(gate);
        _ = gate.EnterScopeAsync();
        string awaited = Display(gate);
        scope.Dispose();

        Assert.That(new[] { free, held, awaited }, Is.Unique.And.All.StartsWith("async lock \"turn\""));
        Assert.That(awaited, Does.Contain("1 task waiting"));
    }

    private static string Display(object primitive)
    {
        string property = primitive.GetType().GetCustomAttribute<DebuggerDisplayAttribute>()!.Value.Trim('{', '}').Split(',')[0];
        return (string)primitive.GetType().GetProperty(property, BindingFlags.Instance | BindingFlags.NonPublic)!.GetValue(primitive)!;
    }
}
