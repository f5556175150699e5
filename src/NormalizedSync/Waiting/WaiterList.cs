namespace NormalizedSync.Waiting;

/// <summary>Waiters in order, linked through themselves. The first one's <see cref="Waiter.Previous"/> is the last.</summary>
internal struct WaiterList
{
    public Waiter? First;

    /// <summary>With null, at the end.</summary>
    public void Insert(Waiter waiter, Waiter? before = null)
    {
        Invariant.Check(waiter is { Next: null, Previous: null });
        Waiter next = before ?? First ?? waiter;
        waiter.Next = before;
        waiter.Previous = next.Previous;
        next.Previous = waiter;
        if (before == First)
        {
            First = waiter;
        }
        else
        {
            waiter.Previous!.Next = waiter;
        }
    }

    public void Remove(Waiter waiter)
    {
        Waiter? next = waiter.Next;
        if (First == waiter)
        {
            First = next;
        }
        else
        {
            waiter.Previous!.Next = next;
        }

        (next ?? First)?.Previous = waiter.Previous;
        waiter.Next = waiter.Previous = null;
    }
}
