namespace NormalizedSync.Platform;

/// <summary>The calls into libc.</summary>
internal static unsafe class Posix
{
    private const int FutexWaitPrivate = 128;
    private const int FutexWakePrivate = 129;

    /// <summary>Tries the system call. Never futex_time64: that kills the process on Android 10 and older.</summary>
    public static bool HasFutex()
    {
        int word = 0;
        return FutexNumber != 0 && Syscall(FutexNumber, (nint)(&word), FutexWakePrivate, 1, 0) == 0;
    }

    public static void FutexWait(int* word, int expected, long timeout)
    {
        var span = new Timespec(timeout);
        _ = Syscall(FutexNumber, (nint)word, FutexWaitPrivate, expected, (nint)(&span));
    }

    public static void FutexWake(int* word) => _ = Syscall(FutexNumber, (nint)word, FutexWakePrivate, 1, 0);

    /// <summary>The system call gettid, which glibc wraps only from 2.30 on. The futex's number tells which table of calls applies.</summary>
    public static long ThreadId() => FutexNumber switch { 202 => 186, 98 => 178, 240 => 224, 238 => 236, _ => 0 } is not 0 and int number ? Syscall(number, 0, 0, 0, 0) : 0;

    public static bool CanSleep() => HasKnownTimespec ? Native.IsLinux || Native.IsMacOS : Native.IsLinux && HasFutex();

    /// <summary>A signal ends it early.</summary>
    public static void Sleep(long duration)
    {
        if (HasKnownTimespec)
        {
            var span = new Timespec(duration);

            // Guarded as in Syscall.
            try { }
            finally
            {
                _ = UnguardedNanosleep(&span, null);
            }
        }
        else
        {
            int unwoken = 0;
            FutexWait(&unwoken, 0, duration);
        }
    }

    // A 32-bit libc may count seconds in 64 bits, as musl does. Its nanosleep would then take our nanoseconds for the upper half of
    // the seconds. The futex call goes straight to the kernel, whose layout is fixed.
    private static bool HasKnownTimespec => IntPtr.Size == 8;

#if NET
    private static int FutexNumber => RuntimeInformation.ProcessArchitecture switch
    {
        Architecture.X64 => 202,

        // RISC-V is 9, which .NET 8 cannot name.
        Architecture.Arm64 or Architecture.LoongArch64 or (Architecture)9 => 98,
        Architecture.X86 or Architecture.Arm => 240,
        Architecture.S390x => 238,
        _ => 0,
    };
#else
    private static int s_futexNumber;

    private static int FutexNumber => s_futexNumber != 0 ? s_futexNumber : s_futexNumber = ReadFutexNumber();

    // net462 has no RuntimeInformation, and a wrong system call number is dangerous: ask the executable's ELF header.
    private static int ReadFutexNumber()
    {
        const int MachineOffset = 18, X86 = 3, Arm = 40, X64 = 62, Arm64 = 183;
        using var header = new BinaryReader(File.OpenRead("/proc/self/exe"));
        header.BaseStream.Position = MachineOffset;
        return header.ReadUInt16() switch
        {
            X64 when IntPtr.Size == 8 => 202,
            Arm64 => 98,
            X86 or Arm => 240,
            _ => 0,
        };
    }
#endif

    // Mono crashes if an abort lands in the stub of a native call, and delivers none inside a finally block.
    private static nint Syscall(nint number, nint a, nint b, nint c, nint d)
    {
        nint result;
        try { }
        finally
        {
            result = UnguardedSyscall(number, a, b, c, d);
        }

        return result;
    }

    [DllImport("libc", EntryPoint = "syscall", ExactSpelling = true)]
    private static extern nint UnguardedSyscall(nint number, nint a, nint b, nint c, nint d);

    [DllImport("libc", EntryPoint = "nanosleep", ExactSpelling = true)]
    private static extern int UnguardedNanosleep(Timespec* duration, Timespec* remaining);

    [StructLayout(LayoutKind.Sequential)]
    private readonly struct Timespec(long nanoseconds)
    {
        private readonly nint _seconds = (nint)(nanoseconds / Nanoseconds.PerSecond);
        private readonly nint _nanoseconds = (nint)(nanoseconds % Nanoseconds.PerSecond);
    }
}
