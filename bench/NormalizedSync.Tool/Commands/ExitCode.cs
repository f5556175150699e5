namespace NormalizedSync.Tool;

internal static class ExitCode
{
    public const int Fine = 0;

    /// <summary>The machine is affected, or something got worse.</summary>
    public const int Finding = 1;

    public const int Error = 2;

    /// <summary>A trial found no difference, or could not tell.</summary>
    public const int Undecided = 3;

    /// <summary>What a shell reports for Ctrl-C.</summary>
    public const int Interrupted = 130;
}
