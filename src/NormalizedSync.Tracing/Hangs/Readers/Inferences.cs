using Microsoft.Diagnostics.Runtime;

namespace NormalizedSync.Tracing.Hangs;

/// <summary>Reads from the program's code what nothing records: who has a permit or a mutex, and who would give a signal.</summary>
internal sealed class Inferences
{
    private const int MostNamed = 3;

    private readonly ProgramCode _code;
    private readonly FieldNames _names;
    private readonly ILookup<Party, DumpFrame> _frames;
    private readonly ILookup<MethodCode?, (Party Party, DumpFrame Frame)> _inMethod;

    public Inferences(ProgramCode code, FieldNames names, ILookup<Party, DumpFrame> frames)
    {
        (_code, _names, _frames) = (code, names, frames);
        _inMethod = (from party in frames from frame in party select (Party: party.Key, Frame: frame)).ToLookup(entry => entry.Frame.Code.Code);
    }

    /// <param name="subjects">Everything that is waited for.</param>
    /// <param name="failures">Tasks that have failed unseen.</param>
    public void Draw(IReadOnlyCollection<Subject> subjects, IReadOnlyList<DumpValue> failures)
    {
        FindHolders(subjects);
        foreach ((Resource resource, FieldName? field) in subjects.Select(subject => (subject.Resource, subject.Field)))
        {
            MethodCode[] users = field is null || resource.IsWork ? [] : _code.UsersOf(field);
            if (resource.Kind == WaitKind.Semaphore)
            {
                // A semaphore that no method both takes and releases is a signal.
                resource.HoldersShow = users.Any(method => method.Regions.Any(region => IsOn(region.Acquire, field!)))
                    || resource.Waiters.Exists(party => _frames[party].FirstOrDefault()?.Code is { Code: { } method } frame && method.Regions.Any(region => IsWaitAt(region, frame)));
                resource.IsSignal = resource.Holders.Count == 0 && !resource.HoldersShow && !IsReturnedByCaller(resource, users, field);
            }

            if (resource is { IsSignal: true, IsWork: false, Kind.Polls: false } && resource.Kind != WaitKind.Context)
            {
                FindSignallers(resource, field, [.. users.Where(method => Releases(method, resource.Kind, field!).Any())], failures);
            }
            else if (resource.Kind.Type is WaitType.Lock or WaitType.ReaderWriterLock && resource.Kind != WaitKind.Initializer)
            {
                FindAbandoned(resource, field, users);
            }
        }
    }

    private static bool IsOn(Call call, FieldName field) => call.Field == field.Text || call.Receiver?.Owner?.Name == field.Text;

    private static bool IsWaitAt(HeldRegion region, Frame frame) => region.Acquire.Callee.Acquires == WaitType.Semaphore
        && (frame.CallsHere.Contains(region.Acquire) || frame.Code!.AwaitAfter(region.Acquire.Offset) == frame.From);

    // What is taken out of a collection is in no field when it is completed.
    private static IEnumerable<Call> Releases(MethodCode method, WaitKind kind, FieldName field) =>
        method.Calls.Where(call => kind.IsRelease(call.Callee) && (field.Hops > 0 || field.Index is not null || IsOn(call, field)));

    // The usual home-made async lock returns a disposable that has nothing in it but the semaphore, or the lock that has that.
    private static IEnumerable<DumpValue> Released(DumpValue local) =>
        !Names.IsFramework(local.TypeName) && !local.TypeName.Contains("+<", StringComparison.Ordinal)
            && local.Members.Where(member => !member.Value.IsStruct).Take(2).ToList() is [var (_, only)]
            && local.Type!.EnumerateInterfaces().Any(type => type.Name is "System.IDisposable" or "System.IAsyncDisposable") && (local.IsStruct || local.TypeName.Contains('+', StringComparison.Ordinal))
            ? only.Members.Select(member => member.Value).Where(value => !value.IsStruct).Prepend(only)
            : [];

    private static IEnumerable<DumpValue> Named(IEnumerable<DumpValue> owners, string field) =>
        owners.SelectMany(owner => owner.Members).Where(member => MethodName.Variable(member.Name) == field).Select(member => member.Value);

