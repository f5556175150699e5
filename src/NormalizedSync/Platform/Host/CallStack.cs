using System.Diagnostics;
using System.Diagnostics.CodeAnalysis;

namespace NormalizedSync.Platform;

/// <summary>Where a thread was at one moment. Capturing allocates, loads assemblies and reads symbol files, so it can run the application's handlers.</summary>
internal sealed class CallStack
{
    private readonly StackTrace _trace;

    public CallStack()
    {
        using var error = LastError.Keep();
        _trace = new(fNeedFileInfo: true);
    }

    /// <summary>The name and id of the caller's <c>Activity</c>. Null on the targets where that type would need a package.</summary>
#if NET
    public static string? CurrentActivity => Activity.Current is { } activity ? $"{activity.DisplayName} {activity.Id}" : null;
#else
    public static string? CurrentActivity => null;
#endif

    /// <summary>One frame to a line, as the runtime words them, from the application's call into the library outwards.</summary>
    public override string ToString() => string.Join(
        Environment.NewLine, (_trace.GetFrames() ?? []).SkipWhile(IsOurs).Select(Describe));

    private static string Describe(StackFrame frame) => new StackTrace(frame).ToString().Trim();

    /// <summary>The generated <c>Monitor</c> counts too, although it is compiled into the application.</summary>
    [UnconditionalSuppressMessage("Trimming", "IL2026", Justification = "A frame without metadata is merely kept in the text.")]
    private static bool IsOurs(StackFrame frame) =>
        frame.GetMethod()?.DeclaringType is { } type && (type.Assembly == typeof(CallStack).Assembly || type.FullName == "System.Threading.Monitor");
}
