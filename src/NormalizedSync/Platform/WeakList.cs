namespace NormalizedSync.Platform;

/// <summary>A set that keeps nothing alive and takes no lock. It stays within about twice its living items.</summary>
internal struct WeakList<T>
    where T : class
{
    private const int FewestChangesPerSweep = 16;

    private Node? _first;
    private int _changesUntilSweep;

    /// <summary>Returns the entry, for <see cref="Remove"/>. An item that is collected needs no removing.</summary>
    public WeakReference Add(T item)
    {
        var node = new Node(item);
        do
        {
            node.Next = Atomic.Read(ref _first);
        }
        while (Atomic.CompareExchange(ref _first, node, node.Next) != node.Next);

        CountChange();
        return node;
    }

    public void Remove(WeakReference entry)
    {
        entry.Target = null;
        CountChange();
    }

    public List<T> ToList()
    {
        var items = new List<T>();
        for (Node? node = Atomic.Read(ref _first); node is not null; node = node.Next)
        {
            if (node.Target is T item)
            {
                items.Add(item);
            }
            else
            {
                CountChange();
            }
        }

        return items;
    }

    private void CountChange()
    {
        try { }
        finally
        {
            // Only one thread sees this count, so only one unlinks. It never unlinks the first node, which an Add may be replacing.
            if (Atomic.Add(ref _changesUntilSweep, -1) == -FewestChangesPerSweep)
            {
                Atomic.Exchange(ref _changesUntilSweep, SweepBehind(Atomic.Read(ref _first)!) / 2);
            }
        }
    }

    private static int SweepBehind(Node last)
    {
        int living = 0;
        while (last.Next is { } node)
        {
            if (node.IsAlive)
            {
                living++;
                last = node;
            }
            else
            {
                last.Next = node.Next;
            }
        }

        return living;
    }

    private sealed class Node(T item) : WeakReference(item, trackResurrection: true)
    {
        public Node? Next;
    }
}
