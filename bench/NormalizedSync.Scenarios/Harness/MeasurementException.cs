namespace NormalizedSync.Scenarios;

/// <summary>A run gave a wrong result, hung, or could not be made. Its figures must not be used.</summary>
public sealed class MeasurementException(string message, Exception? cause = null) : Exception(message, cause)
{
    /// <summary>Ctrl-C reaches child processes too, so such a failure may be no more than that.</summary>
    internal bool IsFromChild { get; init; }

    internal static void ThrowIfDifferent(long expected, long actual, string what)
    {
        if (expected != actual)
        {
            throw new MeasurementException(FormattableString.Invariant($"{what}: expected {expected}, found {actual}."));
        }
    }
}
