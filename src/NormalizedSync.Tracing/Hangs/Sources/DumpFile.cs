using System.Collections.Immutable;
using System.Reflection.PortableExecutable;
using System.Runtime.InteropServices;
using Microsoft.Diagnostics.Runtime;

namespace NormalizedSync.Tracing.Hangs;

/// <summary>An open dump of a .NET process.</summary>
internal sealed class DumpFile : IDisposable
{
    private const int OldestRuntime = 8;

    private readonly DataTarget _target;
    private readonly string _name;

    private DumpFile(DataTarget target, string name)
    {
        _target = target;
        _name = name;
    }

    /// <param name="path">Where it is.</param>
    /// <param name="name">What errors call it.</param>
    public static DumpFile Open(string path, string name)
    {
        try
        {
            using (Stream file = ModuleFile.OpenRead(Path.GetFullPath(path)) ?? throw new TracingException(
                Directory.Exists(path) ? $"{name} is a folder. Name a dump file."
                : File.Exists(path) ? $"{name} is empty, or is not a local file."
                : $"There is no file {name}." + (int.TryParse(path, out _) ? $" For a process, use -p {path}." : "")))
            {
                if (IsCutOffCore(file))
                {
                    throw new TracingException($"{name} is cut off. Copy it again, or take a new one where there is enough space.");
                }
            }

            return new(DataTarget.LoadDump(path, new DataTargetOptions { FileLocator = new LocalFiles(), SymbolPaths = [], UseLockFreeMemoryMapReader = Environment.Is64BitProcess }), name);
        }
        catch (UnauthorizedAccessException)
        {
            throw new TracingException($"You have no right to read {name}.");
        }
        catch (Exception failure) when (IsDamage(failure))
        {
            throw new TracingException($"{name} is not a process dump, or is damaged. Take one with: dotnet-dump collect -p PID");
        }
    }

    /// <summary>What ClrMD throws when memory is missing or makes no sense.</summary>
    public static bool IsDamage(Exception failure) => failure is ClrDiagnosticsException or InvalidDataException or IOException
        or InvalidOperationException or NotSupportedException or ArgumentException or OverflowException or BadImageFormatException;

    public ClrRuntime OpenRuntime()
    {
        IDataReader reader = _target.DataReader;
        if (!RuntimeInformation.IsOSPlatform(reader.TargetPlatform) || reader.Architecture != RuntimeInformation.ProcessArchitecture)
        {
            throw new TracingException($"{_name} is of a {reader.TargetPlatform} {reader.Architecture} process. Run this on the same system and architecture.");
        }

        ClrInfo runtime = _target.ClrVersions.FirstOrDefault() ?? throw new TracingException($"{_name} has no .NET runtime in it, or its runtime is not on this machine.");
        if (runtime.Flavor != ClrFlavor.Core || runtime.Version.Major is > 0 and < OldestRuntime)
        {
            throw new TracingException($"{_name} is of a runtime before .NET {OldestRuntime}. ContentionWatch works from inside on older runtimes.");
        }

        try
        {
            return runtime.CreateRuntime();
        }
        catch (Exception failure) when (IsDamage(failure))
        {
            throw new TracingException($"{_name} cannot be read without the debugging library (mscordaccore) of its own runtime, beside {runtime.ModuleInfo.FileName}. Nothing is downloaded: run this where that runtime is installed.");
        }
    }

    public void Dispose() => _target.Dispose();

    // ClrMD opens an ELF core that lacks its end, and then finds nothing wrong in what is missing.
    private static bool IsCutOffCore(Stream file)
    {
        const int TableOffsetAt = 32, EntrySizeAt = 54, SegmentOffsetAt = 8, SegmentSizeAt = 32;
        using var reader = new BinaryReader(file);
        if (reader.ReadBytes(18) is not [0x7F, (byte)'E', (byte)'L', (byte)'F', 2, 1, .., 4, 0])
        {
            return false;
        }

        try
        {
            long table = At(TableOffsetAt).ReadInt64();
            int size = At(EntrySizeAt).ReadUInt16(), count = reader.ReadUInt16();
            return Enumerable.Range(0, count).Select(index => table + ((long)index * size))
                .Any(entry => At(entry + SegmentSizeAt).ReadInt64() is > 0 and long length && At(entry + SegmentOffsetAt).ReadInt64() + length > file.Length);
        }
        catch (EndOfStreamException)
        {
            return true;
        }

        BinaryReader At(long position)
        {
            file.Position = position;
            return reader;
        }
    }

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
