namespace NormalizedSync.Tracing.Hangs;

/// <summary>Infers who has a semaphore's permits, which nothing records: a method that has stopped between its own wait and its own release.</summary>
internal sealed class PermitHolders(ProgramCode code, FieldNames names)
{
    /// <summary>The semaphores, among other objects, that a suspended method probably holds.</summary>
    public IEnumerable<DumpValue> HeldBy(SuspendedMethod method)
    {
        MethodCode? body = code.Of(method.MoveNext);
        DumpValue[] scope = [method.Machine, .. method.Machine.Members.Where(member => member.Name == "<>4__this").Select(member => member.Value)];
        IEnumerable<DumpValue> direct = body?.OffsetOfAwait(method.State) is { } offset ? PermitsAt(body, offset).Select(path => Find(path, scope)) : [];
        return direct.Concat(Locals(method).SelectMany(Released)).Distinct();
    }

    public IEnumerable<DumpValue> HeldBy(DumpFrame frame) => code.Of(frame.Method) is { Regions.Count: > 0 } body
        ? PermitsAt(body, frame.ILOffset).Select(path => Find(path, frame.Roots))
        : [];

    /// <summary>The variables that live across an await, with the hidden one of a <c>using</c> statement.</summary>
    public static IEnumerable<DumpValue> Locals(SuspendedMethod method) => method.Machine.Members
        .Where(member => member.Name.Contains(">5__", StringComparison.Ordinal) || member.Name.StartsWith("<>7__wrap", StringComparison.Ordinal) || member.Name.StartsWith("<>s__", StringComparison.Ordinal))
        .Select(member => member.Value);

    private static IEnumerable<Field> PermitsAt(MethodCode body, int offset) =>
        body.HeldAt(offset).Where(region => region.Acquire.Callee.Acquires == WaitType.Semaphore).Select(region => region.Acquire.Receiver).OfType<Field>();

    // The usual home-made async lock returns a disposable that has nothing in it but the semaphore, or the lock that has that.
    private static IEnumerable<DumpValue> Released(DumpValue local) =>
        local.Members.Where(member => !member.Value.IsStruct).Take(2).ToList() is [var (_, only)] && local.Type!.EnumerateInterfaces().Any(type => type.Name == "System.IDisposable")
            && (local.IsStruct || local.TypeName.Contains('+', StringComparison.Ordinal))
            ? only.Members.Select(member => member.Value).Where(value => !value.IsStruct).Prepend(only)
            : [];

    private static IEnumerable<DumpValue> Named(IEnumerable<DumpValue> owners, string field) =>
        owners.SelectMany(owner => owner.Members).Where(member => MethodName.Variable(member.Name) == field).Select(member => member.Value);

    /// <summary>Null unless the path can lead to one object only.</summary>
    private DumpValue Find(Field path, IReadOnlyList<DumpValue> scope)
    {
        IEnumerable<DumpValue> found = path.IsStatic
            ? names.Statics.Where(field => MethodName.Readable(field.Type, field.Field) == path.Name).Select(field => field.Value)
            : Named(path.Owner is null ? scope : Named(scope, path.Owner.Variable), path.Variable);
        return found.Distinct().ToList() is [var only] ? only : default;
    }
}
