using System.Buffers.Binary;

namespace NormalizedSync.Tracing.Traces;

/// <summary>The start of a contended wait. TraceEvent's properties for it take every pointer for 8 bytes, which it is not in a 32-bit target.</summary>
internal static class ContentionEvent
{
    /// <summary>A byte of flags and the runtime's number.</summary>
    private const int Header = 3;

    /// <summary>After the header come two pointers, to the lock and to its object, and the owner's id in 8 bytes.</summary>
    public static (long Lock, int Owner) Read(ReadOnlySpan<byte> payload, int pointerSize)
    {
        ReadOnlySpan<byte> fields = payload[Math.Min(Header, payload.Length)..];
        return fields.Length < (2 * pointerSize) + sizeof(long) ? default : (
            pointerSize == sizeof(uint) ? BinaryPrimitives.ReadUInt32LittleEndian(fields) : BinaryPrimitives.ReadInt64LittleEndian(fields),
            BinaryPrimitives.ReadInt32LittleEndian(fields[(2 * pointerSize)..]));
    }
}
