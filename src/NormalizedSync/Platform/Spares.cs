namespace NormalizedSync.Platform;

/// <summary>A few objects that the whole process keeps for reuse. Two threads that keep one at once may lose one, which costs an allocation.</summary>
internal struct Spares<T>
    where T : class
{
    /// <summary>Eight cache lines, so that threads seldom start in the same one. With waiters in them, some 15 KB.</summary>
    private const int Slots = 64, SlotsPerCacheLine = 8;

    // In structs, so that no access checks the array's type.
    private Slot[]? _slots;

    private static int Home => Environment.CurrentManagedThreadId * SlotsPerCacheLine;

    public T? TryTake()
    {
        Slot[] slots = _slots ??= new Slot[Slots];
        for (int index = Home, left = Slots; left > 0; index++, left--)
        {
            ref T? slot = ref slots[index & (Slots - 1)].Item;
            if (slot is not null && Atomic.Exchange(ref slot, null) is { } item)
            {
                return item;
            }
        }

        return null;
    }

    /// <summary>Only for an object that was made because <see cref="TryTake"/> had none. It allocates nothing.</summary>
    public readonly bool TryKeep(T item)
    {
        for (int index = Home, left = Slots; left > 0; index++, left--)
        {
            ref T? slot = ref _slots![index & (Slots - 1)].Item;
            if (slot is null)
            {
                // The release pairs with the exchange in TryTake, whose thread then sees the object as it was left.
                Atomic.Write(ref slot, item);
                return true;
            }
        }

        return false;
    }

    private struct Slot
    {
        public T? Item;
    }
}
