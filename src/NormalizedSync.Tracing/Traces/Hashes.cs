namespace NormalizedSync.Tracing.Traces;

/// <summary>FNV-1a. Two stacks or waits of one trace will not share 64 bits, where they would share the 32 of <see cref="HashCode"/>.</summary>
internal static class Hashes
{
    public static ulong Add(ulong hash, ulong part) => (hash ^ part) * 1099511628211;

    public static ulong Of(ReadOnlySpan<byte> bytes, ulong seed = 0)
    {
        ulong hash = Add(14695981039346656037, seed);
        foreach (byte part in bytes)
        {
            hash = Add(hash, part);
        }

        return hash;
    }
}
