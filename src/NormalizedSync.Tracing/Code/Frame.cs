namespace NormalizedSync.Tracing;

/// <summary>A method on a stack.</summary>
/// <param name="Member">Its name.</param>
/// <param name="Origin">Whose it is.</param>
/// <param name="Code">Its IL, for a method of the program's whose assembly could be read.</param>
/// <param name="From">Where in the IL it is, or -1 if that is not known.</param>
/// <param name="To">Optimized code maps to a range of IL, which ends before this offset.</param>
internal sealed record Frame(Member Member, Origin Origin, MethodCode? Code = null, int From = -1, int To = -1)
{
    /// <summary>The JIT inlines deeper than this, but seldom code that waits.</summary>
    public const int InliningDepth = 3;

    /// <summary>Whether it is the program's, which includes its packages.</summary>
    public bool IsUser => !Origin.IsPlatform;

    public CodeLocation Location => From >= 0 && Code?.Module.Line(Code, From) is { } line
        ? new(Member.Readable, line.File, line.Line) { Package = Origin.Package }
        : new(Member.Readable) { Package = Origin.Package };

    /// <summary>The calls that the frame may be in.</summary>
    public IEnumerable<Call> CallsHere => Code?.Calls.Where(call => From <= call.Offset && call.Offset < To) ?? [];

    public Frame At(Call call) => this with { From = call.Offset, To = call.Offset + 1 };

    /// <summary>The callee as a frame of its own, supposing that it was inlined here.</summary>
    public Frame? Inlined(Call call) =>
        call.Token != 0 && !call.Callee.TypeStarts("System.") && Code?.Module.Method(call.Token) is { } code ? new(code.Member, Origin, code, 0, int.MaxValue) : null;

    /// <summary>Pins the frame to a wanted call. If that is in inlined methods, their frames are put back: the innermost comes first.</summary>
    public List<Frame>? Locate(Func<Call, bool> wanted, int depth = InliningDepth)
    {
        if (CallsHere.FirstOrDefault(wanted) is { } direct)
        {
            return [At(direct)];
        }

        foreach (Call call in depth > 0 ? CallsHere : [])
        {
            if (Inlined(call)?.Locate(wanted, depth - 1) is { } frames)
            {
                return [.. frames, At(call)];
            }
        }

        return null;
    }

    /// <summary>For a call that is certain to be under way, where the JIT's map is off or missing: the nearest one in the method.</summary>
    public List<Frame>? LocateAnywhere(Func<Call, bool> wanted)
    {
        Call[] calls = [.. Code?.Calls.Where(wanted) ?? []];
        return calls.Length == 1 || (calls.Length > 1 && From >= 0) ? [At(Array.Find(calls, call => call.Offset >= From) ?? calls[^1])] : null;
    }
}
