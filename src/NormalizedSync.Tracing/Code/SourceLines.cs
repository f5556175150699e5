using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;

namespace NormalizedSync.Tracing;

internal sealed record SourceLine(string File, int Line)
{
    /// <summary>Without the folder, which may be from another operating system.</summary>
    public override string ToString() => $"{Origin.FileName(File)}:{Line}";
}

/// <summary>Finds source lines in the portable PDB that is beside a module or embedded in it. It asks no symbol server.</summary>
internal sealed class SourceLines(string modulePath, PEReader image) : IDisposable
{
    /// <summary>The bytes of IL that load an instance field. A call any further into a statement is not all that the statement does.</summary>
    private const int FieldLoadSize = 6;

    private readonly Lazy<MetadataReaderProvider?> _symbols =
        new(() => ModuleFile.Try(() => image.TryOpenAssociatedPortablePdb(modulePath, ModuleFile.OpenRead, out MetadataReaderProvider? symbols, out _) ? symbols : null));

    /// <summary>Null if the module or its symbols are missing or damaged, or if they do not belong together.</summary>
    /// <param name="methodToken">The method's metadata token.</param>
    /// <param name="ilOffset">A place in its IL.</param>
    /// <param name="entersLockScope">Whether that is a call of <c>System.Threading.Lock.EnterScope</c>.</param>
    public SourceLine? Find(int methodToken, int ilOffset, bool entersLockScope) =>
        _symbols.Value is { } symbols ? ModuleFile.Try(() => Find(symbols.GetMetadataReader(), methodToken, ilOffset, entersLockScope)) : null;

    public void Dispose() => (_symbols.IsValueCreated ? _symbols.Value : null)?.Dispose();

    // The last statement that begins at or before the offset. An offset in the prologue gets the first statement.
    private static SourceLine? Find(MetadataReader symbols, int methodToken, int ilOffset, bool entersLockScope)
    {
        SequencePoint[] points = [.. symbols.GetMethodDebugInformation(MetadataTokens.MethodDefinitionHandle(methodToken)).GetSequencePoints().Where(point => !point.IsHidden)];
        if (points.Length == 0)
        {
            return null;
        }

        int index = Array.FindLastIndex(points, point => point.Offset <= ilOffset);
        SequencePoint statement = points[Math.Max(index, 0)];
        int line = statement.StartLine;

        // The compiler records no line for a lock statement on a Lock. It is after the statement before, and a brace above its body.
        if (entersLockScope && index + 1 < points.Length && (index < 0 || ilOffset - statement.Offset > FieldLoadSize))
        {
            int body = points[index + 1].StartLine;
            line = Math.Min(body, Math.Max(index < 0 ? 1 : statement.EndLine + 1, body - 2));
        }

        return new(symbols.GetString(symbols.GetDocument(statement.Document).Name), line);
    }
}
