using Microsoft.Diagnostics.Runtime;

namespace NormalizedSync.Tracing.Hangs;

/// <summary>All that is known here of NormalizedSync's private fields. One that is missing throws <see cref="UnknownLayoutException"/>.</summary>
internal sealed class LibraryLayout(RuntimeLayout runtime, IReadOnlyList<DumpValue> threadRecords)
{
    public const string ThreadRecord = "NormalizedSync.Waiting.ThreadRecord";

    /// <summary>Ordinals of the library's WaiterStatus and WaitMode.</summary>
    public const int FirstWaitingStatus = 2, LastWaitingStatus = 4, SharedMode = 2, UpgradeableMode = 3;

    private const string ThreadWaiter = "NormalizedSync.Waiting.ThreadWaiter";
    private const long Guarded = 1;

    public static readonly IReadOnlyDictionary<string, WaitKind> Primitives = new Dictionary<string, WaitKind>
    {
        ["NormalizedSync.NormalizedLock"] = WaitKind.Lock,
        ["NormalizedSync.NormalizedReaderWriterLockSlim"] = WaitKind.ReaderWriterLock,
        ["NormalizedSync.NormalizedSemaphoreSlim"] = WaitKind.Semaphore,
        ["NormalizedSync.NormalizedAsyncLock"] = WaitKind.AsyncLock,
        ["NormalizedSync.NormalizedManualResetEventSlim"] = WaitKind.Event,
    };

    // A process may have loaded the library twice, and each copy numbers threads and locks for itself.
    private readonly Dictionary<ClrModule, (ILookup<long, Party> ById, ILookup<long, Party> ByRead)> _copies = [];

    public static bool Declares(string type) => type.Split('.') is ["NormalizedSync", _] or ["NormalizedSync", "Waiting" or "Platform" or "Diagnostics", ..];

    /// <summary>Null if it is none of the library's primitives. Public names only, so this works for any version.</summary>
    public static WaitKind? KindOf(DumpValue value) => PrimitiveType(value) is { } type ? Primitives[Names.Plain(type)] : null;

    /// <summary>The object with which the thread stands in a queue, if it has one on its stack.</summary>
    public static IEnumerable<ulong> WaiterOf(DumpThread thread) => Roots(thread).Where(root => root.Is(ThreadWaiter)).Select(waiter => waiter.Address).Take(1);

    public static FoundWait? WaitOf(DumpThread thread)
    {
        DumpValue waiter = Roots(thread).FirstOrDefault(root => root.Is(ThreadWaiter));
        if (waiter.IsNull)
        {
            // The thread is spinning or leaving, unless this version keeps its waiters in another way.
            _ = Roots(thread).FirstOrDefault(root => KindOf(root) is not null)["_queue"]["_line"];
            return null;
        }

        DumpValue target = waiter["Queue"]["Target"];
        if (KindOf(target) is not { } kind || waiter.Number("_status") is < FirstWaitingStatus or > LastWaitingStatus)
        {
            return WaitByPublicNames(thread) is { } wait && wait.Kind == WaitKind.Pulse ? wait : new(WaitKind.Unknown);
        }

        LockMode mode = kind != WaitKind.ReaderWriterLock ? LockMode.Exclusive
            : waiter.Number("Mode") switch { SharedMode => LockMode.Read, UpgradeableMode => LockMode.Upgradeable, _ => LockMode.Write };
        return new(kind, target, mode, Since(waiter));
    }

    public static FoundWait? WaitByPublicNames(DumpThread thread)
    {
        DumpValue primitive = Roots(thread).Concat(thread.Caller?.Roots ?? []).FirstOrDefault(root => KindOf(root) is not null);
        return thread.Waiting.Any(frame => frame.Code.Member.BlocksOn == WaitKind.Pulse && Declares(frame.Type)) || thread.Call?.Callee.BlocksOn == WaitKind.Pulse ? new(WaitKind.Pulse, primitive)
            : KindOf(primitive) is { } kind ? new(kind, primitive) : null;
    }

    /// <summary>For each task that waits for the primitive, the object that its method awaits.</summary>
    public static IEnumerable<(DumpValue Awaited, FoundWait Wait)> QueuedTasks(DumpValue primitive) =>
        from waiter in (primitive.Has("_loneTask") && primitive["_queue"].IsNull ? primitive["_loneTask"] : primitive["_queue"]["_line"]["First"]).Chain("Next")
        where waiter.Number("ThreadId") == 0
        select (waiter.Has("_completion") ? waiter["_completion"]["_task"] : waiter, new FoundWait(KindOf(primitive)!, primitive, Since: Since(waiter)));

