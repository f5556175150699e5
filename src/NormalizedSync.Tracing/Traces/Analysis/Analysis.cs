namespace NormalizedSync.Tracing.Traces;

/// <summary>Takes a trace's moments in order, and hands each to the part that counts it.</summary>
internal sealed class Analysis
{
    /// <summary>From this version on, a contention event does not have the owner's id in the operating system.</summary>
    private const int FirstManagedMonitor = 11;

    private readonly CodeMap _code;
    private readonly bool _namesOwners;
    private readonly LibraryWaits _library;

    public Analysis(CodeMap code, double duration, bool isSampled, double awaitsPart, int runtime)
    {
        var holds = new HoldLog();
        (_code, Ledger, _namesOwners) = (code, new(duration), runtime < FirstManagedMonitor);
        Threads = new(Ledger, holds, isSampled);
        _library = new(Ledger, Threads, isSampled);
        var reader = new AwaitReader(code);
        Awaits = new(Ledger, reader, holds, () => Threads.IsSampling) { IsUnbroken = awaitsPart >= Coverage.Whole, OurWaitSeen = _library.NoteAwait };
        Census = new(Ledger, reader, Awaits, _library, awaitsPart);
    }

    public Ledger Ledger { get; }

    public WaitTracker Threads { get; }

    public AwaitTracker Awaits { get; }

    public AwaitCensus Census { get; }

    public PoolWatch Pool { get; } = new();

    /// <summary>The waits that the library could not report.</summary>
    public long Dropped { get; private set; }

    public void Add(in Moment moment)
    {
        (int thread, double time) = (moment.Thread, moment.Time);
        switch (moment.Kind)
        {
            case MomentKind.RunningSample or MomentKind.ExternalSample:
                bool isRunning = moment.Kind == MomentKind.RunningSample;
                Threads.Sample(thread, time, Read(moment.Stack!, isRunning ? StackSource.RunningSample : StackSource.ExternalSample), isRunning);
                break;
            case MomentKind.ContentionStart:
                Threads.ContentionStart(thread, time, Read(moment.Stack!, StackSource.ContentionEvent), (ulong)moment.Id, _namesOwners ? moment.Other : 0);
                break;
            case MomentKind.ContentionStop:
                Threads.ContentionStop(thread, time);
                break;
            case MomentKind.WaitStart:
                Threads.WaitStart(thread, time, Read(moment.Stack!, StackSource.WaitEvent));
                break;
            case MomentKind.WaitStop:
                Threads.WaitStop(thread, time);
                break;
            case MomentKind.BlockBegins:
                Threads.EndStretch(thread);
                break;
            case MomentKind.LibraryWait:
                _library.Add((LibraryWait)moment.Payload!);
                break;
            case MomentKind.LibraryDropped:
                Dropped += moment.Id;
                break;
            case MomentKind.Pool:
                Pool.Add(time, (PoolReading)moment.Payload!, Threads.BlockedOnPool);
                break;
            case MomentKind.SliceBegins or MomentKind.SliceEnds when moment.Payload is Slice { Role: Role.Samples } slice:
                Threads.Switch(moment.Kind == MomentKind.SliceBegins ? slice : null, time);
                break;
            case MomentKind.Look:
                Census.Add(time, (HeapLook)moment.Payload!);
                break;
            default:
                Awaits.Add(moment);
                break;
        }
    }

    public void Finish()
    {
        Threads.Finish();
        Census.Finish();
        _library.Finish();
    }

    private ThreadStack Read(RawStack stack, StackSource source) => stack.Meaning(addresses => StackReader.Read(_code, addresses, source));
}
