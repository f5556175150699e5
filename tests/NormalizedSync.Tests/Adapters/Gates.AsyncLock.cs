namespace NormalizedSync.Tests;

internal static partial class Gates
{
    private static CancellableGate Entering(NormalizedAsyncLock gate) => new(
        token => Leave(gate.EnterScope(token)),
        (time, token) => Leave(gate.TryEnterScope(time, token)),
        (time, token) => Leave(gate.TryEnterScope(time, token)),
        gate.EnterScope().Dispose);

    private static CancellableGate Awaiting(NormalizedAsyncLock gate) => new(
        token => Finish(gate.EnterScopeAsync(token).Visit()),
        (time, token) => gate.TryEnterScopeAsync(time, token).Visit().Outcome(),
        (time, token) => gate.TryEnterScopeAsync(time, token).Visit().Outcome(),
        gate.EnterScope().Dispose);

    private static bool Leave(NormalizedAsyncLock.Scope scope)
    {
        using (scope)
        {
            return scope.IsEntered;
        }
    }
}
