namespace NormalizedSync.Tests;

/// <summary>Programs tell an HTTP timeout from a shutdown by catching <see cref="TaskCanceledException"/>, so the exact type matters.</summary>
internal sealed class CancellationTypeTests
{
    public enum Call
    {
        BclSemaphore,
        OurSemaphore,
        AsyncLockEntry,
        AsyncLockTask,
    }

    public static IEnumerable<GateKind<CancellableGate>> Blocking => Gates.Cancellable.Where(kind => !kind.Call.Contains("Async+"));

    [TestCaseSource(nameof(Blocking))]
    public void A_blocking_call_throws_the_base_type_before_and_during_its_wait(GateKind<CancellableGate> kind)
    {
        using var source = new CancellationTokenSource();
        var gate = kind.Close();
        var during = Worker.StartBlocked(() => gate.Pass(source.Token));

        source.Cancel();

        Assert.That(during.Failure(), Is.TypeOf<OperationCanceledException>());
        Assert.That(Worker.Start(() => gate.Pass(source.Token)).Failure(), Is.TypeOf<OperationCanceledException>());
        gate.Open();
    }

    [Test]
    public void An_await_throws_the_derived_type_only_for_a_token_that_was_cancelled_before([Values] Call call, [Values(Timeout.Infinite, int.MaxValue)] int timeout)
    {
        Applies.ToBclFrom(8, call == Call.BclSemaphore ? Side.Bcl : Side.Ours);
        using var source = new CancellationTokenSource();
        var semaphore = (call == Call.BclSemaphore ? Side.Bcl : Side.Ours).NewSemaphore(0);
        var gate = new NormalizedAsyncLock();
        using var held = gate.EnterScope();
        Task during = Start();

        source.Cancel();

        AssertThrows<OperationCanceledException>(during);
        AssertThrows<TaskCanceledException>(Start());

        Task Start() => call switch
        {
            Call.AsyncLockEntry => gate.TryEnterScopeAsync(timeout, source.Token).Visit(),
            Call.AsyncLockTask => gate.TryEnterScopeAsync(timeout, source.Token).AsTask(),
            _ => semaphore.WaitAsync(timeout, source.Token),
        };

        void AssertThrows<T>(Task wait)
        {
            Assert.That(wait.FinalStatus(), Is.EqualTo(TaskStatus.Canceled));
            Assert.That(Expect.Thrown(wait.GetAwaiter().GetResult), Is.TypeOf<T>().With.Property("CancellationToken").EqualTo(source.Token));
        }
    }
}
