namespace NormalizedSync.Scenarios.Programs;

/// <summary>The textbook blocking queue. Once it is closed nobody waits: it takes every item, and gives null when empty.</summary>
internal sealed class BoundedQueue<T>(int capacity)
    where T : class
{
    private readonly LockObject _gate = new();
    private readonly Queue<T> _items = new();
    private bool _isClosed;

    /// <summary>Only for when the threads have ended.</summary>
    public IEnumerable<T> Remaining => _items;

    public void Add(T item)
    {
        lock (_gate)
        {
            while (_items.Count >= capacity && !_isClosed)
            {
                Monitor.Wait(_gate);
            }

            _items.Enqueue(item);
            Monitor.PulseAll(_gate);
        }
    }

    public T? Take()
    {
        lock (_gate)
        {
            while (_items.Count == 0)
            {
                if (_isClosed)
                {
                    return null;
                }

                Monitor.Wait(_gate);
            }

            Monitor.PulseAll(_gate);
            return _items.Dequeue();
        }
    }

    public void Close()
    {
        lock (_gate)
        {
            _isClosed = true;
            Monitor.PulseAll(_gate);
        }
    }
}
