using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.Json.Serialization;
using NormalizedSync.Tracing.Traces;

namespace NormalizedSync.Tool;

internal static class TraceJson
{
    /// <summary>Raised when a field is removed or changes its meaning, and not when one is added.</summary>
    private const int Version = 1;

    private static readonly JsonSerializerOptions s_options = new()
    {
        PropertyNamingPolicy = JsonNamingPolicy.CamelCase,
        DefaultIgnoreCondition = JsonIgnoreCondition.WhenWritingNull,
        WriteIndented = true,
        Converters = { new JsonStringEnumConverter(JsonNamingPolicy.CamelCase), new Microseconds() },
    };

    public static string Serialize(TraceReport report)
    {
        JsonObject fields = JsonSerializer.SerializeToNode(report, s_options)!.AsObject();
        fields.Insert(0, "format", "normalized-sync trace");
        fields.Insert(1, "version", Version);
        return fields.ToJsonString(s_options) + "\n";
    }

    /// <summary>Every fraction in the report is a time in milliseconds.</summary>
    private sealed class Microseconds : JsonConverter<double>
    {
        public override double Read(ref Utf8JsonReader reader, Type typeToConvert, JsonSerializerOptions options) => reader.GetDouble();

        public override void Write(Utf8JsonWriter writer, double value, JsonSerializerOptions options) => writer.WriteNumberValue(Math.Round(value, 3));
    }
}
