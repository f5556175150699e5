namespace NormalizedSync.Platform;

/// <summary>The processors, and their spin-loop hint.</summary>
internal static class Cpu
{
    private static int s_count;

    /// <summary>1 may be a quota on a host with many cores, so it can switch off spinning but never a fence.</summary>
    public static int Count => s_count != 0 ? s_count : s_count = Environment.ProcessorCount;

    public static void Pause(int count)
    {
#if NET
        // The runtime rescales Thread.SpinWait some time after start. The bare instruction keeps its cost.
        for (; count > 0 && System.Runtime.Intrinsics.X86.X86Base.IsSupported; count--)
        {
            System.Runtime.Intrinsics.X86.X86Base.Pause();
        }

        for (; count > 0 && System.Runtime.Intrinsics.Arm.ArmBase.IsSupported; count--)
        {
            System.Runtime.Intrinsics.Arm.ArmBase.Yield();
        }
#endif
        if (count > 0)
        {
            Thread.SpinWait(count);
        }
    }
}
