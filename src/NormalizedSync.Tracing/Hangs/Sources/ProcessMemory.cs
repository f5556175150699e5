using System.Runtime.InteropServices;
using Microsoft.Diagnostics.Runtime;

namespace NormalizedSync.Tracing.Hangs;

/// <summary>A running Linux process as ClrMD sees it: the pages that were copied during a pause, and behind them its memory as it is now.</summary>
/// <param name="pid">The process.</param>
/// <param name="live">ClrMD's own reader of it, for its modules and registers.</param>
internal sealed class ProcessMemory(int pid, IDataReader live) : IDataReader
{
    private const int Page = 4096;

    /// <summary>Only what is used of this is ever resident. What does not fit is read from the running process.</summary>
    private const int MostCopied = 160 << 20;

    private const int RecentPages = 2048;

    private readonly Dictionary<ulong, int> _copied = [];
    private readonly byte[] _recent = new byte[RecentPages * Page];
    private readonly ulong[] _recentPages = new ulong[RecentPages];
    private int _used;

    /// <summary>By the id that the process knows a thread by.</summary>
    public Dictionary<uint, byte[]> Registers { get; } = [];

    /// <summary>While this is set, each page that is read is kept.</summary>
    public bool Keeps { get; set; }

    public string DisplayName => live.DisplayName;

    public bool IsThreadSafe => false;

    public OSPlatform TargetPlatform => OSPlatform.Linux;

    public Architecture Architecture => live.Architecture;

    public int ProcessId => pid;

    public int PointerSize => IntPtr.Size;

    private byte[] Copies => field ??= GC.AllocateUninitializedArray<byte>(MostCopied);

    /// <summary>Where its file system is, if it has one of its own.</summary>
    public static string RootOf(int pid) => OperatingSystem.IsLinux() && ProcessTree.HasOwnFiles(pid) ? $"/proc/{pid}/root" : "";

    /// <summary>Forgets the pages, and returns which had been kept.</summary>
    public ulong[] Clear()
    {
        ulong[] pages = [.. _copied.Keys];
        _copied.Clear();
        Array.Clear(_recentPages);
        Registers.Clear();
        _used = 0;
        return pages;
    }

    /// <summary>Makes room resident, so that a pause does not have to.</summary>
    public void Prepare(long bytes) => Copies.AsSpan(0, (int)Math.Min(bytes, MostCopied)).Clear();

    public void Copy(ulong start, ulong end)
    {
        start -= start % Page;
        int length = (int)Math.Min((end - start + Page - 1) / Page * Page, (ulong)(MostCopied - _used));
        for (int left = end > start ? ReadNow(start, Copies.AsSpan(_used, length)) : 0; left >= Page; left -= Page, start += Page, _used += Page)
        {
            _copied[start] = _used;
        }
    }

    public int Read(ulong address, Span<byte> buffer)
    {
        int done = buffer.Length > Page && !Keeps && _copied.Count == 0 ? ReadNow(address, buffer) : 0;
        while (done < buffer.Length && PageAt(address + (ulong)done) is { IsEmpty: false } rest)
        {
            int length = Math.Min(rest.Length, buffer.Length - done);
            rest[..length].CopyTo(buffer[done..]);
            done += length;
        }

        return done;
    }

    public unsafe bool Read<T>(ulong address, out T value)
        where T : unmanaged
    {
        value = default;
        return Read(address, MemoryMarshal.AsBytes(new Span<T>(ref value))) == sizeof(T);
    }

    public T Read<T>(ulong address)
        where T : unmanaged => Read(address, out T value) ? value : default;

    public bool ReadPointer(ulong address, out ulong value)
    {
        bool isRead = Read(address, out nuint pointer);
        value = pointer;
        return isRead;
    }

    public ulong ReadPointer(ulong address) => Read<nuint>(address);

    // The system marks the name of a file that an update has replaced.
    public IEnumerable<ModuleInfo> EnumerateModules() => live.EnumerateModules()
        .Select(module => module.FileName.EndsWith(" (deleted)", StringComparison.Ordinal) ? ModuleInfo.TryCreate(this, module.ImageBase, module.FileName[..module.FileName.LastIndexOf(' ')]) ?? module : module);

    public bool GetThreadContext(uint threadID, uint contextFlags, Span<byte> context)
    {
        byte[]? registers = Registers.GetValueOrDefault(threadID);
        registers?.AsSpan(0, Math.Min(registers.Length, context.Length)).CopyTo(context);
        return registers is not null;
    }

    public void FlushCachedData()
    {
    }

    [DllImport("libc", EntryPoint = "process_vm_readv")]
    private static extern nint ReadMemory(int pid, in Block local, nuint localCount, in Block remote, nuint remoteCount, nuint flags);

    private unsafe int ReadNow(ulong address, Span<byte> buffer)
    {
        fixed (byte* start = buffer)
        {
            return (int)Math.Max(0, ReadMemory(pid, new((nuint)start, buffer.Length), 1, new((nuint)address, buffer.Length), 1, 0));
        }
    }

    /// <summary>From the address to the end of its page. Empty if that cannot be read.</summary>
    private ReadOnlySpan<byte> PageAt(ulong address)
    {
        int offset = (int)(address % Page), slot = (int)(address / Page % RecentPages);
        ulong page = address - (ulong)offset;
        if (Keeps && !_copied.ContainsKey(page))
        {
            Copy(page, page + 1);
        }

        if (_copied.TryGetValue(page, out int at))
        {
            return Copies.AsSpan(at + offset, Page - offset);
        }

        Span<byte> recent = _recent.AsSpan(slot * Page, Page);
        if (_recentPages[slot] != page)
        {
            _recentPages[slot] = ReadNow(page, recent) == Page ? page : 0;
        }

        return page != 0 && _recentPages[slot] == page ? recent[offset..] : [];
    }

    private readonly record struct Block(nuint Start, nint Length);
}
