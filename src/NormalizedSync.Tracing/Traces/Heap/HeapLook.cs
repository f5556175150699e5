namespace NormalizedSync.Tracing.Traces;

/// <summary>An async method at one of its awaits, by its state machine's type and state.</summary>
internal readonly record struct AwaitState(string Machine, int State);

/// <summary>Async methods that await each other, the innermost first, and how many such chains there were.</summary>
/// <param name="Links">The methods.</param>
/// <param name="AwaitsWork">Whether the innermost awaits another async method, a delay or a delegate's task.</param>
/// <param name="Count">Of the chains.</param>
/// <param name="AgeMs">For how long the oldest is known to have waited.</param>
/// <param name="StallMs">For how long they seem to have stalled, by their <see cref="QueueHistory"/>.</param>
internal sealed record AwaitChain(AwaitState[] Links, bool AwaitsWork, int Count, double AgeMs, double StallMs);

/// <summary>The async methods that were suspended at one time, which is in milliseconds on the clock that all parts share.</summary>
internal sealed record HeapLook(double Time, AwaitChain[] Chains)
{
    /// <summary>Ends a walk through methods that await each other, and recursion.</summary>
    public const int MostLinks = 64;

    public static IEnumerable<HeapLook> ReadAll(Part part)
    {
        using var reader = new BinaryReader(part.Open());
        while (reader.BaseStream.Position < part.Length)
        {
            yield return Read(reader);
        }
    }

    public byte[] ToBytes()
    {
        using var bytes = new MemoryStream();
        using var writer = new BinaryWriter(bytes);
        writer.Write(Time);
        writer.Write(Chains.Length);
        foreach (AwaitChain chain in Chains)
        {
            writer.Write(chain.Links.Length);
            foreach ((string machine, int state) in chain.Links)
            {
                writer.Write(machine);
                writer.Write(state);
            }

            writer.Write(chain.AwaitsWork);
            writer.Write(chain.Count);
            writer.Write(chain.AgeMs);
            writer.Write(chain.StallMs);
        }

        return bytes.ToArray();
    }

    private static HeapLook Read(BinaryReader reader)
    {
        try
        {
            return new(reader.ReadDouble(), Many(int.MaxValue, () => new AwaitChain(
                Many(MostLinks, () => new AwaitState(reader.ReadString(), reader.ReadInt32())), reader.ReadBoolean(), reader.ReadInt32(), reader.ReadDouble(), reader.ReadDouble())));
        }
        catch (Exception failure) when (failure is IOException or FormatException)
        {
            throw new TracingException($"The trace is damaged: {failure.Message}");
        }

        // The list grows as it is read, so a damaged count takes no memory.
        T[] Many<T>(int most, Func<T> read)
        {
            List<T> items = [];
            for (int left = Math.Min(reader.ReadInt32(), most); left > 0; left--)
            {
                items.Add(read());
            }

            return [.. items];
        }
    }
}
