namespace NormalizedSync.Benchmarks;

/// <summary>Each entry is a call of an async method, as in most programs. That method's state is allocated, and with it whatever it awaits.</summary>
internal sealed class CallPerEntry(AsyncGate gate) : AsyncGate, IDisposable
{
    public override async Task RunAsync(int count, AsyncSection section, CancellationToken token)
    {
        for (int i = 0; i < count; i++)
        {
            await gate.RunAsync(1, section, token);
        }
    }

    public override Task RunFreeAsync(int count, CancellationToken token) => gate.RunFreeAsync(count, token);

    public void Dispose() => (gate as IDisposable)?.Dispose();
}
