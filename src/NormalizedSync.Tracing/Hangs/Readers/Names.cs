using System.Runtime.CompilerServices;
using System.Text.RegularExpressions;
using Microsoft.Diagnostics.Runtime;

namespace NormalizedSync.Tracing.Hangs;

/// <summary>The names of the target's types and fields, as their source has them.</summary>
internal static partial class Names
{
    private static readonly ConditionalWeakTable<ClrType, string> s_plain = [];

    /// <summary>The full name without type arguments.</summary>
    public static string Plain(ClrType type) => s_plain.GetValue(type, static type => Plain(type.Name ?? ""));

    public static string Plain(string type) => TypeArguments().Replace(type, "");

    public static string Short(DumpValue value) => value.TypeName[(value.TypeName.AsSpan().LastIndexOfAny('.', '+') + 1)..];

    /// <summary>By its field and the name that the program gave it, or else by its type.</summary>
    public static string Of(Subject subject, FieldNames names, string? given)
    {
        string? fields = subject.Objects.Any(value => names[value] is not null) ? string.Join(" or ", subject.Objects.Select(value => names[value] switch
        {
            null => $"a {Short(value)}",
            { Hops: > 0 } field => $"the {Short(value)} in {field.Text}",
            { Index: { } index } field => Invariant($"{field.Text}[{index}]"),
            var field => field.Text,
        }).Distinct()) : null;
        return given is not null ? $"{fields} \"{given}\"".TrimStart() : fields ?? $"the {Short(subject.Objects is [var only] ? only : subject.Target)}";
    }

    public static bool IsFramework(string name) => name.StartsWith("System.", StringComparison.Ordinal);

    // A list follows a name. A bracket anywhere else begins a name that the compiler made.
    [GeneratedRegex(@"`\d+|(?<=\w)<(?>[^<>]+|<(?<open>)|>(?<-open>))*(?(open)(?!))>")]
    private static partial Regex TypeArguments();
}
