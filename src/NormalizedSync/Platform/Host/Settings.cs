namespace NormalizedSync.Platform;

/// <summary>The process-wide settings, read once. A bad value is recorded and ignored.</summary>
internal static class Settings
{
    // Declared first: the initializers below add to it.
    private static readonly List<string> s_errors = [];

    /// <summary>No native call: managed parking, an atomic exit and no precise timer.</summary>
    public static readonly bool Portable = ReadSwitch("NORMALIZEDSYNC_PORTABLE", "NormalizedSync.Portable");

    public static readonly bool UseRuntimeMonitor = ReadMonitorSwitch();

    /// <summary>"Balanced", "LowLatency", "NoSpin" or null.</summary>
    public static readonly string? Policy =
        ReadChoice("NORMALIZEDSYNC_POLICY", "NormalizedSync.Policy", "Balanced", "LowLatency", "NoSpin");

    public static IReadOnlyList<string> Errors => s_errors.AsReadOnly();

    private static bool ReadMonitorSwitch()
    {
        bool isOn = ReadSwitch("NORMALIZEDSYNC_USE_RUNTIME_MONITOR", "NormalizedSync.UseRuntimeMonitor");
        if (isOn)
        {
            // Until now the switch read as off on this thread, where a handler for loading assemblies may have taken a lock.
            // With the id that it got, the thread would go on using our lock while all others use the runtime's monitor.
            CurrentThread.ForgetId();
        }

        return isOn;
    }

    private static bool ReadSwitch(string variable, string key) =>
        ReadChoice(variable, key, "true", "false", "1", "0") is "true" or "1";

    private static string? ReadChoice(string variable, string key, params string[] choices)
    {
        try
        {
            return Match(variable, Environment.GetEnvironmentVariable(variable), choices)
                ?? Match(key, Interrupts.Defer(key, ReadAppContext), choices);
        }
        catch (System.Security.SecurityException e)
        {
            s_errors.Add($"{variable} could not be read and is ignored: {e.Message}");
            return null;
        }
    }

    private static string? Match(string source, string? value, string[] choices)
    {
        if (string.IsNullOrWhiteSpace(value))
        {
            return null;
        }

        foreach (string choice in choices)
        {
            if (choice.Equals(value!.Trim(), StringComparison.OrdinalIgnoreCase))
            {
                return choice;
            }
        }

        s_errors.Add($"{source} is '{value}', which is ignored. Use one of: {string.Join(", ", choices)}.");
        return null;
    }

    private static string? ReadAppContext(string key)
    {
        if (AppContext.TryGetSwitch(key, out bool isOn))
        {
            return isOn ? "true" : "false";
        }

#if NETFRAMEWORK
        return AppDomain.CurrentDomain.GetData(key)?.ToString();
#else
        return AppContext.GetData(key)?.ToString();
#endif
    }
}
