using Microsoft.Diagnostics.Tracing;
using Microsoft.Diagnostics.Tracing.Parsers.Clr;

namespace NormalizedSync.Tracing.Traces;

/// <summary>Turns the addresses on a stack into frames, from the runtime's events about its modules and methods.</summary>
internal sealed class CodeMap : IDisposable
{
    /// <summary>The event for a precompiled method has no size. It is taken to reach the next method, or this far.</summary>
    private const int LargestMethod = 1 << 14;

    private readonly Dictionary<long, (string Path, Guid Symbols)> _modules = [];
    private readonly Dictionary<long, ModuleCode?> _opened = [];
    private readonly Dictionary<ulong, NativeMethod> _methods = [];
    private readonly Dictionary<ulong, Frame?> _frames = [];
    private readonly Dictionary<WaitType, CodeLocation[]> _hotWaits = [];

    // A method's map of offsets has no address. The same thread writes it just after the method's event, or in a rundown just before.
    private readonly Dictionary<int, (long Id, NativeMethod Method)> _justCompiled = [];
    private (long Id, (int Native, int IL)[] Map) _rundownMap;
    private ulong[]? _starts;

    /// <summary>The program's assemblies that were on a stack, and could not be read. One that was made at run time has no file.</summary>
    public IEnumerable<string> UnreadModules =>
        _opened.Where(module => module.Value is null).Select(module => _modules[module.Key].Path)
            .Where(path => Path.GetExtension(path) is ".dll" or ".exe" && !Origin.OfModule(path).IsPlatform).Select(Origin.FileName);

    public void ReadFrom(TraceEventDispatcher source)
    {
        var rundown = new ClrRundownTraceEventParser(source);
        source.Clr.LoaderModuleLoad += AddModule;
        rundown.LoaderModuleDCStop += AddModule;
        source.Clr.MethodLoadVerbose += method => _justCompiled[method.ThreadID] = (method.MethodID, AddMethod(method));
        source.Clr.MethodILToNativeMap += map =>
        {
            if (_justCompiled.Remove(map.ThreadID, out (long Id, NativeMethod Method) last) && last.Id == map.MethodID)
            {
                last.Method.Map = Offsets(map);
            }
        };
        rundown.MethodILToNativeMapDCStop += map => _rundownMap = (map.MethodID, Offsets(map));
        rundown.MethodDCStopVerbose += method =>
        {
            NativeMethod added = AddMethod(method);
            added.Map ??= _rundownMap.Id == method.MethodID ? _rundownMap.Map : null;
            _rundownMap = default;
        };
        source.Clr.MethodR2RGetEntryPoint += method =>
        {
            if (method.EntryPoint != 0)
            {
                _ = _methods.TryAdd((ulong)method.EntryPoint, new(method.MethodNamespace, method.MethodName, Module: 0, Token: 0, LargestMethod));
            }
        };
    }

    /// <summary>Null for a stub, and for code that no event names.</summary>
    public Frame? Find(ulong returnAddress)
    {
        if (!_frames.TryGetValue(returnAddress, out Frame? frame))
        {
            // A return address is past the call, and may be in the next statement.
            _frames[returnAddress] = frame = Resolve(returnAddress - 1, readsPlatform: false);
        }

        return frame;
    }

    /// <summary>The same, but a method of the platform's has its IL too if the JIT compiled it.</summary>
    public Frame? FindCompiled(ulong returnAddress) => Resolve(returnAddress - 1, readsPlatform: true);

    /// <summary>The program's waits of this type, in the methods that were called often enough to be compiled again.</summary>
    public CodeLocation[] HotWaits(WaitType type) => _hotWaits.TryGetValue(type, out CodeLocation[]? known) ? known : _hotWaits[type] =
    [
        .. from method in _methods.Values
           where method.IsJitted
           group method by (method.Module, method.Token) into versions
           where versions.Count() > 1 && !OriginOf(versions.First()).IsPlatform
           let code = Open(versions.Key.Module)?.Method(versions.Key.Token)
           from call in code?.Calls ?? []
           where call.Callee.Waits == type
           select new Frame(code!.Member, OriginOf(versions.First()), code).At(call).Location,
    ];

    public void Dispose()
    {
        foreach (ModuleCode? module in _opened.Values)
        {
            module?.Dispose();
        }
    }

    private static (int Native, int IL)[] Offsets(MethodILToNativeMapTraceData map) =>
        [.. Enumerable.Range(0, Math.Min(map.CountOfMapEntries, map.EventDataLength / 8)).Select(i => (map.NativeOffset(i), map.ILOffset(i))).OrderBy(entry => entry.Item1)];

    private void AddModule(ModuleLoadUnloadTraceData module) => _modules[module.ModuleID] = (module.ModuleILPath, module.ManagedPdbSignature);

    private NativeMethod AddMethod(MethodLoadUnloadVerboseTraceData method)
    {
        var added = new NativeMethod(method.MethodNamespace, method.MethodName, method.ModuleID, method.MethodToken, method.MethodSize, method.IsJitted);
        if (_methods.GetValueOrDefault(method.MethodStartAddress) is { } known && known.Token == added.Token && known.Module == added.Module)
        {
            return known;
        }

        return _methods[method.MethodStartAddress] = added;
    }

    private Origin OriginOf(NativeMethod method) => Origin.Of(method.Type, _modules.GetValueOrDefault(method.Module).Path);

    private Frame? Resolve(ulong address, bool readsPlatform)
    {
        _starts ??= [.. _methods.Keys.Order()];
        int index = Array.BinarySearch(_starts, address) is var found && found >= 0 ? found : ~found - 1;
        if (index < 0 || _methods[_starts[index]] is not { Type: not "dynamicClass" } method || address - _starts[index] >= (ulong)method.Size)
        {
            return null;
        }

        var member = new Member(method.Type, method.Name);
        Origin origin = OriginOf(method);
        if ((origin.IsPlatform && !(readsPlatform && method.IsJitted)) || Open(method.Module)?.Method(method.Token) is not { } code)
        {
            return new(member, origin);
        }

        // Negative offsets mark prologues, epilogues and code that the JIT added.
        (int Native, int IL)[] map = method.Map ?? [];
        int from = map.LastOrDefault(entry => entry.Native <= (int)(address - _starts[index]) && entry.IL >= 0, (Native: 0, IL: -1)).IL;
        return new(member, origin, code, from, from < 0 ? -1 : map.Where(entry => entry.IL > from).Select(entry => entry.IL).DefaultIfEmpty(int.MaxValue).Min());
    }

    private ModuleCode? Open(long id)
    {
        if (!_opened.TryGetValue(id, out ModuleCode? code) && _modules.TryGetValue(id, out (string Path, Guid Symbols) module))
        {
            _opened[id] = code = ModuleCode.Open(module.Path, module.Symbols);
        }

        return code;
    }

    private sealed record NativeMethod(string Type, string Name, long Module, int Token, int Size, bool IsJitted = false)
    {
        public (int Native, int IL)[]? Map { get; set; }
    }
}
