namespace NormalizedSync.Platform;

/// <summary>The process-wide settings. A bad value is recorded and ignored.</summary>
internal sealed unsafe class Settings
{
    private const string SwitchValues = "true, false, 1, 0";

    private static Settings? s_current;

    private string[]? _errors;

    private Settings()
    {
        using var error = LastError.Keep();
        Portable = Read("NORMALIZEDSYNC_PORTABLE", "NormalizedSync.Portable", SwitchValues) is "true" or "1";
        UseRuntimeMonitor = Read("NORMALIZEDSYNC_USE_RUNTIME_MONITOR", "NormalizedSync.UseRuntimeMonitor", SwitchValues) is { } choice
            ? choice is "true" or "1"
            : Runtime.IsUnity();
        Policy = Read("NORMALIZEDSYNC_POLICY", "NormalizedSync.Policy", "Balanced, LowLatency, NoSpin");
    }

    /// <summary>The first reading that succeeds counts. Reading can run a loader's handler, which may take a lock and so read them too.</summary>
    public static Settings Current => s_current ?? Atomic.Publish(ref s_current, new Settings());

    /// <summary>No native call: managed parking and no precise timer.</summary>
    public readonly bool Portable;

    public readonly bool UseRuntimeMonitor;

    /// <summary>"Balanced", "LowLatency", "NoSpin" or null.</summary>
    public readonly string? Policy;

    public IReadOnlyList<string> Errors => Array.AsReadOnly(_errors ?? []);

    // The domain's data is the AppContext's, which net462 cannot read through that class.
    private static string? ReadAppContext(string key) =>
        AppContext.TryGetSwitch(key, out bool isOn) ? (isOn ? "true" : "false") : AppDomain.CurrentDomain.GetData(key)?.ToString();

    private string? Read(string variable, string key, string choices)
    {
        try
        {
            return (Environment.GetEnvironmentVariable(variable) is { } first ? Match(variable, first, choices) : null)
                ?? (Interrupts.Defer(key, &ReadAppContext) is { } second ? Match(key, second, choices) : null);
        }
        catch (System.Security.SecurityException e)
        {
            return Reject(variable + " could not be read and is ignored: " + e.Message);
        }
    }

    private string? Match(string source, string value, string choices) => string.IsNullOrWhiteSpace(value)
        ? null
        : Array.Find(choices.Split([", "], StringSplitOptions.None), choice => choice.Equals(value.Trim(), StringComparison.OrdinalIgnoreCase))
            ?? Reject($"{source} is '{value}', which is ignored. Use one of: {choices}.");

    private string? Reject(string error)
    {
        _errors = [.. _errors ?? [], error];
        return null;
    }
}
