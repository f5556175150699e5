namespace NormalizedSync.Waiting;

/// <summary>Waiters in order, linked through themselves. The first one's <see cref="Waiter.Previous"/> is the last.</summary>
internal struct WaiterList
{
    public Waiter? First;

    public void Append(Waiter waiter)
    {
        Invariant.Check(waiter is { Next: null, Previous: null });
        if (First is null)
        {
            First = waiter.Previous = waiter;
            return;
        }

        waiter.Previous = First.Previous;
        First.Previous = waiter.Previous!.Next = waiter;
    }

    public void MoveLastToFront()
    {
        Waiter last = First!.Previous!;
        if (last != First)
        {
            last.Previous!.Next = null;
            last.Next = First;
            First = last;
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
