using System.Buffers.Binary;
using System.Text.Json;
using System.Text.Json.Serialization;

namespace NormalizedSync.Tracing.Traces;

/// <summary>What only the recorder can know.</summary>
/// <param name="Process">The program's name.</param>
/// <param name="Runtime">Its runtime's version.</param>
/// <param name="BusyCores">Its CPU time over the time that passed.</param>
/// <param name="TicksPerSecond">Of the clock that all sessions on its machine share.</param>
/// <param name="ThreadNames">By the operating system's id.</param>
internal sealed record TargetFacts(string Process, string? Runtime, double? BusyCores, long TicksPerSecond, IReadOnlyDictionary<int, string> ThreadNames);

/// <summary>
/// A whole recording. Kept in a file, it is its parts one after another, an index, the index's length and a mark.
/// Other tools read the first part and stop there. A file without the mark is a single part.
/// </summary>
internal sealed record Capture(TargetFacts Facts, IReadOnlyList<Part> Parts)
{
    /// <summary>A day of slices takes a tenth of this.</summary>
    private const int LargestIndex = 64 << 20;

    private static readonly JsonSerializerOptions s_json = new() { Converters = { new JsonStringEnumConverter() } };

    private static ReadOnlySpan<byte> Mark => "NSyncIdx"u8;

    /// <summary>Null if the file does not end as a recording does.</summary>
    public static Capture? Read(FileStream file, string name)
    {
        byte[] end = new byte[sizeof(int) + Mark.Length];
        if (file.Length < end.Length)
        {
            return null;
        }

        file.Position = file.Length - end.Length;
        file.ReadExactly(end);
        if (!end.AsSpan().EndsWith(Mark))
        {
            // The ends of the format's versions 4 and 6.
            return end is [.., 6, 1] or [.., 0, 0, 0, 0]
                ? new(new(name, null, null, 0, new Dictionary<int, string>()), [new(Role.Events, file.SafeFileHandle, 0, file.Length)])
                : null;
        }

        int size = BinaryPrimitives.ReadInt32LittleEndian(end);
        long start = file.Length - end.Length - size;
        if (size is < 0 or > LargestIndex || start < 0)
        {
            return null;
        }

        try
        {
            using Stream text = new Part(Role.Names, file.SafeFileHandle, start, size).Open();
            return JsonSerializer.Deserialize<Contents>(text, s_json) is { Facts: { Process: not null, ThreadNames: not null }, Parts: not null } index
                && index.Parts.All(part => part is { Offset: >= 0, Length: >= 0 } && part.Length <= start - part.Offset)
                ? new(index.Facts, [.. index.Parts.Select(part => new Part(part.Role, file.SafeFileHandle, part.Offset, part.Length))])
                : null;
        }
        catch (JsonException)
        {
            return null;
        }
    }

    public void Write(Stream file)
    {
        List<Entry> entries = [];
        foreach (Part part in Parts.OrderBy(part => part.Role))
        {
            entries.Add(new(part.Role, file.Position, part.Length));
            using Stream events = part.Open();
            events.CopyTo(file);
        }

        byte[] index = JsonSerializer.SerializeToUtf8Bytes(new Contents(Facts, entries), s_json), size = new byte[sizeof(int)];
        BinaryPrimitives.WriteInt32LittleEndian(size, index.Length);
        file.Write([.. index, .. size, .. Mark]);
    }

    private sealed record Contents(TargetFacts Facts, List<Entry> Parts);

    private sealed record Entry(Role Role, long Offset, long Length);
}
