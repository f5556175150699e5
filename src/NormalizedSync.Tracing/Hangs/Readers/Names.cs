using System.Runtime.CompilerServices;
using System.Text.RegularExpressions;
using Microsoft.Diagnostics.Runtime;

namespace NormalizedSync.Tracing.Hangs;

/// <summary>The names of a dump's types and fields, as their source has them.</summary>
internal static partial class Names
{
    private static readonly ConditionalWeakTable<ClrType, string> s_plain = [];

    /// <summary>The full name without type arguments.</summary>
    public static string Plain(ClrType type) => s_plain.GetValue(type, static type => TypeArguments().Replace(type.Name ?? "", ""));

    public static string Short(DumpValue value) => value.TypeName[(value.TypeName.AsSpan().LastIndexOfAny('.', '+') + 1)..];

    public static bool IsFramework(string name) => name.StartsWith("System.", StringComparison.Ordinal);

    // A list follows a name. A bracket anywhere else begins a name that the compiler made.
    [GeneratedRegex(@"`\d+|(?<=\w)<(?>[^<>]+|<(?<open>)|>(?<-open>))*(?(open)(?!))>")]
    private static partial Regex TypeArguments();
}
