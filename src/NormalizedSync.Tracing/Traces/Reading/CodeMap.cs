using Microsoft.Diagnostics.Tracing;
using Microsoft.Diagnostics.Tracing.Parsers.Clr;

namespace NormalizedSync.Tracing.Traces;

/// <summary>Turns the addresses on a stack into frames, from the runtime's events about its modules and methods.</summary>
/// <param name="locate">Where to find a file that the target names.</param>
internal sealed class CodeMap(Func<string, string> locate) : IDisposable
{
    /// <summary>The event for a precompiled method has no size. It is taken to reach the next method, or this far.</summary>
    private const int LargestMethod = 1 << 14;

    private readonly Dictionary<long, (string Path, Guid Symbols)> _modules = [];
    private readonly Dictionary<long, ModuleCode?> _opened = [];
    private readonly Dictionary<ulong, NativeMethod> _methods = [];
    private readonly Dictionary<ulong, Frame?> _frames = [];
    private readonly Dictionary<(WaitType, bool, string?), Frame[]> _suspects = [];
    private readonly Dictionary<string, NativeMethod> _stateMachines = [];

    // A method's map of offsets has no address. The same thread writes it just after the method's event, or in a rundown just before.
    private readonly Dictionary<int, (long Id, NativeMethod Method)> _justCompiled = [];
    private (long Id, (int Native, int IL)[] Map) _rundownMap;
    private ulong[]? _starts;
    private ILookup<string, NativeMethod>? _byName;

    /// <summary>The program's assemblies that were on a stack, and could not be read. One that was made at run time has no file.</summary>
    public IEnumerable<string> UnreadModules =>
        _opened.Where(module => module.Value is null).Select(module => _modules[module.Key].Path)
            .Where(path => Path.GetExtension(path) is ".dll" or ".exe" && !Origin.OfModule(path).IsPlatform).Select(Origin.FileName);

    public bool IsEmpty => _methods.Count == 0;

    /// <summary>Whether any of the program's methods awaits without a state machine.</summary>
    public bool HasRuntimeAsync => _methods.Values.Any(method =>
        FrameOf(method, readsPlatform: false).Code?.Calls.Any(call => call.Callee.Type == "System.Runtime.CompilerServices.AsyncHelpers" && call.Callee.NameHas("Await")) == true);

