using System.Reflection;

namespace NormalizedSync.Platform;

internal static class MethodNames
{
    /// <summary>The name of a delegate's method and of its type, as far as the runtime knows them.</summary>
    public static string? Of(Delegate callback, out string? typeName)
    {
#if NET9_0_OR_GREATER
        // Any use of Delegate.Method makes the ahead-of-time compiler keep reflection data for every delegate in the program.
        if (!RuntimeFeature.IsDynamicCodeSupported)
        {
            var info = System.Diagnostics.DiagnosticMethodInfo.Create(callback);
            typeName = info?.DeclaringTypeName;
            return info?.Name;
        }
#endif
        try
        {
            MethodInfo method = callback.Method;
            typeName = method.DeclaringType?.FullName;
            return method.Name;
        }
        catch (Exception e) when (e is MemberAccessException or NotSupportedException)
        {
            typeName = null;
            return null;
        }
    }
}
