using System.Globalization;
using System.Text;
using System.Text.Json;
using System.Text.Json.Serialization;

namespace NormalizedSync.Tool;

/// <summary>The JSON form of a <see cref="Report"/>. Every failure to read one names the file and the cause.</summary>
internal static class ReportFile
{
    public const int MaxBytes = 16 * 1024 * 1024;

    // The default encoder escapes all but ASCII, so the file survives a shell that changes its code page.
    private static readonly JsonSerializerOptions Options = new()
    {
        PropertyNamingPolicy = JsonNamingPolicy.CamelCase,
        PropertyNameCaseInsensitive = true,
        DefaultIgnoreCondition = JsonIgnoreCondition.WhenWritingNull,
        IgnoreReadOnlyProperties = true,
        WriteIndented = true,
        NewLine = "\n",
        RespectNullableAnnotations = true,
        RespectRequiredConstructorParameters = true,
        AllowDuplicateProperties = false,
        AllowTrailingCommas = true,
        ReadCommentHandling = JsonCommentHandling.Skip,
        Converters = { new JsonStringEnumConverter(JsonNamingPolicy.CamelCase, allowIntegerValues: false), new PrintableText(), new SixDigits() },
    };

    public static string Serialize(Report report) => JsonSerializer.Serialize(report, Options) + "\n";

    public static Report Read(string path)
    {
        try
        {
            return Parse(Encoding.UTF8.GetBytes(Decode(Load(path))));
        }
        catch (Exception failure) when (failure is InvalidDataException || OutputFile.IsFileError(failure))
        {
            string cause = Directory.Exists(path) ? "it is a folder."
                : failure is FileNotFoundException or DirectoryNotFoundException ? "there is no such file."
                : failure is DecoderFallbackException ? "it is not text in UTF-8 or UTF-16."
                : failure.Message;
            throw new ToolException($"Cannot read {path}: {PrintableText.Clean(cause)}");
        }
    }

    // Counts what it reads, because a pipe has no length.
    private static byte[] Load(string path)
    {
        using var file = new FileStream(path, FileMode.Open, FileAccess.Read, FileShare.ReadWrite);
        using var bytes = new MemoryStream();
        byte[] buffer = new byte[64 * 1024];
        for (int count; (count = file.Read(buffer, 0, buffer.Length)) > 0;)
        {
            bytes.Write(buffer, 0, count);
            if (bytes.Length > MaxBytes)
            {
                throw new InvalidDataException("it is larger than 16 MB, which no results file is.");
            }
        }

        return bytes.ToArray();
    }

    private static string Decode(byte[] bytes)
    {
        Encoding encoding = bytes switch
        {
            [0xFF, 0xFE, 0, 0, ..] => Encoding.UTF32,
            [0xFF, 0xFE, ..] or [not 0, 0, ..] => Encoding.Unicode,
            [0xFE, 0xFF, ..] or [0, not 0, ..] => Encoding.BigEndianUnicode,
            _ => new UTF8Encoding(encoderShouldEmitUTF8Identifier: false, throwOnInvalidBytes: true),
        };

        // Half a character at the end is left out, so that a cut-off file is reported as one.
        char[] text = new char[encoding.GetMaxCharCount(bytes.Length)];
        return new string(text, 0, encoding.GetDecoder().GetChars(bytes, 0, bytes.Length, text, 0, flush: false)).TrimStart('\uFEFF').Trim();
    }

    private static Report Parse(byte[] json)
    {
        try
        {
            CheckIsWhole(json);
            CheckHeader(json);
        }
        catch (JsonException failure)
        {
            throw new InvalidDataException(Invariant($"it is not valid JSON (line {failure.LineNumber + 1})."));
        }

        try
        {
            Report report = JsonSerializer.Deserialize<Report>(json, Options)!;
            ReportValidation.Check(report);
            return report;
        }
        catch (JsonException failure)
        {
            string cause = failure.Message.Split([" Path: ", " Consider "], StringSplitOptions.None)[0];
            throw new InvalidDataException(Invariant($"{failure.Path} (line {failure.LineNumber + 1}) is not as the format says. {cause}"));
        }
    }

    private static void CheckIsWhole(byte[] json)
    {
        if (json.Length == 0)
        {
            throw new InvalidDataException("it is empty.");
        }

        var options = new JsonReaderOptions { AllowTrailingCommas = true, CommentHandling = JsonCommentHandling.Skip };
        var reader = new Utf8JsonReader(json, isFinalBlock: false, new JsonReaderState(options));
        if (reader.Read() && reader.TokenType == JsonTokenType.StartObject && !reader.TrySkip())
        {
            throw new InvalidDataException("it is cut off before its end. Copy it again, or repeat the run.");
        }
    }

    // Comes before the full read: a newer version may have any shape.
    private static void CheckHeader(byte[] json)
    {
        using var document = JsonDocument.Parse(json, new JsonDocumentOptions { AllowTrailingCommas = true, CommentHandling = JsonCommentHandling.Skip });
        JsonElement root = document.RootElement;
        if (root.ValueKind != JsonValueKind.Object || !root.TryGetProperty("format", out JsonElement format)
            || format.ValueKind != JsonValueKind.String || !format.ValueEquals(Report.FormatName))
        {
            throw new InvalidDataException("it is JSON, but not a results file of normalized-sync. Make one with `normalized-sync compare --json FILE`.");
        }

        if (!root.TryGetProperty("version", out JsonElement element) || element.ValueKind != JsonValueKind.Number || !element.TryGetInt32(out int version) || version < 1)
        {
            throw new InvalidDataException("its \"version\" is missing or is not a whole number from 1 up.");
        }

        if (version > Report.CurrentVersion)
        {
            throw new InvalidDataException(Invariant($"it has format version {version}, newer than the version {Report.CurrentVersion} that this tool reads. Update NormalizedSync.Tool."));
        }
    }

    /// <summary>A name from a file must not move a terminal's cursor or break a table's row.</summary>
    private sealed class PrintableText : JsonConverter<string>
    {
        public static string Clean(string text) => new([.. text.Select(character => char.IsControl(character) ? ' ' : character)]);

        public override string Read(ref Utf8JsonReader reader, Type typeToConvert, JsonSerializerOptions options) => Clean(reader.GetString()!);

        public override void Write(Utf8JsonWriter writer, string value, JsonSerializerOptions options) => writer.WriteStringValue(value);
    }

    /// <summary>Every number in the format is a measured amount: finite, not negative, and good to six digits at best.</summary>
    private sealed class SixDigits : JsonConverter<double>
    {
        private const double Largest = 1e18;

        public override double Read(ref Utf8JsonReader reader, Type typeToConvert, JsonSerializerOptions options) =>
            reader.TokenType == JsonTokenType.Number && reader.TryGetDouble(out double value) && value is >= 0 and <= Largest
                ? value
                : throw new JsonException("A number from 0 to 1e18 is expected, without quotes.");

        public override void Write(Utf8JsonWriter writer, double value, JsonSerializerOptions options) =>
            writer.WriteNumberValue(decimal.Parse(value.ToString("G6", CultureInfo.InvariantCulture), NumberStyles.Float, CultureInfo.InvariantCulture));
    }
}
