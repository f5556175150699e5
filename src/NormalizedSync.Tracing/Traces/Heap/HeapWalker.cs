using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Microsoft.Diagnostics.Runtime;
using NormalizedSync.Tracing.Hangs;

namespace NormalizedSync.Tracing.Traces;

/// <summary>The box of an async method that is suspended.</summary>
/// <param name="At">Its await.</param>
/// <param name="Awaited">The address of what it awaits.</param>
/// <param name="AwaitsWork">Whether that ends by itself.</param>
/// <param name="Identity">The same for as long as this one wait lasts and no collection moves it.</param>
internal sealed record SuspendedBox(AwaitState At, ulong Awaited, bool AwaitsWork, ulong Identity);

/// <summary>
/// Finds the suspended async methods on the heap of a process, which is never paused. What it allocates or moves meanwhile may be missed,
/// so the walk steps over whatever is no object. Waits of a few milliseconds or less are therefore counted too low.
/// It lasts as long as its process.
/// </summary>
internal sealed class HeapWalker
{
    /// <summary>The bytes that are read at once. A box that begins in them is read whole, unless it has hundreds of variables.</summary>
    private const int Chunk = 1 << 16, LargestBox = 1 << 12, SmallestBox = 64;

    /// <summary>A box can get into a settled chunk only after a full collection, which is rare where the heap is large.</summary>
    private const int WalksPerRereading = 32;

    /// <summary>Far enough into an awaiter for the token that tells two uses of one <c>ValueTask</c> source apart.</summary>
    private const int AwaiterBytes = 24;

    private readonly byte[] _chunk = new byte[Chunk + LargestBox];
    private readonly Dictionary<ulong, SuspendedBox> _byContents = [];
    private readonly ClrRuntime _runtime;
    private readonly HeapTypes _types;

    // Where each chunk of the oldest generation ends that has neither a box nor room for one.
    private Dictionary<ulong, ulong> _settled = [];

    // The suspended boxes of the oldest generation, and those of the last walk that this one has yet to meet.
    private HashSet<ulong> _old = [], _unmet = [];

    /// <exception cref="NotSupportedException">Its runtime cannot be read.</exception>
    public HeapWalker(int pid)
    {
        DataTarget target = DataTarget.AttachToProcess(pid, suspend: false, DebuggingLibrary.Options);
        target = OperatingSystem.IsLinux() ? new(new ProcessMemory(pid, target.DataReader), DebuggingLibrary.Options) : target;
        _runtime = (target.ClrVersions is [var info, ..] ? DebuggingLibrary.Opener(info, $"Process {pid}", ProcessMemory.RootOf(pid)) : null)?.Invoke() ?? throw new NotSupportedException();
        _types = new HeapTypes(_runtime, Memory) is { AreKnown: true } types ? types : throw new NotSupportedException();
    }

    /// <summary>Of the last look, which is a measure of its cost.</summary>
    public long BytesRead { get; private set; }

    private IDataReader Memory => _runtime.DataTarget.DataReader;

    /// <summary>By the address that their callers await: a box's, and for an iterator its state machine's. Null if the process has ended.</summary>
    public Dictionary<ulong, SuspendedBox>? Walk()
    {
        BytesRead = 0;
        Dictionary<ulong, SuspendedBox>? boxes = WalkOnce();

        // A box stays in its place when its wait ends. So a full collection has taken this one, and may have moved it into a settled chunk.
        if (_unmet.Count > 0)
        {
            _settled.Clear();
            boxes = WalkOnce();
        }

        return boxes;
    }

