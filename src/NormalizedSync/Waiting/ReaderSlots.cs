using NormalizedSync.Platform;

namespace NormalizedSync.Waiting;

/// <summary>Counts of a lock's readers, each on a cache line of its own, so that readers who run at the same time write to different ones.</summary>
/// <remarks>
/// A writer moves all counts into the lock's state word, where it can wait for them. So a reader leaves by taking one from its
/// slot if there is one, and otherwise from the word: the counts are interchangeable, and their sum is the number of readers.
/// </remarks>
internal sealed class ReaderSlots
{
    /// <summary>128 bytes: a cache line on Apple's processors, and the pair that Intel's fetch together.</summary>
    private const int Stride = 128 / sizeof(int);

    /// <summary>Bounds a lock at 16 KB, and a writer's pass over the slots at some microseconds.</summary>
    private const int MostSlots = 128;

    // Slot i is at (i + 1) * Stride, clear of the array's length and of the next object.
    private readonly int[] _counts = new int[(Count + 2) * Stride];

    /// <summary>Twice the processors, so that a thread which meets another soon finds a slot to itself.</summary>
    public static int Count => Math.Min(2 * Cpu.Count, MostSlots);

    public int Readers
    {
        get
        {
            int readers = 0;
            for (int index = Stride; index < _counts.Length - Stride; index += Stride)
            {
                readers += Atomic.Read(ref _counts[index]);
            }

            return readers;
        }
    }

    /// <summary>Adds a reader with a full fence, and returns its slot.</summary>
    public int Enter(ref int preferred)
    {
        while (true)
        {
            int slot = preferred;
            ref int count = ref _counts[(slot + 1) * Stride];
            int before = Atomic.Read(ref count);
            if (Atomic.CompareExchange(ref count, before + 1, before) == before)
            {
                return slot;
            }

            preferred = (slot + 1) % Count;
        }
    }

    /// <summary>Removes a reader with a full fence. False if its count has been moved to the word.</summary>
    public bool TryExit(int slot, ref int preferred)
    {
        ref int count = ref _counts[(slot + 1) * Stride];
        for (int before; (before = Atomic.Read(ref count)) != 0; preferred = (slot + 1) % Count)
        {
            if (Atomic.CompareExchange(ref count, before - 1, before) == before)
            {
                return true;
            }
        }

        return false;
    }

    /// <summary>Empties the slots and returns their sum.</summary>
    public int TakeAll()
    {
        int readers = 0;
        for (int index = Stride; index < _counts.Length - Stride; index += Stride)
        {
            readers += Atomic.Read(ref _counts[index]) == 0 ? 0 : Atomic.Exchange(ref _counts[index], 0);
        }

        return readers;
    }
}
