namespace NormalizedSync.Platform;

/// <summary>
/// Keeps the thread's last P/Invoke error across a <c>using</c> block. The runtime's handles, threads and files overwrite it, and a
/// program may leave a <c>lock</c> between its native call and its <c>GetLastWin32Error</c>.
/// </summary>
internal readonly ref struct LastError(int error)
{
    public static LastError Keep() => new(Marshal.GetLastWin32Error());

#if NET
    public void Dispose() => Marshal.SetLastPInvokeError(error);
#else
    private static Action<int>? s_set;

    public void Dispose()
    {
        try
        {
            if (Marshal.GetLastWin32Error() != error)
            {
                // The setter is public only from .NET 6 on.
                const System.Reflection.BindingFlags Any = System.Reflection.BindingFlags.Static | System.Reflection.BindingFlags.Public | System.Reflection.BindingFlags.NonPublic;
                s_set ??= (Action<int>?)(typeof(Marshal).GetMethod("SetLastPInvokeError", Any) ?? typeof(Marshal).GetMethod("SetLastWin32Error", Any))?.CreateDelegate(typeof(Action<int>));
                s_set?.Invoke(error);
            }
        }
        catch (Exception e) when (e is OutOfMemoryException or MemberAccessException)
        {
            // Better to lose the error than a wake-up.
        }
    }
#endif
}
