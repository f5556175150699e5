using Microsoft.Diagnostics.Runtime;

namespace NormalizedSync.Tracing.Hangs;

/// <summary>The target's methods: their names, lines and IL. The platform's IL is not read: its collections take and return permits of semaphores that are only signals.</summary>
/// <param name="root">Where the target's file system is, if it has one of its own.</param>
internal sealed class ProgramCode(string root = "") : IDisposable
{
    private readonly Dictionary<ulong, ModuleCode?> _modules = [];
    private readonly Dictionary<ulong, Frame> _frames = [];
    private readonly Dictionary<ulong, Origin> _types = [];
    private readonly Dictionary<(ModuleCode, string), MethodCode[]> _users = [];
    private readonly Dictionary<(MethodCode, int), CodeLocation> _locations = [];

    public string Root => root;

    public Origin OriginOf(ClrType? type) => type is null ? Origin.Platform
        : _types.GetValueOrDefault(type.MethodTable) ?? (_types[type.MethodTable] = Origin.Of(Names.Plain(type), PathOf(type.Module)));

    public Frame FrameOf(ClrMethod method)
    {
        Origin origin = OriginOf(method.Type);
        return new(new(method.Type is null ? "" : Names.Plain(method.Type), method.Name ?? "?"), origin, origin.IsPlatform ? null : Open(method.Type!.Module)?.Method(method.MetadataToken));
    }

    /// <param name="method">The method that the address is in.</param>
    /// <param name="returnAddress">It is past the call, and may belong to the next statement.</param>
    public Frame FrameAt(ClrMethod method, ulong returnAddress)
    {
        if (returnAddress == 0 || !_frames.TryGetValue(returnAddress, out Frame? frame))
        {
            // The map is that of the method's newest code, so it misses a thread that is still in older code. Negative offsets mark what the JIT added.
            frame = FrameOf(method);
            ILToNativeMap[] map = frame.Code is null ? [] : [.. method.ILOffsetMap.OrderBy(entry => entry.StartAddress)];
            int index = Array.FindLastIndex(map, entry => entry.StartAddress < returnAddress && returnAddress - 1 <= entry.EndAddress);
            if (index >= 0 && Array.FindLastIndex(map, index, entry => entry.ILOffset >= 0) is >= 0 and int mapped)
            {
                int from = map[mapped].ILOffset;
                frame = frame with { From = from, To = map.Select(entry => entry.ILOffset).Where(offset => offset > from).DefaultIfEmpty(int.MaxValue).Min() };
            }

            _frames[returnAddress] = frame;
        }

        return frame;
    }

    public CodeLocation LocationOf(Frame frame) => frame.Code is null ? frame.Location
        : _locations.GetValueOrDefault((frame.Code, frame.From)) ?? (_locations[(frame.Code, frame.From)] = frame.Location);

    /// <summary>The methods of a field's own assembly that load it.</summary>
    public MethodCode[] UsersOf(FieldName field) => Open(field.Module) is not { } module ? []
        : _users.GetValueOrDefault((module, field.Text)) ?? (_users[(module, field.Text)] = [.. module.Methods.Where(method => method.Loads(field.Text))]);

    /// <summary>A stack as a reader wants it: of the platform only what the program called, and nothing of the framework or test runner that called the user's code.</summary>
    public List<CodeLocation> Describe(IReadOnlyList<Frame> stack)
    {
        List<Frame> frames = [.. stack];
        int outermost = frames.FindLastIndex(frame => frame.Origin == Origin.User);
        IEnumerable<Frame> kept = frames.TrueForAll(frame => !frame.IsUser)
            ? frames.Where(frame => frame.Member.BlocksOn is not null).TakeLast(1).Concat(frames.Where(frame => !frame.Member.IsThreading && IsApi(frame.Member)))
            : frames.Take(outermost < 0 ? frames.Count : outermost + 1).Where((frame, index) => frame.IsUser || (frames.ElementAtOrDefault(index + 1)?.IsUser == true && IsApi(frame.Member)));

        // An async method that has not yet been suspended is on the stack twice: its body, and the stub that started it.
        List<CodeLocation> all = [.. kept.Select(LocationOf)];
        return [.. all.Where((frame, index) => index == 0 || frame.Line is not null || all[index - 1].Line is null || frame.Method != all[index - 1].Method)];

        static bool IsApi(Member member) => member.Type is not ("" or "ILStubClass") && (member.BlocksOn is not null || !member.TypeStarts("System.Runtime.CompilerServices."));
    }

    public void Dispose()
    {
        foreach (ModuleCode? module in _modules.Values)
        {
            module?.Dispose();
        }
    }

    public string? PathOf(ClrModule? module) => module?.Name is not { } name ? null : Path.IsPathRooted(name) ? root + name : name;

    private ModuleCode? Open(ClrModule module)
    {
        if (!_modules.TryGetValue(module.Address, out ModuleCode? code))
        {
            string path = PathOf(module) ?? "";
            _modules[module.Address] = code = module.IsDynamic ? null : ModuleCode.Open(path, module.Pdb?.Guid ?? Guid.Empty) ?? FromMemory(module, path);
        }

        return code;
    }

    private static ModuleCode? FromMemory(ClrModule module, string path)
    {
        const int LargestImage = 64 << 20;
        byte[] image = new byte[Math.Min(module.Size, LargestImage)];
        return module.AppDomain.Runtime.DataTarget.DataReader.Read(module.ImageBase, image) > 0 ? ModuleCode.Of(path, image, module.Layout != ModuleLayout.Flat) : null;
    }
}
