using System.Runtime.InteropServices;

namespace NormalizedSync.Tests;

/// <summary>A program may wait or release between its native call and its <c>GetLastWin32Error</c>.</summary>
internal sealed class LastErrorTests
{
    /// <summary>The runtime's <c>Lock</c> and reader-writer lock overwrite the error. Ours keeps it on every call.</summary>
    public static IEnumerable<GateKind<Gate>> Calls => Gates.Blocking.Where(kind => kind.Side == Side.Ours || !(kind.IsReaderWriter || kind.Call == "BclLock.Enter"));

    [TestCaseSource(nameof(Calls))]
    public void A_wait_and_the_release_that_ends_it_keep_the_last_error(GateKind<Gate> kind)
    {
        Applies.ToBclFrom(8, kind.Side);
        var gate = kind.Close();
        var waiter = Worker.StartBlocked(() => Keeps(gate.Pass));

        Assert.That(Keeps(gate.Open), "the release");
        Assert.That(waiter.Result(), "the wait");
    }

    [TestCaseSource(nameof(Calls))]
    public void A_wait_that_times_out_keeps_the_last_error(GateKind<Gate> kind)
    {
        Applies.ToBclFrom(8, kind.Side);
        var gate = kind.Close();

        Assert.That(Worker.Run(() => Keeps(() => gate.PassWithin(10))));
        gate.Open();
    }

    [Test]
    public void Tasks_and_a_wait_handle_keep_the_last_error()
    {
        using var semaphore = new NormalizedSemaphoreSlim(0);
        using var source = new CancellationTokenSource();
        var gate = new NormalizedAsyncLock();
        var scope = gate.EnterScope();
        Task<bool> visit = gate.EnterScopeAsync().Visit();
        _ = semaphore.AvailableWaitHandle;

        Assert.That(Keeps(() => _ = semaphore.WaitAsync(int.MaxValue, source.Token)));
        Assert.That(Keeps(() => semaphore.Release(2)));
        Assert.That(Keeps(semaphore.Wait));
        Assert.That(Keeps(scope.Dispose));
        Assert.That(visit.Outcome());
    }

    [Test]
    public void The_first_wait_of_a_process_keeps_the_last_error() =>
        Assert.That(ChildProcess.Run(nameof(ChildScenarios.WaitFirstAfterANativeCall))["kept"], Is.EqualTo("True"));

    internal static bool Keeps(Action call)
    {
        _ = Host.IsWindows ? CloseHandle(0) : Close(-1);
        int error = Marshal.GetLastWin32Error();
        call();
        return error != 0 && Marshal.GetLastWin32Error() == error;
    }

    [DllImport("libc", EntryPoint = "close", SetLastError = true)]
    private static extern int Close(int descriptor);

    [DllImport("kernel32.dll", SetLastError = true)]
    private static extern int CloseHandle(nint handle);
}
