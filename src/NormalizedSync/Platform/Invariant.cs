using System.Diagnostics;

namespace NormalizedSync.Platform;

/// <summary>Checks that are compiled only into the simulation and the soak, which build this source with their symbol.</summary>
internal static class Invariant
{
    public const string Symbol = "CHECK_INVARIANTS";

    [Conditional(Symbol)]
    public static void Check(bool holds, [CallerArgumentExpression(nameof(holds))] string claim = "", [CallerMemberName] string caller = "")
    {
        if (!holds)
        {
            Runtime.Fail($"{caller} expected: {claim}");
        }
    }
}
