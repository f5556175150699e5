using System.Text.RegularExpressions;

namespace NormalizedSync.Tracing;

/// <summary>Names a method as its source does, whatever the C# compiler made of it.</summary>
internal static partial class MethodName
{
    /// <summary>For example <c>Shop.Cart+&lt;AddAsync&gt;d__3</c> and <c>MoveNext</c> give <c>Cart.AddAsync</c>.</summary>
    /// <param name="type">The declaring type, with or without its namespace, with <c>+</c> before a nested type.</param>
    /// <param name="method">The method's name in the metadata, without parameters.</param>
    public static string Readable(string type, string method)
    {
        string[] nesting = TypeArguments().Replace(type, "").Split('+');
        nesting[0] = FileLocalPrefix().Replace(nesting[0][(nesting[0].LastIndexOf('.') + 1)..], "");
        method = TypeArguments().Replace(method, "");

        // The state machine of an async method or an iterator is a type that is named after the method.
        if (method == "MoveNext" && StateMachine().Match(nesting[^1]) is { Success: true } machine)
        {
            method = machine.Groups["method"].Value;
        }

        string owner = string.Join('.', nesting.Where(part => !part.StartsWith('<')));
        return owner.Length == 0 ? Member(method) : $"{owner}.{Member(method)}";
    }

    /// <summary>For a field that the compiler made, the property, parameter or local behind it. Empty if there is none.</summary>
    public static string Variable(string field) => field.StartsWith('<') && field.IndexOf('>') is > 0 and int end ? field[1..end] : field;

    private static string Member(string name) => Generated().Match(name) switch
    {
        { Success: false } => name switch
        {
            "<Main>$" or "<Main>" => "Main",
            ".ctor" or "-ctor" => "ctor",
            ".cctor" or "-cctor" => "cctor",
            _ => name,
        },
        var match when match.Groups["local"].Success => $"{Member(match.Groups["outer"].Value)}.{match.Groups["local"].Value}",
        var match => $"{Member(match.Groups["outer"].Value)} (lambda)",
    };

    [GeneratedRegex(@"`\d+|\[.*\]|(?<=\w)<[\w.,` \[\]]*>$")]
    private static partial Regex TypeArguments();

    [GeneratedRegex(@"^<\w+>F[0-9A-F]+__")]
    private static partial Regex FileLocalPrefix();

    [GeneratedRegex(@"^<(?<method>.+)>d(__\d+)?$")]
    private static partial Regex StateMachine();

    [GeneratedRegex(@"^<(?<outer>.+)>(b__|g__(?<local>[^|]+)\|)[\d_]*$")]
    private static partial Regex Generated();
}
