namespace NormalizedSync.Platform;

/// <summary>The kernel's wait on a word: a futex or <c>WaitOnAddress</c>. It cannot be interrupted or aborted, and does not pump.</summary>
internal static unsafe class AddressWait
{
    private static Answer s_isAvailable;

    public static bool IsAvailable => s_isAvailable == Answer.Yes || Native.Probe(&TryIt, ref s_isAvailable);

    public static string Name => Native.IsWindows ? "WaitOnAddress" : "futex";

    /// <summary>Sleeps while the word is <paramref name="expected"/>. May return early for no reason.</summary>
    /// <remarks>Windows times it out on its clock tick, which is 15.6 ms unless the process has asked for a finer one.</remarks>
    public static void Wait(ref int word, int expected, long timeout)
    {
        // Pinned for the whole sleep, so the waker's pin finds the same address.
        fixed (int* address = &word)
        {
            if (Native.IsWindows)
            {
                _ = Win32.WaitOnAddress(address, &expected, sizeof(int), Nanoseconds.ToMillisecondsRoundedUp(timeout));
            }
            else
            {
                Posix.FutexWait(address, expected, timeout);
            }
        }
    }

    public static void Wake(ref int word)
    {
        fixed (int* address = &word)
        {
            if (Native.IsWindows)
            {
                Win32.WakeByAddressSingle(address);
            }
            else
            {
                Posix.FutexWake(address);
            }
        }
    }

    private static bool TryIt(bool isWindows)
    {
        if (!isWindows)
        {
            return Native.IsLinux && Posix.HasFutex();
        }

        int word = 0, other = 1;
        Win32.WakeByAddressSingle(&word);
        return Win32.WaitOnAddress(&word, &other, sizeof(int), 0) != 0;
    }
}
