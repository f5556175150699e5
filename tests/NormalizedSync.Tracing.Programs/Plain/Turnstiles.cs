namespace Shop;

/// <summary>Primitives that block at nearly every call, and so often that the JIT may inline their slow paths.</summary>
internal static class Turnstiles
{
    private static readonly SemaphoreSlim s_permit = new(1);
    private static readonly ReaderWriterLockSlim s_table = new();

    public static void TakePermit()
    {
        long start = Truth.Now();
        s_permit.Wait();
        Truth.Waited("Semaphore", start);
        Thread.Sleep(2);
        s_permit.Release();
        Thread.Sleep(1);
    }

    public static void Write()
    {
        long start = Truth.Now();
        s_table.EnterWriteLock();
        Truth.Waited("ReaderWriterLock", start);
        Thread.Sleep(2);
        s_table.ExitWriteLock();
        Thread.Sleep(1);
    }

    /// <summary>Spends all its time in the same calls, and never waits.</summary>
    public static void PassFreely()
    {
        using var permit = new SemaphoreSlim(1);
        using var table = new ReaderWriterLockSlim();
        for (int i = 0; i < 10_000; i++)
        {
            permit.Wait();
            permit.Release();
            table.EnterWriteLock();
            table.ExitWriteLock();
            Task.CompletedTask.Wait();
        }
    }

    public static void Block()
    {
        Task delay = Task.Delay(3);
        long start = Truth.Now();
        delay.Wait();
        Truth.Waited("Task", start);
    }
}
