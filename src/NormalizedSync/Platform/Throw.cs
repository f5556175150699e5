using System.Diagnostics.CodeAnalysis;

namespace NormalizedSync.Platform;

/// <summary>Checks that several primitives share. Those on fast paths throw out of line, so the callers stay small enough to inline.</summary>
internal static class Throw
{
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void IfNull([NotNull] object? argument, [CallerArgumentExpression(nameof(argument))] string? name = null)
    {
        if (argument is null)
        {
            Null(name);
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void IfAlreadyTaken(bool lockTaken)
    {
        if (lockTaken)
        {
            AlreadyTaken(nameof(lockTaken));
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void IfDisposed(object instance, int disposed)
    {
        if (disposed != 0)
        {
            Disposed(instance);
        }
    }

    public static void IfOutOfRange<T>(bool isOutOfRange, T argument, string message, [CallerArgumentExpression(nameof(argument))] string? name = null)
    {
        if (isOutOfRange)
        {
            throw new ArgumentOutOfRangeException(name, argument, message);
        }
    }

    [DoesNotReturn]
    public static void NotOwner() => throw new SynchronizationLockException(
        "The calling thread does not hold the lock. Enter it on this thread first; after an await, the thread may be another.");

    [DoesNotReturn]
    private static void Disposed(object instance) => throw new ObjectDisposedException(instance.GetType().FullName);

    [DoesNotReturn]
    private static void Null(string? name) => throw new ArgumentNullException(name);

    [DoesNotReturn]
    private static void AlreadyTaken(string name) => throw new ArgumentException("Set the flag to false before the call.", name);
}
