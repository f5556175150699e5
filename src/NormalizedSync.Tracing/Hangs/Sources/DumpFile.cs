using System.Runtime.InteropServices;
using Microsoft.Diagnostics.Runtime;

namespace NormalizedSync.Tracing.Hangs;

/// <summary>An open dump of a .NET process.</summary>
internal sealed class DumpFile(DataTarget target, string name) : IDisposable
{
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

            return new(DataTarget.LoadDump(path, DebuggingLibrary.Options), name);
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

    /// <summary>Null if it was taken in the middle of a garbage collection.</summary>
    public WaitGraph? Read()
    {
        IDataReader memory = target.DataReader;
        if (!RuntimeInformation.IsOSPlatform(memory.TargetPlatform) || memory.Architecture != RuntimeInformation.ProcessArchitecture)
        {
            throw new TracingException($"{name} is of a {memory.TargetPlatform} {memory.Architecture} process. Run this on the same system and architecture.");
        }

        ClrInfo info = target.ClrVersions.FirstOrDefault() ?? throw new TracingException($"{name} has no .NET runtime in it, or is damaged.");
        using ClrRuntime runtime = DebuggingLibrary.Opener(info, name)?.Invoke() ?? throw new TracingException(
            $"{name} is damaged, or this machine lacks the debugging library (mscordaccore) of its build of {info.ModuleInfo.FileName}. Nothing is downloaded: run this where that runtime is installed.");
        if (!runtime.Heap.CanWalkHeap)
        {
            return null;
        }

        if (runtime.Heap.Segments.IsEmpty || runtime.Heap.Segments.Any(segment => segment.Length > 0 && !memory.ReadPointer(segment.End - (ulong)IntPtr.Size, out _)))
        {
            throw new TracingException($"{name} lacks the heap, or is damaged. Take one with: dotnet-dump collect --type Heap -p PID");
        }

        using var code = new ProgramCode();
        var reader = new WaitReader(runtime, code);
        HashSet<ulong> threads = [0, .. runtime.Threads.Select(thread => thread.Address)];
        return reader.Heap.Unread.Count > 0 || reader.Threads.Count == 0 || reader.Threads.Any(HasLostStack)
            || reader.Heap.Threads.Exists(thread => !threads.Contains(RuntimeLayout.InternalThread(thread)))
            ? throw new TracingException($"{name} is damaged: a part of its heap or of its stacks cannot be read. Copy it again, or take a new one.")
            : reader.Graph;
    }

    public void Dispose() => target.Dispose();

    // A walk ends in silence at a frame that has been zeroed. No real stack has that many zeros above its outermost frame, or above its top.
    private static bool HasLostStack(DumpThread thread)
    {
        IDataReader memory = thread.Thread.Runtime.DataTarget.DataReader;
        byte[] context = new byte[LiveProcess.ContextSize], above = new byte[2048];
        return thread.Raw.Any(frame => frame is { Kind: ClrStackFrameKind.ManagedMethod, Method: null })
            || !memory.GetThreadContext(thread.Thread.OSThreadId, 0, context)
            || thread.Raw.TakeLast(1).Select(frame => frame.StackPointer).Append(LiveProcess.StackPointer(context))
                .Any(address => memory.Read(address + (2 * (ulong)IntPtr.Size), above) == above.Length && !above.AsSpan().ContainsAnyExcept((byte)0));
    }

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
}