    private static string List(IEnumerable<MethodCode> methods) => methods.Select(method => method.Member.Readable).Distinct().ToList() is var names && names.Count > MostNamed
        ? $"{string.Join(", ", names.Take(MostNamed))} and {names.Count - MostNamed} more"
        : string.Join(", ", names);

    private void FindHolders(IReadOnlyCollection<Subject> subjects)
    {
        Dictionary<ulong, Subject> unowned = subjects.Where(subject => subject.Resource.Kind.Type is WaitType.Semaphore or WaitType.AsyncLock || subject.Resource is { Holders: [] } && subject.Resource.Kind == WaitKind.Mutex)
            .ToDictionary(subject => subject.Target.Address);
        foreach ((Party party, DumpFrame frame) in unowned.Count == 0 ? [] : _inMethod.SelectMany(group => group))
        {
            string method = frame.Code.Member.Readable;
            IEnumerable<DumpValue> inferred = HeldAt(party, frame).Select(path => Find(path, frame.Roots, unowned)).Concat(frame.Locals.SelectMany(Released)).Distinct();
            foreach (Resource resource in inferred.Select(value => unowned.GetValueOrDefault(value.Address)?.Resource).OfType<Resource>().Where(resource => resource.Kind != WaitKind.AsyncLock))
            {
                resource.HeldBy(new(party, InferredFrom: method));
            }

            foreach (DumpValue held in frame.Locals.Select(LibraryLayout.LockHeldBy).Distinct())
            {
                unowned.GetValueOrDefault(held.Address)?.Resource.HeldBy(new(party));
            }
        }
    }

    /// <summary>The fields of what a method has taken and not yet released. One that has been given its permit has it before it resumes.</summary>
    private static IEnumerable<Field> HeldAt(Party party, DumpFrame frame)
    {
        bool isReady = party.IsTask && (party.Wait?.Resource.Kind == WaitKind.Context || party.Wait?.Resource.Kind == WaitKind.Pool);
        IEnumerable<HeldRegion> regions = frame.Code is { Code: { } method, From: >= 0 } at ? method.HeldAt(at.From).Concat(method.Regions.Where(region => isReady && IsWaitAt(region, at))) : [];
        return regions.Select(region => region.Acquire.Receiver).OfType<Field>();
    }

    /// <summary>Null unless the path can lead to one object only.</summary>
    private DumpValue Find(Field path, IReadOnlyList<DumpValue> scope, Dictionary<ulong, Subject> unowned)
    {
        IEnumerable<DumpValue> found = path.IsStatic ? [_names.Statics.GetValueOrDefault(path.Name)]
            : Named(path.Owner is null ? scope : path.Owner.IsStatic ? [_names.Statics.GetValueOrDefault(path.Owner.Name)] : Named(scope, path.Owner.Variable), path.Variable);

        // Optimized code may keep the semaphore, and not the object that has it.
        return found.Distinct().ToList() switch
        {
            [var only] => only,
            [] => scope.FirstOrDefault(value => !value.IsStruct && unowned.GetValueOrDefault(value.Address)?.Field?.Text == path.Name),
            _ => default,
        };
    }

    // A wrapper takes the permit, and its caller gives it back through another method of the wrapper's, or by disposing what it got.
    private bool IsReturnedByCaller(Resource resource, MethodCode[] users, FieldName? field)
    {
        HashSet<Member> releasers = [.. users.Where(method => Releases(method, WaitKind.Semaphore, field!).Any()).Select(method => method.Member)];
        return resource.Waiters.DistinctBy(party => party.Stack.Aggregate(0, HashCode.Combine)).Any(party => _frames[party].Take(2).ToList() switch
        {
            [{ Code.Code: null }, ..] => resource.MostPermits is not null,
            [var wrapper, { Code.Code: { } caller }] => caller.Calls.Any(call => releasers.Contains(call.Callee))
                || wrapper.Code.Code!.Module.Methods.Any(method => method.Member.NameStarts("Dispose") && method.Member.TypeStarts(wrapper.Type.Split('+')[0] + "+")
                    && method.Calls.Any(call => call.Callee.Releases == WaitType.Semaphore || releasers.Contains(call.Callee))),
            _ => false,
        });
    }