    /// <summary>The async lock that this value is the current scope of, or null.</summary>
    public static DumpValue LockHeldBy(DumpValue scope) =>
        scope.TypeName == "NormalizedSync.NormalizedAsyncLock+Scope" && scope.Number("_generation") == scope["_lock"].Number("_generation") ? scope["_lock"] : default;

    /// <summary>Returns the name that the program gave it.</summary>
    public string? Describe(Resource resource, DumpValue target)
    {
        const int AsyncLockIsHeld = 2;
        long state = target.Number("_state") & ~Guarded;
        switch (resource.Kind.Type)
        {
            case WaitType.Lock when state != 0:
                resource.HeldBy(new(Owner(target, state)));
                break;
            case WaitType.ReaderWriterLock:
                DescribeReaderWriterLock(resource, target);
                break;
            case WaitType.Semaphore:
                resource.FreePermits = (uint)state >> 1;
                resource.MostPermits = target.Number("_maxCount") is not int.MaxValue and long most ? most : null;
                break;
            case WaitType.AsyncLock when (state & AsyncLockIsHeld) != 0:
                DumpValue site = target["_takenAt"];
                SourceLine? line = site["<File>k__BackingField"].Text is { Length: > 0 } file ? new(file, (int)site.Number("<Line>k__BackingField")) : null;
                resource.Clues.Add($"it was taken in {new CodeLocation(site["<Member>k__BackingField"].Text ?? "", line?.File, line?.Line)}");
                break;
        }

        return target["<Name>k__BackingField"].Text;
    }

    private static IEnumerable<DumpValue> Roots(DumpThread thread) => thread.Waiting.SelectMany(frame => frame.Roots);

    private static ClrType? PrimitiveType(DumpValue value) => Primitives.Keys.Select(value.As).FirstOrDefault(type => type is not null);

    private static long? Since(DumpValue waiter) => waiter.Number("Since") is not 0 and long since ? since : null;

    private void DescribeReaderWriterLock(Resource resource, DumpValue target)
    {
        if (target.Number("_owner") is not 0 and long owner)
        {
            resource.HeldBy(new(Owner(target, owner), target.Number("_writes") != 0 ? LockMode.Write : LockMode.Upgradeable));
        }

        // The first reader makes its id odd as it leaves.
        IEnumerable<Party> first = target.Number("_firstReader") is not 0 and long id && id % 2 == 0 ? [Owner(target, id)] : [];
        foreach (Party reader in first.Union(Threads(target).ByRead[target.Number("_id")]).Except([.. resource.Holders.Select(hold => hold.Party)]))
        {
            resource.HeldBy(new(reader, LockMode.Read));
        }
    }

    // Ids are never reused, so one that no living thread has is that of a thread which has ended.
    private Party Owner(DumpValue target, long id) => Threads(target).ById is { Count: > 0 } living
        ? living[id].FirstOrDefault() ?? new(PartyKind.EndedThread)
        : throw new UnknownLayoutException(target.TypeName);

    private (ILookup<long, Party> ById, ILookup<long, Party> ByRead) Threads(DumpValue primitive)
    {
        const string CurrentThread = "NormalizedSync.Platform.CurrentThread";
        ClrModule library = PrimitiveType(primitive)!.Module;
        if (!_copies.TryGetValue(library, out var known))
        {
            ClrType? statics = library.GetTypeByName(CurrentThread);
            List<(DumpValue Record, DumpThread Thread)> living = [..
                from record in threadRecords
                where record.Type!.Module == library
                let thread = runtime.ThreadOf(record["Thread"])
                where thread is not null
                select (record, thread)];
            known.ById = living.ToLookup(one => one.Record.Number("Id"), one => one.Thread.Party);
            known.ByRead = (
                from one in living
                from id in one.Record["Reads"]["_table"].Elements.Select(hold => hold.Number("LockId")).Append(OnlyRead(one.Thread))
                select (Id: id, one.Thread.Party)).ToLookup(read => read.Id, read => read.Party);
            _copies[library] = known;

            long OnlyRead(DumpThread thread) => thread.Static(statics ?? throw new UnknownLayoutException(CurrentThread), "t_onlyRead")?.Read<long>(thread.Thread) ?? 0;
        }

        return known;
    }
}
