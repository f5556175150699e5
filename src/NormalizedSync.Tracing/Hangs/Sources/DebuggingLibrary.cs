using System.Collections.Immutable;
using System.Diagnostics;
using System.Reflection.PortableExecutable;
using System.Runtime.InteropServices;
using Microsoft.Diagnostics.Runtime;

namespace NormalizedSync.Tracing.Hangs;

/// <summary>Finds the native library through which a runtime is read. One of another build would misread it. Nothing is downloaded.</summary>
internal static class DebuggingLibrary
{
    private const int OldestRuntime = 8;
    private const int LargestLibrary = 32 << 20;

    public static DataTargetOptions Options => new() { FileLocator = new LocalFiles(), SymbolPaths = [], UseLockFreeMemoryMapReader = Environment.Is64BitProcess };

    /// <summary>Each call of the result reads the runtime afresh. Null if this machine does not have the library, as for most single-file programs.</summary>
    /// <param name="runtime">The target's.</param>
    /// <param name="name">What errors call the target.</param>
    /// <param name="root">Where the target's file system is, if it has one of its own.</param>
    public static Func<ClrRuntime>? Opener(ClrInfo runtime, string name, string root = "")
    {
        if (runtime.Flavor != ClrFlavor.Core || VersionOf(runtime, root)?.Major < OldestRuntime)
        {
            throw new TracingException($"{name} has a runtime before .NET {OldestRuntime}. ContentionWatch works from inside on older runtimes.");
        }

        try
        {
            // On Windows ClrMD compares the builds itself.
            Func<ClrRuntime>? open = OperatingSystem.IsWindows() ? runtime.CreateRuntime : Find(runtime, root) is { } path ? () => runtime.CreateRuntime(path, ignoreMismatch: true) : null;
            open?.Invoke().Dispose();
            return open;
        }
        catch (Exception failure) when (DumpFile.IsDamage(failure))
        {
            return null;
        }
    }

    /// <summary>Null if it cannot be told. Outside Windows only the runtime's main assembly has it, or a single-file program.</summary>
    public static Version? VersionOf(ClrInfo runtime, string root) => runtime.IsSingleFile && runtime.Version.Major > 0 ? new(runtime.Version.Major, runtime.Version.Minor) : ModuleFile.Try(() =>
    {
        string path = Path.Combine(root + Path.GetDirectoryName(runtime.ModuleInfo.FileName), "System.Private.CoreLib.dll");
        using Stream? file = ModuleFile.OpenRead(path);
        return file is not null && Version.TryParse(FileVersionInfo.GetVersionInfo(path).ProductVersion?.Split('-', '+')[0], out Version? version) ? version : null;
    });

    // An installed runtime comes before a container's, whose code is then not run here.
    private static string? Find(ClrInfo runtime, string root)
    {
        string extension = OperatingSystem.IsMacOS() ? ".dylib" : ".so", library = "libmscordaccore" + extension;
        string installed = Path.GetFullPath(Path.Combine(RuntimeEnvironment.GetRuntimeDirectory(), ".."));
        string[] folders = [.. ModuleFile.Try(() => Directory.GetDirectories(installed)) ?? [], root + Path.GetDirectoryName(runtime.ModuleInfo.FileName)];

        // A single-file program has no file of the runtime's to compare, but says which library it needs.
        ImmutableArray<byte> own = runtime.DebuggingLibraries.FirstOrDefault(entry => entry is { Kind: DebugLibraryKind.Dac, ArchivedUnder: SymbolProperties.Self })?.IndexBuildId ?? default;
        return folders.OrderByDescending(folder => folder == folders[^1] && root.Length == 0).Where(folder => HasBuildId(Path.Combine(folder, "libcoreclr" + extension), runtime.BuildId) || HasBuildId(Path.Combine(folder, library), own))
            .Select(folder => Path.Combine(folder, library)).FirstOrDefault(File.Exists);
    }

    private static bool HasBuildId(string path, ImmutableArray<byte> id) => !id.IsDefaultOrEmpty && ModuleFile.Try(() =>
    {
        using var file = new BinaryReader(ModuleFile.OpenRead(path) ?? Stream.Null);
        return file.ReadBytes((int)Math.Min(file.BaseStream.Length, LargestLibrary)).AsSpan().IndexOf(id.AsSpan()) >= 0;
    });

    /// <summary>Takes the place of ClrMD's locator, which would ask a symbol server.</summary>
    private sealed class LocalFiles : IFileLocator
    {
        public string? FindPEImage(string fileName, int buildTimeStamp, int imageSize, bool checkProperties) => ModuleFile.Try(() =>
        {
            using Stream? file = Path.IsPathFullyQualified(fileName) ? ModuleFile.OpenRead(fileName) : null;
            return file is not null && new PEHeaders(file).CoffHeader.TimeDateStamp == buildTimeStamp ? fileName : null;
        });

        public string? FindPEImage(string fileName, SymbolProperties archivedUnder, ImmutableArray<byte> buildIdOrUUID, OSPlatform originalPlatform, bool checkProperties) => null;
    }
}
