using Microsoft.Diagnostics.Runtime;

namespace NormalizedSync.Tracing.Hangs;

/// <summary>What a party has, and what could end its wait.</summary>
/// <param name="Party">A thread or a task.</param>
/// <param name="Roots">The objects that it can reach once it goes on.</param>
/// <param name="Own">Those of them that others may refer to, but that only it can open: its tasks.</param>
/// <param name="Keys">Whoever has one of these objects may end its wait.</param>
internal sealed record Reach(Party Party, IEnumerable<ulong> Roots, IReadOnlyList<ulong> Own, IReadOnlyList<DumpValue> Keys);

/// <summary>
/// Proves that nothing can end a wait. It marks what the statics and the parties that can go on refer to. A party whose key gets marked
/// can go on too, so its objects are marked in turn. A key that stays unmarked is out of the reach of all code that will ever run.
/// </summary>
internal sealed class Reachability
{
    /// <summary>A few seconds of marking.</summary>
    private const int MostObjects = 4_000_000;

    private const int ChunkBits = 20;

    private readonly Dictionary<Party, Reach> _waiting;
    private readonly ILookup<ulong, Party> _byKey;
    private readonly HashSet<ulong> _closed;
    private readonly Dictionary<ulong, ulong[]> _marks = [];
    private readonly Queue<ulong> _queue = [];
    private readonly HashSet<Party> _inQuestion;

    private Reachability(IReadOnlyList<Reach> parties)
    {
        _waiting = parties.ToDictionary(reach => reach.Party);
        _byKey = (from reach in parties from key in reach.Keys select (key.Address, reach.Party)).ToLookup(entry => entry.Address, entry => entry.Party);
        _closed = [.. parties.SelectMany(reach => reach.Own)];
        _inQuestion = [.. parties.Where(reach => reach.Keys.Count > 0 && reach.Party.Wait!.Resource is { IsSignal: true, IsWork: false, IsDeliberate: false } && (reach.Party.IsUsers || reach.Party.Holds.Count > 0))
            .Select(reach => reach.Party)];
    }

    /// <summary>Sets <see cref="Resource.IsUnreachable"/>. False if the heap was too large for that, or has changed under it.</summary>
    public static bool Prove(ClrRuntime runtime, IReadOnlyList<Reach> parties)
    {
        var search = new Reachability(parties);
        foreach (Reach reach in parties.Where(reach => CanGoOn(reach, runtime.Heap)))
        {
            search.Wake(reach.Party);
        }

        // A weak reference is as good as any for signalling, but the library's own list of its queues signals nothing.
        bool isDone = search.Mark(runtime.Heap, runtime.EnumerateHandles().Where(handle => handle.IsStrong || !LibraryLayout.Declares(DumpValue.Of(handle.Object).TypeName)).Select(handle => handle.Object.Address))
            && search.Mark(runtime.Heap, runtime.Heap.EnumerateFinalizerRoots().Concat(runtime.Heap.EnumerateAdditionalRoots()).Select(root => root.Object.Address));
        foreach (Resource resource in isDone ? search._inQuestion.Select(party => party.Wait!.Resource).Distinct() : [])
        {
            resource.IsUnreachable = resource.Waiters.TrueForAll(search._waiting.ContainsKey);
        }

        return isDone;
    }

    private static bool CanGoOn(Reach reach, ClrHeap heap) => reach.Party.Wait switch
    {
        null or { MayTimeOut: true } => true,
        { Resource: { IsWork: true } or { Kind.Type: WaitType.Lock or WaitType.ReaderWriterLock } } wait => wait.Resource.Holders.Count == 0 || wait.Resource.IsOpen,
        { Resource.IsDeliberate: true } => false,

        // Any code can name a type or a literal.
        _ => reach.Keys.Count == 0 || reach.Keys.Any(key => key.Type!.IsString || heap.GetSegmentByAddress(key.Address)?.Kind is null or GCSegmentKind.Frozen),
    };

    private bool Mark(ClrHeap heap, IEnumerable<ulong> roots)
    {
        foreach (ulong root in _inQuestion.Count > 0 ? roots : [])
        {
            Add(root);
        }

        for (int count = 0; _inQuestion.Count > 0 && _queue.TryDequeue(out ulong address); count++)
        {
            DumpValue value = DumpValue.Of(heap.GetObject(address));
            if (value.IsNull && heap.GetSegmentByAddress(address) is not null)
            {
                return false;
            }

            foreach (Party party in _byKey[address])
            {
                Wake(party);
            }

            foreach (ulong referent in value.References)
            {
                Add(referent);
                if (count + _queue.Count > MostObjects)
                {
                    return false;
                }
            }
        }

        return true;
    }

    private void Add(ulong address)
    {
        if (address == 0 || _closed.Contains(address))
        {
            return;
        }

        if (!_marks.TryGetValue(address >> ChunkBits, out ulong[]? bits))
        {
            _marks[address >> ChunkBits] = bits = new ulong[(1 << ChunkBits) / sizeof(int) / 64];
        }

        int index = (int)(address & ((1 << ChunkBits) - 1)) / sizeof(int);
        if ((bits[index / 64] & (1UL << index)) == 0)
        {
            bits[index / 64] |= 1UL << index;
            _queue.Enqueue(address);
        }
    }

    private void Wake(Party first)
    {
        for (var woken = new Queue<Party>([first]); woken.TryDequeue(out Party? party);)
        {
            if (_waiting.Remove(party, out Reach? reach))
            {
                _inQuestion.Remove(party);
                _closed.ExceptWith(reach.Own);
                foreach (ulong root in reach.Own.Concat(reach.Roots))
                {
                    Add(root);
                }

                party.Holds.SelectMany(held => held.Waiters).Where(_waiting.ContainsKey).ToList().ForEach(woken.Enqueue);
            }
        }
    }
}
