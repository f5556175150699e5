using System.Numerics;

namespace NormalizedSync.Tracing.Traces;

/// <summary>
/// How many tasks have waited at one await in each look at the heap. A busy program's collections keep moving them, so that a look cannot
/// tell whether it meets the same ones again. A stall then shows as a queue that does not shrink, where there has seldom been one so long.
/// </summary>
internal sealed class QueueHistory
{
    /// <summary>How many such runs of looks the history so far may hold by chance. A longer history so asks for more proof.</summary>
    private const double Chance = 0.01;

    // By the power of two, the looks before this run that found at least that many.
    private readonly int[] _atLeast = new int[32];
    private readonly List<int> _run = [];
    private int _lastLook = -1;
    private double _chance;
    private double _since;

    /// <summary>Returns when the stall began, if this is one.</summary>
    /// <param name="look">Its number, from 0. Those that are left out found no task here.</param>
    /// <param name="length">Above 0.</param>
    /// <param name="since">When a queue that is new would have begun.</param>
    public double? Add(int look, int length, double since)
    {
        if (_run is [.., var last] && (look != _lastLook + 1 || length < last))
        {
            EndRun();
        }

        int before = look - _run.Count;
        double usual = (_atLeast[BitOperations.Log2((uint)length)] + 1.0) / (before + 1);
        (_chance, _since, _lastLook) = (usual * (_run.Count == 0 ? before + 1 : _chance), _run.Count == 0 ? since : _since, look);
        _run.Add(length);
        if (usual > 0.5)
        {
            EndRun();
        }

        // A run that is longer than the history before it may be what is usual.
        return _run.Count >= HeapWatch.LooksToBeSure && _run.Count <= before && _chance < Chance ? _since : null;
    }

    private void EndRun()
    {
        foreach (int length in _run)
        {
            for (int power = BitOperations.Log2((uint)length); power >= 0; power--)
            {
                _atLeast[power]++;
            }
        }

        _run.Clear();
    }
}