    private void FindSignallers(Resource resource, FieldName? field, MethodCode[] signallers, IReadOnlyList<DumpValue> failures)
    {
        // A producer that waits is no reason to expect an item from it.
        List<(Party Party, DumpFrame Frame)> present = resource.Kind == WaitKind.EmptyQueue ? [] : [..
            from method in signallers
            from entry in _inMethod[method]
            where entry.Party.Wait?.Resource != resource || entry.Party.IsInContinuation
            where Releases(method, resource.Kind, field!).Any(call => call.Offset >= entry.Frame.Code.From || method.IsInLoop(call.Offset) || resource.Kind == WaitKind.FullQueue)
            select entry];

        // The same method may be at work on another object.
        List<(Party Party, DumpFrame Frame)> near = present.FindAll(entry => entry.Frame.Roots.Contains(field!.Owner));
        present = near.Count > 0 ? near : present.FindAll(entry => field!.Owner.IsNull || !entry.Frame.Roots.Any(root => root.Type == field.Owner.Type));
        present.ForEach(entry => resource.HeldBy(new(entry.Party, InferredFrom: entry.Frame.Code.Member.Readable)));
        resource.IsOpen = resource.Waiters.Exists(party => party.Wait!.MayTimeOut) || !signallers.All(method => present.Exists(entry => entry.Frame.Code.Code == method));

        if (resource.Kind == WaitKind.Task && resource.Waiters.Find(party => party is { IsInContinuation: true, Wait.MayTimeOut: false }) is { } blocked
            && _frames[blocked].LastOrDefault(frame => frame.Code.Code?.Calls.Any(call => WaitKind.Task.IsRelease(call.Callee)) == true) is { } completing && (signallers.Length == 0 || signallers.Contains(completing.Code.Code)))
        {
            resource.HeldBy(new(blocked, InferredFrom: completing.Code.Member.Readable));
            resource.IsOpen = false;
        }

        if (signallers.Length > 0 && resource.Holders.Count == 0 && resource.Kind != WaitKind.EmptyQueue)
        {
            string verb = resource.Kind == WaitKind.FullQueue ? "takes from" : resource.Kind == WaitKind.Task ? "completes" : "signals";
            resource.Clues.Add($"the code that {verb} {field!.Text} is in {List(signallers)}");
        }

        foreach (DumpValue task in signallers.Length == 0 ? [] : failures)
        {
            DumpValue failure = RuntimeLayout.UnobservedFailure(task);
            ClrException exception = failure.Type!.Heap.GetObject(failure.Address).AsException()!;
            if (exception.StackTrace.Select(frame => frame.Method is null ? null : _code.FrameOf(frame.Method).Code).FirstOrDefault(signallers.Contains) is { } method)
            {
                resource.Clues.Add($"a task has failed in {method.Member.Readable}, and nobody has looked: {Names.Short(failure)}: {failure["_message"].Text?.ReplaceLineEndings(" ")}");
                break;
            }
        }
    }

    // A thread that awaits while it has a lock goes on to other work, and the method resumes on a thread that cannot exit the lock.
    private void FindAbandoned(Resource resource, FieldName? field, MethodCode[] users)
    {
        bool isHeldInCode = resource.Holders.Exists(hold => _frames[hold.Party].Any(frame => frame.Code.Code?.Calls.Any(call => call.Callee.Acquires == resource.Kind.Type && (call.Field is null || field is null || IsOn(call, field))) ?? true));
        List<CodeLocation> culprits = isHeldInCode ? [] : [..
            from method in users
            from region in method.Regions
            where IsOn(region.Acquire, field!) && method.AwaitAfter(region.Acquire.Offset) is >= 0 and var next && next < region.End
            select new Frame(method.Member, Origin.User, method).At(region.Acquire).Location];
        resource.Clues.AddRange(culprits.Take(MostNamed).Select(culprit => $"{culprit} takes it before an await, and so may have tried to release it on another thread"));
        resource.IsAbandoned = culprits.Count > 0 || resource.Holders.Exists(hold => hold.Party.Kind == PartyKind.EndedThread || (hold.Party is { Stack.Count: < 2, Kind: PartyKind.Thread, Wait.Resource.IsSignal: true } && !_frames.Contains(hold.Party)));
    }
}
