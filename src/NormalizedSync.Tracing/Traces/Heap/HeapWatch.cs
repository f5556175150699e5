using System.ComponentModel;
using System.Diagnostics;
using System.Globalization;
using NormalizedSync.Tracing.Hangs;

namespace NormalizedSync.Tracing.Traces;

/// <summary>Looks at the target's heap now and then, for the awaits that no event times: those from before a slice, or from before the trace.</summary>
internal sealed class HeapWatch
{
    /// <summary>The variable that has the target's id.</summary>
    public const string Target = "NORMALIZEDSYNC_WATCH_HEAP";

    /// <summary>What was the same in this many looks is no coincidence: a later wait can have the address of an earlier one.</summary>
    public const int LooksToBeSure = 3;

    /// <summary>While awaits are recorded in slices, this is how closely a stall is timed.</summary>
    public const double OftenMs = 250;

    /// <summary>For each processor of the machine. Walking this much takes about 2% of one.</summary>
    private const double BytesPerMs = 40e3;

    /// <summary>While they are recorded all the time, looks only follow the waits that were there at the start.</summary>
    private const double SeldomMs = 1_000;

    /// <summary>Recursion can make a program's chains countless.</summary>
    private const int MostHistories = 10_000;

    private readonly Dictionary<ulong, QueueHistory> _histories = [];
    private Dictionary<ulong, Sighting> _seen = [];
    private double _lastLook = Now;
    private int _looks;

    private static double Now => Stopwatch.GetTimestamp() * 1000.0 / Stopwatch.Frequency;

    /// <summary>False unless a <see cref="HeapFeed"/> has started this process. It writes each look with its length, and is answered with whether awaits are recorded in slices.</summary>
    public static bool TryServe()
    {
        if (!int.TryParse(Environment.GetEnvironmentVariable(Target), CultureInfo.InvariantCulture, out int pid))
        {
            return false;
        }

        var watch = new HeapWatch();
        using Stream input = Console.OpenStandardInput(), output = Console.OpenStandardOutput();
        HeapWalker? walker = Open(pid);
        for (double start = Now; walker?.Walk() is { } boxes; start = Now)
        {
            byte[] look = watch.Describe(boxes, (start + Now) / 2).ToBytes();
            output.Write([.. BitConverter.GetBytes(look.Length), .. look]);
            int answer = input.ReadByte();
            if (answer < 0)
            {
                break;
            }

            // The first look may have been a warm-up. A fixed period could keep in step with the program's own.
            double affordable = walker.BytesRead / BytesPerMs / Environment.ProcessorCount;
            double rest = watch._looks == 1 ? 0 : answer > 0 ? Math.Max(OftenMs, affordable) : watch._looks <= LooksToBeSure ? OftenMs : Math.Max(SeldomMs, affordable);
            Thread.Sleep((int)(rest * (0.75 + (Random.Shared.NextDouble() / 2))));
        }

        return true;
    }

    private static HeapWalker? Open(int pid)
    {
        try
        {
            return new(pid);
        }
        catch (Exception failure) when (failure is UnauthorizedAccessException or TracingException or Win32Exception || DumpFile.IsDamage(failure))
        {
            return null;
        }
    }

    private HeapLook Describe(Dictionary<ulong, SuspendedBox> boxes, double time)
    {
        // Of several that await one method, one is its caller, and each of the others begins a chain.
        Dictionary<SuspendedBox, SuspendedBox> callers = new(ReferenceEqualityComparer.Instance);
        HashSet<SuspendedBox> innermost = new(boxes.Values, ReferenceEqualityComparer.Instance);
        foreach (SuspendedBox box in boxes.Values)
        {
            _ = boxes.TryGetValue(box.Awaited, out SuspendedBox? callee) && callers.TryAdd(callee, box) && innermost.Remove(box);
        }

        double since = _looks == 0 ? _lastLook : (_lastLook + time) / 2;
        Dictionary<ulong, Sighting> seen = [];
        Dictionary<ulong, Alike> chains = [];
        List<AwaitState> links = [];
        foreach (SuspendedBox box in innermost)
        {
            ulong key = box.AwaitsWork ? 1u : 0;
            links.Clear();
            for (SuspendedBox? link = box; link is not null && links.Count < HeapLook.MostLinks; link = callers.GetValueOrDefault(link))
            {
                links.Add(link.At);
                key = Hashes.Add(Hashes.Add(key, (uint)link.At.Machine.GetHashCode(StringComparison.Ordinal)), (uint)link.At.State);
            }

            Sighting sighting = seen[box.Identity] = _seen.GetValueOrDefault(box.Identity) is { } earlier ? new(earlier.Since, earlier.Repeats + 1) : new(since, 0);
            Alike alike = chains.GetValueOrDefault(key) ?? new([.. links], box.AwaitsWork, 0, time, 0);
            chains[key] = new(alike.Links, alike.AwaitsWork, alike.Count + 1, Math.Min(alike.Since, sighting.Since), alike.Repeats + sighting.Repeats);
        }

        List<AwaitChain> found = [];
        foreach ((ulong key, Alike alike) in chains)
        {
            QueueHistory? history = _histories.GetValueOrDefault(key) ?? (_histories.Count < MostHistories ? _histories[key] = new() : null);
            found.Add(new(alike.Links, alike.AwaitsWork, alike.Count, alike.Repeats + 1 >= LooksToBeSure ? time - alike.Since : 0, time - history?.Add(_looks, alike.Count, since) ?? 0));
        }

        (_seen, _lastLook, _looks) = (seen, time, _looks + 1);
        return new(time, [.. found]);
    }

    private sealed record Sighting(double Since, int Repeats);

    private sealed record Alike(AwaitState[] Links, bool AwaitsWork, int Count, double Since, int Repeats);
}
