namespace NormalizedSync.Platform;

/// <summary>A set that only grows, keeps nothing alive and takes no lock. It stays within about twice its living items.</summary>
internal struct WeakList<T>
    where T : class
{
    private const int FewestAddsPerSweep = 16;

    private Node? _first;
    private int _addsUntilSweep;

    public void Add(T item)
    {
        var node = new Node(item);
        do
        {
            node.Next = Atomic.Read(ref _first);
        }
        while (Atomic.CompareExchange(ref _first, node, node.Next) != node.Next);

        try { }
        finally
        {
            // Only one thread sees this count, so only one unlinks. It never unlinks the first node, which an Add may be replacing.
            if (Atomic.Add(ref _addsUntilSweep, -1) == -FewestAddsPerSweep)
            {
                Atomic.Exchange(ref _addsUntilSweep, SweepBehind(node));
            }
        }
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
        }

        return items;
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

    private sealed class Node(T item) : WeakReference(item)
    {
        public Node? Next;
    }
}
