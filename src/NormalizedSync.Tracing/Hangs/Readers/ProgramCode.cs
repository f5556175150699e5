using Microsoft.Diagnostics.Runtime;

namespace NormalizedSync.Tracing.Hangs;

/// <summary>The target's methods: their names, and from the assemblies on this machine their lines and IL.</summary>
internal sealed class ProgramCode : IDisposable
{
    private readonly Dictionary<ClrModule, ModuleCode?> _modules = [];

    public CodeLocation Describe(ClrMethod method, int ilOffset) => FrameOf(method, ilOffset).Location;

    public CodeLocation Describe(SuspendedMethod method) => method.MoveNext is { } body && Of(body)?.OffsetOfAwait(method.State) is { } offset
        ? Describe(body, offset)
        : new(MethodName.Readable(method.Machine.TypeName, "MoveNext"));

    public MethodCode? Of(ClrMethod? method) => method is null ? null : FrameOf(method, -1).Code;

    public void Dispose()
    {
        foreach (ModuleCode? module in _modules.Values)
        {
            module?.Dispose();
        }
    }

    // The platform's code is not read: its collections take and return permits of semaphores that are only signals.
    private Frame FrameOf(ClrMethod method, int ilOffset)
    {
        var member = new Member(method.Type is null ? "" : Names.Plain(method.Type), method.Name ?? "?");
        Origin origin = Origin.Of(member.Type, method.Type?.Module.Name);
        if (origin.IsPlatform || method.Type?.Module is not { } module)
        {
            return new(member, origin);
        }

        if (!_modules.TryGetValue(module, out ModuleCode? code))
        {
            _modules[module] = code = ModuleCode.Open(module.Name ?? "", module.Pdb?.Guid ?? Guid.Empty);
        }

        return new(member, origin, code?.Method(method.MetadataToken), ilOffset, ilOffset + 1);
    }
}
