namespace NormalizedSync.Waiting;

/// <summary>Counts of a lock's readers, each on a cache line of its own, so that readers who run at the same time write to different ones.</summary>
/// <remarks>
/// A writer moves all counts into the lock's state word, where it can wait for them. So a reader leaves by taking one from its
/// slot if there is one, and otherwise from the word: the counts are interchangeable, and their sum is the number of readers.
/// </remarks>
internal struct ReaderSlots
{
    /// <summary>128 bytes: a cache line on Apple's processors, and the pair that Intel's fetch together.</summary>
    private const int Stride = 128 / sizeof(int);

    /// <summary>Bounds a lock at 16 KB, and a writer's pass over the slots at some microseconds.</summary>
    private const int MostSlots = 128;

    // Slot i is at (i + 1) * Stride, clear of the array's length and of the next object.
    private int[]? _counts;

    /// <summary>Twice the processors, so that a thread which meets another soon finds a slot to itself.</summary>
    public static int Count => Math.Min(2 * Cpu.Count, MostSlots);

    public readonly bool Exist => _counts is not null;

    public int Readers => Atomic.Read(ref _counts)?.Sum() ?? 0;

    /// <summary>Comes before all that follows. The lock's word publishes the array, when it says that readers may use it.</summary>
    public void EnsureCreated() => _ = _counts ?? Atomic.Publish(ref _counts, new int[(Count + 2) * Stride]);

    /// <summary>Adds a reader with a full fence. A thread that meets another in its slot moves on to the next.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public readonly void Enter(ref int slot)
    {
        ref int count = ref At(slot);
        int before = Atomic.Read(ref count);
        if (Atomic.CompareExchange(ref count, before + 1, before) != before)
        {
            slot = (slot + 1) % Count;
            Atomic.Add(ref At(slot), 1);
        }
    }

    /// <summary>Removes a reader with a full fence. False if its count has been moved to the word.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public readonly bool TryExit(int slot)
    {
        ref int count = ref At(slot);
        for (int before; (before = Atomic.Read(ref count)) != 0;)
        {
            if (Atomic.CompareExchange(ref count, before - 1, before) == before)
            {
                return true;
            }
        }

        return false;
    }

    /// <summary>Empties the slots and returns their sum.</summary>
    public readonly int TakeAll()
    {
        int readers = 0;
        for (int slot = 0; slot < Count; slot++)
        {
            readers += Atomic.Read(ref At(slot)) == 0 ? 0 : Atomic.Exchange(ref At(slot), 0);
        }

        return readers;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private readonly ref int At(int slot) => ref _counts![(slot + 1) * Stride];
}
