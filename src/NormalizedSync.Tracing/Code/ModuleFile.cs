using System.Text.Json;

namespace NormalizedSync.Tracing;

/// <summary>Reads the assemblies and symbols that a target names. They are a help, so one that is missing or damaged is no error.</summary>
internal static class ModuleFile
{
    /// <summary>Null for anything but a local file with content: a path in somebody else's trace may be a pipe or a network share.</summary>
    public static Stream? OpenRead(string path) =>
        IsLocal(path) && File.Exists(path)
        && (File.ResolveLinkTarget(path, returnFinalTarget: true) ?? new FileInfo(path)) is FileInfo { Exists: true, Length: > 0 }
            ? new FileStream(path, FileMode.Open, FileAccess.Read, FileShare.ReadWrite | FileShare.Delete)
            : null;

    public static bool IsLocal(string path) => !path.StartsWith(@"\\", StringComparison.Ordinal) && !path.StartsWith("//", StringComparison.Ordinal);

    public static T? Try<T>(Func<T?> read)
    {
        try
        {
            return read();
        }
        catch (Exception failure) when (failure is IOException or UnauthorizedAccessException or BadImageFormatException or ArgumentException or InvalidOperationException or InvalidCastException
            or JsonException or KeyNotFoundException)
        {
            return default;
        }
    }
}
