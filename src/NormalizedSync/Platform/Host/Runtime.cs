namespace NormalizedSync.Platform;

/// <summary>What differs between the runtimes.</summary>
[System.Diagnostics.CodeAnalysis.SuppressMessage("Performance", "CA1802", Justification = "A constant would make its users' other branches compile errors.")]
[System.Diagnostics.CodeAnalysis.SuppressMessage("Performance", "CA1805", Justification = "The value is the point.")]
internal static class Runtime
{
    /// <summary>
    /// Whether <c>Thread.Abort</c> can throw between any two instructions. It waits for a <c>finally</c> block to end, so
    /// every change of more than one step stands in one, as <c>try { } finally { … }</c>. .NET compiles that to the bare code.
    /// </summary>
    /// <remarks>A field, which the JIT folds before it decides what to inline.</remarks>
#if NET
    public static readonly bool AbortsThreads = false;

    public static long MonitorContentionCount => Monitor.LockContentionCount;

    public static bool HasOldSpin() => false;
#else
    // A constant, because Mono folds nothing else.
    public const bool AbortsThreads = true;

    public static long MonitorContentionCount =>
        typeof(Monitor).GetProperty("LockContentionCount")?.GetValue(null) as long? ?? 0;

    /// <summary>Whether the monitor counts pauses, times the number of cores: on .NET Framework before 4.8 and .NET Core before 2.1.</summary>
    /// <remarks>.NET Core 2.0 and 2.1 have file versions of 4.6 that overlap, but only the later has <c>HashCode</c>.</remarks>
    public static bool HasOldSpin() =>
        !Native.IsMono
        && typeof(object).Assembly is var core
        && core.GetType("System.HashCode") is null
        && Attribute.GetCustomAttribute(core, typeof(System.Reflection.AssemblyFileVersionAttribute)) is System.Reflection.AssemblyFileVersionAttribute file
        && Version.TryParse(file.Version, out Version? version)
        && version < new Version(4, 8);
#endif

    /// <summary>Whether an uncontended <c>Monitor.TryEnter</c> costs more than <c>Enter</c>. Folded as <see cref="AbortsThreads"/> is.</summary>
#if NET10_0_OR_GREATER
    public static readonly bool HasSlowTryEnter = false;
#else
    public const bool HasSlowTryEnter = true;
#endif

    /// <summary>Unity compiles scripts without our generator, so their <c>lock</c> takes the runtime's monitor. Its engine is loaded before them.</summary>
    public static bool IsUnity() => Array.Exists(AppDomain.CurrentDomain.GetAssemblies(), IsUnityEngine);

    /// <summary>Ends the process, because an invariant does not hold.</summary>
    public static void Fail(string message) => Environment.FailFast($"{message}{Environment.NewLine}{Environment.StackTrace}");

    private static bool IsUnityEngine(System.Reflection.Assembly assembly) => assembly.FullName?.Split(',')[0] is "UnityEngine" or "UnityEngine.CoreModule";
}
