namespace NormalizedSync.Platform;

/// <summary>A fact that is found out on first use. No type here has an initializer, whose failure the runtime would remember.</summary>
internal enum Answer
{
    Unknown,
    No,
    Yes,
}

/// <summary>Which operating system and runtime this is, and whether the system's own calls may be used.</summary>
internal static unsafe class Native
{
    [ThreadStatic]
    private static bool t_isProbing;

#if NET
    public static bool IsWindows => OperatingSystem.IsWindows();

    /// <summary>Also NativeAOT on Android, whose C library has the same calls.</summary>
    public static bool IsLinux => OperatingSystem.IsLinux();

    public static bool IsMacOS => OperatingSystem.IsMacOS();

    /// <summary>The Mono project's runtime. The one in .NET for phones and browsers has .NET's own waits, and does not count.</summary>
    public static bool IsMono => false;
#else
    private static Answer s_isMono;

    public static bool IsWindows => Path.DirectorySeparatorChar == '\\';

    // net462 has no RuntimeInformation, and Mono calls every Unix "Unix". Only probes ask.
    public static bool IsLinux => !IsWindows && File.Exists("/proc/sys/kernel/ostype");

    public static bool IsMacOS => !IsWindows && Directory.Exists("/System/Library/CoreServices");

    // Asked of the core library, because Type.GetType would run the application's TypeResolve handlers.
    public static bool IsMono =>
        s_isMono == Answer.Unknown ? Remember(typeof(object).Assembly.GetType("Mono.Runtime") is not null, ref s_isMono) : s_isMono == Answer.Yes;
#endif

    /// <summary>Runs a trial call once, which is told whether this is Windows. False if native calls are switched off or the trial fails.</summary>
    public static bool Probe(delegate*<bool, bool> trial, ref Answer answer)
    {
        // A trial that throws runs first-chance handlers, which may wait and so ask again.
        if (answer != Answer.Unknown || t_isProbing)
        {
            return answer == Answer.Yes;
        }

        try
        {
            t_isProbing = true;
            return Remember(!Settings.Current.Portable && Interrupts.Defer(IsWindows, trial), ref answer);
        }
        catch (Exception e)
        {
            // These two say nothing about the system, so the next use asks again.
            return e is not (OutOfMemoryException or ThreadAbortException) && Remember(false, ref answer);
        }
        finally
        {
            t_isProbing = false;
        }
    }

    private static bool Remember(bool fact, ref Answer answer)
    {
        answer = fact ? Answer.Yes : Answer.No;
        return fact;
    }
}