    private Dictionary<ulong, SuspendedBox>? WalkOnce()
    {
        long before = BytesRead;
        (_unmet, _old) = (_old, []);
        _ = (Memory as ProcessMemory)?.Clear();
        _runtime.FlushCachedData();
        Dictionary<ulong, SuspendedBox> boxes = [];
        _byContents.Clear();

        // The young objects change soonest.
        Dictionary<ulong, ulong> settled = [];
        foreach (ClrSegment segment in _runtime.Heap.Segments.Where(each => each.Kind is not (GCSegmentKind.Large or GCSegmentKind.Pinned or GCSegmentKind.Frozen)).OrderBy(each => each.Kind))
        {
            bool isOld = segment.Kind == GCSegmentKind.Generation2;
            for (ulong at = segment.FirstObjectAddress, next; at < segment.End; at = next)
            {
                bool isSettled = _settled.TryGetValue(at, out next) && isOld && next <= segment.End && Random.Shared.Next(WalksPerRereading) > 0;
                (next, isSettled) = isSettled ? (next, true) : WalkChunk(at, segment.End, isOld, boxes);
                if (isOld && isSettled)
                {
                    settled[at] = next;
                }
            }
        }

        _settled = settled;
        BytesRead += (long)boxes.Count * Environment.SystemPageSize;
        return BytesRead > before && Memory.ReadPointer(_runtime.Heap.ObjectType.MethodTable) != 0 ? boxes : null;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static ulong Word(ReadOnlySpan<byte> bytes, int offset) => MemoryMarshal.Read<nuint>(bytes[offset..]);

    /// <summary>Returns where the next chunk begins, and whether this one has neither a box nor room for one.</summary>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private (ulong Next, bool IsSettled) WalkChunk(ulong address, ulong segmentEnd, bool isOld, Dictionary<ulong, SuspendedBox> boxes)
    {
        long length = (long)Math.Min(Chunk - (address % Chunk), segmentEnd - address), at = 0;
        ReadOnlySpan<byte> chunk = _chunk.AsSpan(0, Memory.Read(address, _chunk.AsSpan(0, (int)Math.Min((ulong)length + LargestBox, segmentEnd - address))));
        bool isSettled = true;
        BytesRead += chunk.Length;
        while (at < length && at + (2 * IntPtr.Size) <= chunk.Length)
        {
            ReadOnlySpan<byte> rest = chunk[(int)at..];
            if (Word(rest, 0) is not (not 0 and var table) || _types.Of(table) is not { } type)
            {
                (at, isSettled) = (at + IntPtr.Size, false);
                continue;
            }

            if (type.IsBox && type.BaseSize <= rest.Length)
            {
                ulong box = address + (ulong)at;
                Add(box, rest[..(type.BaseSize - IntPtr.Size)], type, boxes);
                _ = _unmet.Remove(box);
                _ = isOld && boxes.ContainsKey(box) && _old.Add(box);
            }

            long size = Math.Max(IntPtr.Size, (type.BaseSize + (type.ElementSize * (long)MemoryMarshal.Read<uint>(rest[IntPtr.Size..])) + IntPtr.Size - 1) & -IntPtr.Size);
            (at, isSettled) = (at + size, isSettled && !type.IsBox && (table != _types.Free || size < SmallestBox));
        }

        return (address + (ulong)Math.Max(at, length), isSettled && at >= length);
    }

    // A method clears each awaiter as it resumes, so only the current one refers to anything.
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private void Add(ulong address, ReadOnlySpan<byte> fields, TypeLayout type, Dictionary<ulong, SuspendedBox> boxes)
    {
        MachineLayout? machine = type.Machine;
        ulong apart = machine is null ? Word(fields, type.MachineObject) : 0;
        if (apart != 0 && Memory.ReadPointer(apart) is var table && (machine = _types.MachineOf(table)) is not null)
        {
            byte[] copy = new byte[_types.Of(table)!.BaseSize - IntPtr.Size];
            _ = Memory.Read(apart, copy);
            fields = copy;
        }

        if (machine is null || MemoryMarshal.Read<int>(fields[machine.State..]) is not (>= 0 and int state))
        {
            return;
        }

        foreach (int awaiter in machine.Awaiters)
        {
            if (awaiter + IntPtr.Size <= fields.Length && Word(fields, awaiter) is not 0 and ulong awaited)
            {
                TypeLayout? task = _types.Of(Memory.ReadPointer(awaited));
                bool isWork = task is { IsWork: true } || (task is { Action: > 0 } && Memory.ReadPointer(awaited + (ulong)task.Action) != 0);

                // A collection updates a box and then moves it, so a walk at that time can meet the same bytes twice.
                ulong contents = Hashes.Of(fields, apart);
                boxes[address] = boxes[apart != 0 ? apart : address] = _byContents[contents] = _byContents.GetValueOrDefault(contents)
                    ?? new(new(machine.Name, state), awaited, isWork, Hashes.Of(fields[awaiter..Math.Min(awaiter + AwaiterBytes, fields.Length)], address));
                return;
            }
        }
    }
}
