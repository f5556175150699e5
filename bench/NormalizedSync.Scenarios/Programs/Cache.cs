using System.Globalization;

namespace NormalizedSync.Scenarios.Programs;

/// <summary>A least-recently-used cache. Four requests in five go to a few hot keys, and a miss builds its value outside the lock.</summary>
internal sealed class Cache : SmallProgram
{
    private const int Capacity = 1000;

    private readonly LockObject _gate = new();
    private readonly Dictionary<int, LinkedListNode<(int Key, string Value)>> _nodes = [];
    private readonly LinkedList<(int Key, string Value)> _byAge = new();
    private long _requests;

    public override long Run(Worker worker)
    {
        var random = new Random(worker.Index);
        long requests = 0;
        for (; worker.Next(); requests++)
        {
            int key = random.Next(5) == 0 ? random.Next(20 * Capacity) : random.Next(Capacity / 2);
            if (Find(key) is null)
            {
                Add(key, Load(key));
            }
        }

        return requests;
    }

    public override void Check(long total)
    {
        Expect(total, _requests, "Requests");
        Expect(_nodes.Count, _byAge.Count(entry => _nodes.ContainsKey(entry.Key) && entry.Value == Load(entry.Key)), "Intact entries");
    }

    private static string Load(int key) => "product/" + key.ToString(CultureInfo.InvariantCulture);

    private string? Find(int key)
    {
        lock (_gate)
        {
            _requests++;
            if (!_nodes.TryGetValue(key, out var node))
            {
                return null;
            }

            _byAge.Remove(node);
            _byAge.AddFirst(node);
            return node.Value.Value;
        }
    }

    private void Add(int key, string value)
    {
        lock (_gate)
        {
            if (_nodes.ContainsKey(key))
            {
                return;
            }

            _nodes.Add(key, _byAge.AddFirst((key, value)));
            if (_nodes.Count > Capacity)
            {
                _nodes.Remove(_byAge.Last!.Value.Key);
                _byAge.RemoveLast();
            }
        }
    }
}
