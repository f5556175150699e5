using Microsoft.Win32.SafeHandles;

namespace NormalizedSync.Platform;

/// <summary>The calls into Windows.</summary>
internal static unsafe class Win32
{
    public const uint CreateWaitableTimerHighResolution = 0x2;
    public const uint TimerModifyStateAndSynchronize = 0x0010_0002;

    private const string Kernel32 = "kernel32.dll";
    private const string Synch = "API-MS-Win-Core-Synch-l1-2-0.dll";

    [DllImport(Synch, ExactSpelling = true)]
    public static extern int WaitOnAddress(int* address, int* undesired, nint size, int milliseconds);

    [DllImport(Synch, ExactSpelling = true)]
    public static extern void WakeByAddressSingle(int* address);

    [DllImport(Kernel32, ExactSpelling = true)]
    public static extern SafeWaitHandle CreateWaitableTimerExW(nint attributes, nint name, uint flags, uint access);

    [DllImport(Kernel32, ExactSpelling = true)]
    public static extern int SetWaitableTimer(SafeWaitHandle timer, long* dueTime, int period, nint routine, nint argument, int resume);

    [DllImport(Kernel32, ExactSpelling = true)]
    public static extern uint WaitForSingleObject(SafeWaitHandle handle, int milliseconds);
}
