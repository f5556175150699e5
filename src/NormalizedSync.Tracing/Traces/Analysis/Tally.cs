using System.Runtime.InteropServices;

namespace NormalizedSync.Tracing.Traces;

/// <summary>Milliseconds by key. Keys past the limit are not kept, so that a long trace needs no more memory than a short one.</summary>
internal sealed class Tally<TKey>(int limit = 1_024)
    where TKey : notnull
{
    private readonly Dictionary<TKey, double> _times = [];

    public int Count => _times.Count;

    public double Total => _times.Values.Sum();

    public IEnumerable<(TKey Key, double Ms)> Ranked => _times.OrderByDescending(entry => entry.Value).Select(entry => (entry.Key, entry.Value));

    public double this[TKey key] => _times.GetValueOrDefault(key);

    public void AddAll(Tally<TKey> other, double scale = 1)
    {
        foreach ((TKey key, double ms) in other._times.ToArray())
        {
            Add(key, ms * scale);
        }
    }

    public void Add(TKey key, double ms)
    {
        if (_times.Count < limit || _times.ContainsKey(key))
        {
            CollectionsMarshal.GetValueRefOrAddDefault(_times, key, out _) += ms;
        }
    }
}
