using System.Reflection;
using Microsoft.Diagnostics.Tracing;

namespace NormalizedSync.Tracing.Traces;

/// <summary>
/// Reads the stack of an event as it streams by. TraceEvent's own way is to convert the whole trace first, which takes memory in
/// proportion to its length, and names nothing if the target was killed. The record has the layout of Windows' EVENT_RECORD.
/// </summary>
internal static unsafe class EventStack
{
    private const int ItemCountOffset = 84;
    private const int ItemsOffset = 88;
    private const ushort Stack32 = 5;
    private const ushort Stack64 = 6;

    /// <summary>A stack's addresses follow an id that EventPipe does not use.</summary>
    private const int MatchIdSize = 8;

    private static readonly FieldInfo s_record = typeof(TraceEvent).GetField("eventRecord", BindingFlags.Instance | BindingFlags.NonPublic)!;

    /// <summary>The return addresses, innermost first. They are valid until the event's callback returns.</summary>
    public static ReadOnlySpan<ulong> Of(TraceEvent traced)
    {
        byte* record = (byte*)Pointer.Unbox(s_record.GetValue(traced)!);
        foreach (Item item in new ReadOnlySpan<Item>(*(Item**)(record + ItemsOffset), *(ushort*)(record + ItemCountOffset)))
        {
            if (item is { Type: Stack32 or Stack64, Size: > MatchIdSize })
            {
                byte* addresses = (byte*)item.Data + MatchIdSize;
                int size = item.Size - MatchIdSize;
                return item.Type == Stack64
                    ? new ReadOnlySpan<ulong>(addresses, size / sizeof(ulong))
                    : Array.ConvertAll(new ReadOnlySpan<uint>(addresses, size / sizeof(uint)).ToArray(), address => (ulong)address);
            }
        }

        return [];
    }

    private readonly record struct Item(ushort Reserved, ushort Type, ushort Linkage, ushort Size, ulong Data);
}
