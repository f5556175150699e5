using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.Json.Serialization;

namespace NormalizedSync.Tracing;

internal static class ReportJson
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

    /// <param name="command">The tool's command whose report it is.</param>
    /// <param name="report">A record whose properties are the format's fields.</param>
    public static string Serialize<T>(string command, T report)
    {
        var fields = new JsonObject { ["format"] = "normalized-sync " + command, ["version"] = Version };
        foreach ((string name, JsonNode? value) in JsonSerializer.SerializeToNode(report, s_options)!.AsObject())
        {
            fields[name] = value?.DeepClone();
        }

        return fields.ToJsonString(s_options) + "\n";
    }

    /// <summary>Every fraction in the report is a time in milliseconds.</summary>
    private sealed class Microseconds : JsonConverter<double>
    {
        public override double Read(ref Utf8JsonReader reader, Type typeToConvert, JsonSerializerOptions options) => reader.GetDouble();

        public override void Write(Utf8JsonWriter writer, double value, JsonSerializerOptions options) => writer.WriteNumberValue(Math.Round(value, 3));
    }
}
