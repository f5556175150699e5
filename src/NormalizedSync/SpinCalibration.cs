namespace NormalizedSync;

/// <summary>What the library measured and chose on this machine.</summary>
public static class SpinCalibration
{
    /// <summary>The cost of one pause: the processor's instruction on .NET 8 and later, <c>Thread.SpinWait(1)</c> elsewhere. It is measured on first use.</summary>
    public static double PauseNanoseconds => Calibration.PauseCost;

    /// <summary>The processors that the process may use. With 1, nothing spins.</summary>
    public static int ProcessorCount => Cpu.Count;

    /// <summary>How a thread sleeps at the start of a wait: "futex", "WaitOnAddress" or "managed".</summary>
    public static string ParkingMechanism => AddressWait.IsAvailable ? AddressWait.Name : "managed";

    /// <summary>How an uncontended <see cref="NormalizedLock"/> is released: "atomic", with a full fence, or "runtime monitor".</summary>
    public static string LockExit => Settings.Current.UseRuntimeMonitor ? "runtime monitor" : "atomic";

    /// <summary>One message for each setting that was ignored because of a bad value.</summary>
    public static IReadOnlyList<string> ConfigurationErrors => Settings.Current.Errors;
}
