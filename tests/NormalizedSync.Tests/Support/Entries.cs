namespace NormalizedSync.Tests;

internal static class Entries
{
    /// <summary>Awaits the entry and leaves again. The result tells whether it got the lock.</summary>
    public static async Task<bool> Visit(this NormalizedAsyncLock.Entry entry, Action? inside = null)
    {
        using var scope = await entry.ConfigureAwait(false);
        inside?.Invoke();
        return scope.IsEntered;
    }

    /// <summary>Waits until the entry has ended, without giving it a continuation, and returns or throws what awaiting it would.</summary>
    public static NormalizedAsyncLock.Scope Outcome(this NormalizedAsyncLock.Entry entry)
    {
        var awaiter = entry.GetAwaiter();
        Patience.Until(() => awaiter.IsCompleted);
        return awaiter.GetResult();
    }
}
