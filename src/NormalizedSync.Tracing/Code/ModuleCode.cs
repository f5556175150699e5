using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;

namespace NormalizedSync.Tracing;

/// <summary>An assembly of the target's, read from where the target loaded it.</summary>
internal sealed class ModuleCode : IDisposable
{
    private readonly PEReader _image;
    private readonly SourceLines _lines;
    private readonly Dictionary<int, MethodCode?> _methods = [];
    private ILookup<string, TypeDefinitionHandle>? _types;

    private ModuleCode(string path, PEReader image) => (_image, _lines) = (image, new(path, image));

    /// <summary>Null if the file is missing, or is another build than the one whose symbols have this id.</summary>
    public static ModuleCode? Open(string path, Guid symbols) => ModuleFile.Try(() =>
    {
        using Stream? file = ModuleFile.OpenRead(path);
        PEReader? image = file is null ? null : new(file, PEStreamOptions.PrefetchEntireImage);
        if (image is not null && (symbols == Guid.Empty || image.ReadDebugDirectory().Any(entry =>
            entry.Type == DebugDirectoryEntryType.CodeView && image.ReadCodeViewDebugDirectoryData(entry).Guid == symbols)))
        {
            return new ModuleCode(path, image);
        }

        image?.Dispose();
        return null;
    });

    public IEnumerable<MethodCode> Methods =>
        (ModuleFile.Try(() => _image.GetMetadataReader().MethodDefinitions.ToArray()) ?? []).Select(handle => Method(MetadataTokens.GetToken(handle))).OfType<MethodCode>();

    /// <summary>From the target's memory, for an assembly that has no file of its own. Its symbols may still be beside that path.</summary>
    public static ModuleCode Of(string path, byte[] image, bool isMapped) => new(path, new(new MemoryStream(image), isMapped ? PEStreamOptions.IsLoadedImage : PEStreamOptions.Default));

    public MethodCode? Method(int token)
    {
        if (!_methods.TryGetValue(token, out MethodCode? method))
        {
            _methods[token] = method = ModuleFile.Try(() => Read(token));
        }

        return method;
    }

    public SourceLine? Line(MethodCode method, int offset) =>
        _lines.Find(method.Token, offset, method.Calls.Any(call => call.Offset == offset && call.Callee is { Type: "System.Threading.Lock", Name: "EnterScope" }));

    /// <summary>Of this type and the types nested in it, or of all types.</summary>
    public MethodCode[] MethodsOf(string? type) => ModuleFile.Try(() =>
    {
        MetadataReader metadata = _image.GetMetadataReader();
        _types ??= metadata.TypeDefinitions.ToLookup(handle => new MetadataNames(metadata).Type(handle).Split('+')[0]);
        return (type is null ? metadata.TypeDefinitions : _types[type.Split('+')[0]].Where(handle => $"{new MetadataNames(metadata).Type(handle)}+".StartsWith(type + "+", StringComparison.Ordinal)))
            .SelectMany(handle => metadata.GetTypeDefinition(handle).GetMethods()).Select(handle => Method(MetadataTokens.GetToken(handle))).OfType<MethodCode>().ToArray();
    }) ?? [];

    public void Dispose()
    {
        _image.Dispose();
        _lines.Dispose();
    }

    private MethodCode? Read(int token)
    {
        MetadataReader metadata = _image.GetMetadataReader();
        MethodDefinitionHandle handle = MetadataTokens.MethodDefinitionHandle(token);
        if (handle.IsNil || metadata.GetMethodDefinition(handle).RelativeVirtualAddress is not (> 0 and int address))
        {
            return null;
        }

        MethodBodyBlock body = _image.GetMethodBody(address);
        var names = new MetadataNames(metadata);
        var reader = new CallReader(names, body.GetILReader());
        return new(this, token, names.Member(handle), reader, [.. body.ExceptionRegions]);
    }
}
