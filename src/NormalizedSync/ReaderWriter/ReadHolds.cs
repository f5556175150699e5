namespace NormalizedSync.Waiting;

/// <summary>
/// The reader-writer locks that one thread holds for reading: a hash table by the lock's id, so it keeps no lock alive and
/// costs the same with a thousand holds as with one. Only that thread uses it.
/// </summary>
internal struct ReadHolds
{
    /// <summary>The thread's place among a lock's <see cref="ReaderSlots"/>. It moves on when it meets another thread there.</summary>
    public int PreferredSlot;

    // Linear probing, at most half full. The id 0 marks a free entry.
    private Hold[]? _table;

    /// <summary>The index of the lock's hold, or -1.</summary>
    public readonly int Find(long lockId) => CurrentThread.TabledReads != 0 && Probe(_table!, lockId, wanted: lockId) is var index && At(index).LockId != 0 ? index : -1;

    public readonly ref Hold At(int index) => ref _table![index];

    /// <summary>Allocates if it must, so that the next <see cref="Add"/> cannot fail once the lock is taken.</summary>
    public void MakeRoom()
    {
        const int SmallestTable = 16;
        if (2 * CurrentThread.TabledReads < _table?.Length)
        {
            return;
        }

        var table = new Hold[2 * _table?.Length ?? SmallestTable];
        for (int index = 0; index < _table?.Length; index++)
        {
            if (_table[index].LockId != 0)
            {
                Insert(_table[index], table);
            }
        }

        _table = table;
    }

    public readonly void Add(long lockId, int countedIn)
    {
        Insert(new Hold { LockId = lockId, Depth = 1, CountedIn = countedIn }, _table!);
        CurrentThread.TabledReads++;
    }

    public readonly void RemoveAt(int gap)
    {
        // Later entries of the same run move up, unless that would put one before its home.
        Hold[] table = _table!;
        int mask = table.Length - 1;
        for (int index = (gap + 1) & mask; table[index].LockId != 0; index = (index + 1) & mask)
        {
            if (((index - Home(table[index].LockId, table)) & mask) >= ((index - gap) & mask))
            {
                table[gap] = table[index];
                gap = index;
            }
        }

        table[gap].LockId = 0;
        CurrentThread.TabledReads--;
    }

    // Fibonacci hashing: the ids of locks made one after another would otherwise form one long run.
    private static int Home(long lockId, Hold[] table) => (int)(((uint)lockId * 0x9E3779B9 * (ulong)table.Length) >> 32);

    private static void Insert(Hold hold, Hold[] table) => table[Probe(table, hold.LockId, wanted: 0)] = hold;

    /// <summary>The first entry from the lock's home on that is free or has the wanted id.</summary>
    private static int Probe(Hold[] table, long lockId, long wanted)
    {
        int index = Home(lockId, table);
        while (table[index].LockId != 0 && table[index].LockId != wanted)
        {
            index = (index + 1) & (table.Length - 1);
        }

        return index;
    }

    public struct Hold
    {
        public long LockId;
        public int Depth;

        /// <summary>The index of a reader slot, or a negative value that the lock gives a meaning.</summary>
        public int CountedIn;
    }
}