    public void ReadFrom(TraceEventDispatcher source)
    {
        (_starts, _byName) = (null, null);
        _frames.Clear();
        _suspects.Clear();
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

    /// <summary>The type of the method at this address, with its type arguments.</summary>
    public string? TypeAt(ulong returnAddress) => MethodAt(returnAddress - 1)?.Method.Type;

    /// <summary>The body of the async method that has this state machine, at no offset.</summary>
    public Frame? StateMachine(string type) => _stateMachines.GetValueOrDefault(type) is { } method ? FrameOf(method, readsPlatform: false) : null;

    /// <summary>The program's methods that a call may lead to, each as a whole. A call through an interface is matched by its name alone.</summary>
    public IEnumerable<Frame> Targets(Member callee)
    {
        NativeMethod[] named = [.. (_byName ??= _methods.Values.Where(method => method.Token != 0).ToLookup(method => method.Name))[callee.Name].DistinctBy(method => (method.Module, method.Token))];
        return (Array.FindAll(named, method => method.Type.Split('[')[0] == callee.Type) is [_, ..] exact ? exact : named)
            .Select(method => FrameOf(method, readsPlatform: false) with { From = 0, To = int.MaxValue }).Where(frame => frame.Code is not null);
    }

    /// <summary>The program's waits of this type that may have been inlined into the platform's code.</summary>
    /// <param name="type">What is waited for.</param>
    /// <param name="wasHot">Whether the JIT chose the callee by its profile. It has then compiled it twice, and otherwise perhaps never.</param>
    /// <param name="entered">The name of a package's method, if it is the calls of that which wait.</param>
    public Frame[] Suspects(WaitType type, bool wasHot, string? entered = null)
    {
        if (!_suspects.TryGetValue((type, wasHot, entered), out Frame[]? found))
        {
            ILookup<(long Module, int Token), NativeMethod> compiled = _methods.Values.Where(method => method.IsJitted).ToLookup(method => (method.Module, method.Token));
            IEnumerable<Frame> methods = wasHot
                ? compiled.Where(versions => versions.Count() > 1).Select(versions => FrameOf(versions.First(), readsPlatform: false))
                : from module in _modules
                  where Origin.OfModule(module.Value.Path) == Origin.User
                  let all = Open(module.Key)?.MethodsOf(null) ?? []
                  let called = all.Where(code => compiled.Contains((module.Key, code.Token))).SelectMany(code => code.Calls).Select(call => call.Token).ToHashSet()
                  from code in all
                  where code.Member.Name != "MoveNext" && !compiled.Contains((module.Key, code.Token)) && !called.Contains(code.Token)
                  select new Frame(code.Member, Origin.User, code);
            _suspects[(type, wasHot, entered)] = found = [.. methods.SelectMany(method => method.Code?.Calls.Where(call => entered is null ? call.Callee.Waits == type : call.Callee.Name == entered).Select(method.At) ?? [])];
        }

        return found;
    }

    public void Dispose()
    {
        foreach (ModuleCode? module in _opened.Values)
        {
            module?.Dispose();
        }
    }

    private static (int Native, int IL)[] Offsets(MethodILToNativeMapTraceData map) =>
        [.. Enumerable.Range(0, Math.Min(map.CountOfMapEntries, map.EventDataLength / 8)).Select(i => (map.NativeOffset(i), map.ILOffset(i))).OrderBy(entry => entry.Item1)];

    private void AddModule(ModuleLoadUnloadTraceData module) => _modules[module.ModuleID] = (locate(module.ModuleILPath), module.ManagedPdbSignature);

    private NativeMethod AddMethod(MethodLoadUnloadVerboseTraceData method)
    {
        var added = new NativeMethod(method.MethodNamespace, method.MethodName, method.ModuleID, method.MethodToken, method.MethodSize, method.IsJitted);
        if (_methods.GetValueOrDefault(method.MethodStartAddress) is { } known && known.Token == added.Token && known.Module == added.Module)
        {
            return known;
        }

        if (added.Name == "MoveNext")
        {
            // On the heap, a generic type's name does not have the number of its arguments.
            string type = added.Type.Split('[')[0];
            _stateMachines[type] = added;
            _ = _stateMachines.TryAdd(Hangs.Names.Plain(type), added);
        }

        return _methods[method.MethodStartAddress] = added;
    }

    private Origin OriginOf(NativeMethod method) => Origin.Of(method.Type, _modules.GetValueOrDefault(method.Module).Path);

    private (NativeMethod Method, int Offset)? MethodAt(ulong address)
    {
        _starts ??= [.. _methods.Keys.Order()];
        int index = Array.BinarySearch(_starts, address) is var found && found >= 0 ? found : ~found - 1;
        return index >= 0 && _methods[_starts[index]] is var method && address - _starts[index] < (ulong)method.Size ? (method, (int)(address - _starts[index])) : null;
    }

    private Frame FrameOf(NativeMethod method, bool readsPlatform)
    {
        Origin origin = OriginOf(method);
        return new(new(method.Type, method.Name), origin, origin.IsPlatform && !(readsPlatform && method.IsJitted) ? null : Open(method.Module)?.Method(method.Token));
    }

    private Frame? Resolve(ulong address, bool readsPlatform)
    {
        if (MethodAt(address) is not var (method, offset))
        {
            return null;
        }

        if (method.Type == "dynamicClass")
        {
            return method.Name.StartsWith("lambda_method", StringComparison.Ordinal) ? new(InlinedWait.CompiledExpression, Origin.Platform) : null;
        }

        // Negative offsets mark prologues, epilogues and code that the JIT added.
        Frame frame = FrameOf(method, readsPlatform);
        (int Native, int IL)[] map = frame.Code is null ? [] : method.Map ?? [];
        int from = map.LastOrDefault(entry => entry.Native <= offset && entry.IL >= 0, (Native: 0, IL: -1)).IL;
        return frame with { From = from, To = from < 0 ? -1 : map.Where(entry => entry.IL > from).Select(entry => entry.IL).DefaultIfEmpty(int.MaxValue).Min() };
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
