namespace NormalizedSync.Platform;

/// <summary>What the fast paths keep for the calling thread. Its first use by a thread may allocate, so it must come before anything is taken.</summary>
internal static class CurrentThread
{
    /// <summary>No thread's id, and not 0 either, so it matches no lock's state.</summary>
    public const nint None = -1;

    // Inverted, so that the default means None. A primitive is the cheapest kind of thread static to read.
    [ThreadStatic]
    private static nint t_invertedId;

    [ThreadStatic]
    private static long t_onlyRead;

    [ThreadStatic]
    private static int t_entries, t_readerSlot, t_tabledReads;

    /// <summary><see cref="None"/> sends the thread to a lock's slow paths, which is all that the fast paths know of the settings.</summary>
    public static nint IdOrNone
    {
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        get => ~t_invertedId;
        set => t_invertedId = ~value;
    }

    /// <summary>How many locks and permits the thread has taken. It wraps round.</summary>
    public static ref int Entries => ref t_entries;

    /// <summary>The id of a reader-writer lock in whose slot <see cref="ReaderSlot"/> the thread reads without a table entry, or 0.</summary>
    public static ref long OnlyRead => ref t_onlyRead;

    public static ref int ReaderSlot => ref t_readerSlot;

    /// <summary>How many locks the thread's table of reads holds.</summary>
    public static ref int TabledReads => ref t_tabledReads;

    /// <summary>Counts an entry, for the thread and in the primitive's own counter.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void CountEntry(ref int entries)
    {
        entries++;
        t_entries++;
    }
}

/// <summary>One object of a type for each thread.</summary>
internal static class PerThread<T>
    where T : class
{
    [field: ThreadStatic]
    public static T? Value { get; set; }
}
