namespace NormalizedSync.Waiting;

/// <summary>
/// An ordinary object for whose monitor routed entries are waiting. It is no lock: its word only says that the monitor was
/// released, which wakes one thread that is parked here to try again.
/// </summary>
/// <remarks>
/// A waiter joins a line and then tries the monitor. A routed exit releases the monitor and then looks for a line. With a
/// fence inside each pair, the waiter gets the monitor or is woken. An unrouted exit wakes nobody, so every park has a timer.
///
/// The lines are a list, compared by reference: asking an object for its hash code would make the runtime inflate its lock.
/// </remarks>
internal sealed class MonitorLine(object gate) : IWaitable
{
    private const int Released = 2;

    private static SpinGuard s_guard;
    private static MonitorLine? s_newest;
    private static long s_count;

    private MonitorLine? _older;
    private int _waiters;
    private nint _state;
    private WaitQueue? _queue;
    private ReleaseNote? _note;
    private long _lastRelease;
    private int _isReleaseImminent;

    /// <summary>The list can be walked without the guard: a line that has left it still leads to the older ones.</summary>
    public static MonitorLine? Newest => Atomic.Read(ref s_newest);

    public MonitorLine? Older => Atomic.Read(ref _older);

    public object Gate => gate;

    /// <summary>Higher for a newer line.</summary>
    public long Number { get; private set; }

    /// <summary>The last routed release that found this line, or entry by one of its threads, or 0.</summary>
    public long LastRelease => Atomic.Read(ref _lastRelease);

    public WaitKind Kind => WaitKind.Lock;
    public string? Name => null;
    public nint Owner => 0;
    public int Entries => 0;
    public ref nint State => ref _state;
    public WaitQueue Queue => Atomic.Read(ref _queue) ?? Atomic.Publish(ref _queue, new WaitQueue(this, observer: null));

    public static MonitorLine? Find(object gate)
    {
        MonitorLine? line = Newest;
        while (line is not null && line.Gate != gate)
        {
            line = line.Older;
        }

        return line;
    }

    /// <summary>Once <paramref name="joined"/> is set, <see cref="Leave"/> must follow.</summary>
    public static void Join(object gate, ref MonitorLine? joined)
    {
        var fresh = new MonitorLine(gate);
        try { }
        finally
        {
            s_guard.Enter();
            joined = Find(gate) ?? fresh;
            if (joined._waiters++ == 0)
            {
                fresh.Number = ++s_count;
                fresh._older = s_newest;
                Atomic.Exchange(ref s_newest, fresh);
            }

            s_guard.Exit();
        }
    }

    /// <summary>A routed exit, where a line may exist.</summary>
    public static void Exit(object gate)
    {
        // Taken before the release, after which a waiter that enters would drop it.
        MonitorLine? line = MonitorMode.IsWatched ? Find(gate) : null;
        ReleaseNote? note = line?._note is not null && Monitor.IsEntered(gate) ? Atomic.Exchange(ref line._note, null) : null;
        Monitor.Exit(gate);
        line = Find(gate) ?? line;
        if (line is not null && !Monitor.IsEntered(gate))
        {
            line.AnnounceRelease();
            note?.Write();
        }
        else if (note is not null)
        {
            Atomic.Write(ref line!._note, note);
        }
    }

    /// <summary>The runtime's <c>Wait</c> releases the monitor and does not return, so all that an exit does comes before it.</summary>
    public static void BeforeWait(object gate)
    {
        if (Find(gate) is { } line && Monitor.IsEntered(gate))
        {
            Atomic.Exchange(ref line._note, null)?.Write();
            Atomic.Write(ref line._isReleaseImminent, 1);
            line.AnnounceRelease();
        }
    }

    public void Leave(bool hasEntered)
    {
        if (hasEntered)
        {
            Atomic.Write(ref _lastRelease, Clock.Now);
        }

        s_guard.Enter();
        bool isLast = --_waiters == 0;
        if (isLast)
        {
            ref MonitorLine? link = ref s_newest;
            while (link != this)
            {
                link = ref link!._older;
            }

            Atomic.Write(ref link, _older);
        }

        s_guard.Exit();

        // The holder's exit was not routed, or will not find this line.
        if (hasEntered || isLast)
        {
            Atomic.Exchange(ref _note, null)?.Abandon();
        }
    }

    /// <summary>Whether the last wake-up came from a thread that is about to release.</summary>
    public bool TakeImminentRelease() => Atomic.Exchange(ref _isReleaseImminent, 0) != 0;

    /// <summary>Null if the object has changed hands since <paramref name="lastRelease"/>, and on .NET 8 and later, where a routed exit is only the runtime's.</summary>
    public ReleaseNote? Flag(long lastRelease)
    {
        // This writes _note and then reads _lastRelease, and Leave does the reverse, so one of them drops a note that came too late.
        ReleaseNote? note = Runtime.AbortsThreads ? Atomic.Publish(ref _note, new ReleaseNote()) : null;
        if (LastRelease == lastRelease)
        {
            return note;
        }

        Atomic.Exchange(ref _note, null)?.Abandon();
        return null;
    }

    public bool TryTake(ref nint state, WaitMode mode, nint thread)
    {
        bool wasReleased = state != 0;
        state = 0;
        return wasReleased;
    }

    public void GiveBack(ref nint state, WaitMode mode) => state = Released;

    public void Update(ref nint state, int argument) => state = argument;

    // The time keeps a thread that barges in now from being blamed for the hold that has ended.
    private void AnnounceRelease()
    {
        Atomic.Write(ref _lastRelease, Clock.Now);
        WaitQueue.Update(this, Released);
    }
}
