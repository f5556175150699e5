using NormalizedSync;

namespace Shop;

/// <summary>Slow holders of the library's own primitives.</summary>
internal static class MigratedShop
{
    private static readonly NormalizedLock s_gate = new("catalog");
    private static readonly NormalizedAsyncLock s_journal = new("journal");

    public static void Run(string[] arguments)
    {
        // The library's event source exists only from a moment after the first contended wait.
        while (!System.Diagnostics.Tracing.EventSource.GetSources().Any(source => source.Name == "NormalizedSync"))
        {
            _ = NormalizedSpinWait.SpinUntil(() => false, 10);
        }

        Truth.Measure(double.Parse(arguments[0]), [Reload, Find, Find, () => Task.WaitAll(AppendAsync(), AppendAsync())]);
    }

    private static void Reload()
    {
        long start = Truth.Now();
        lock (s_gate)
        {
            Truth.Waited("Lock", start);
            Thread.Sleep(100);
        }

        Thread.Sleep(10);
    }

    private static void Find()
    {
        long start = Truth.Now();
        using (s_gate.EnterScope())
        {
            Truth.Waited("Lock", start);
        }

        Thread.Sleep(2);
    }

    private static async Task AppendAsync()
    {
        long start = Truth.Now();
        using (await s_journal.EnterScopeAsync())
        {
            Truth.Waited("AsyncLock", start);
            await Task.Delay(150);
        }
    }
}
