using System.Diagnostics;

namespace NormalizedSync;

// The async lock's algorithm. Above the queue's Guarded bit, its state word counts entries and releases alike, so it is held
// while that count is odd. A scope carries the word of its own hold, its generation, and a release from any other does nothing.
[DebuggerDisplay("{DebuggerDisplay,nq}")]
public sealed partial class NormalizedAsyncLock : ITracedWaitable
{
    private const nint Step = 2;

    private nint _state;
    private WaitQueue? _queue;

    // Written by or for each new holder. The generation is the word extended to 64 bits: in a 32-bit process that wraps round.
    private long _generation;
    private SourceLine _takenAt;

    WaitKind IWaitable.Kind => WaitKind.AsyncLock;
    nint IWaitable.Owner => 0;
    int IWaitable.Entries => unchecked((int)(_state / (2 * Step)));
    ref nint IWaitable.State => ref _state;
    WaitQueue IWaitable.Queue => Atomic.Read(ref _queue) ?? Atomic.Publish(ref _queue, new WaitQueue(this, Recorder.Instance));
    SourceLine? ITracedWaitable.TakenAt => IsHeld ? _takenAt : null;

    private string DebuggerDisplay => DebuggerText.Of(this, IsHeld ? $"taken in {Wording.Place(_takenAt)}" : "free", tasks: _queue?.Tasks ?? 0);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private bool TryTakeFast(out nint held)
    {
        nint state = Atomic.Read(ref _state);
        held = state + Step;
        return (state & (Step | WaitQueue.Guarded)) == 0 && Atomic.CompareExchange(ref _state, held, state) == state;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private Entry AcquireAsync(long timeout, SourceLine site, CancellationToken token) =>
        !token.IsCancellationRequested && TryTakeFast(out nint held) ? new Entry(this, null, BeginHold(held, site)) : AcquireAsyncSlowly(timeout, site, token);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private Entry AcquireAsyncSlowly(long timeout, SourceLine site, CancellationToken token)
    {
        bool isCanceled = token.IsCancellationRequested;
        return !isCanceled && TaskSpin.TryTake(this, _queue, timeout, timeout == 0 ? 0 : SpinPolicy.Default.SpinNanoseconds) ? new Entry(this, null, BeginHold(Atomic.Read(ref _state), site))
            : isCanceled || timeout != 0 ? EntryWaiter.Wait(this, timeout, site, token)
            : default;
    }

    private Scope Acquire(long timeout, SourceLine site, CancellationToken token)
    {
        token.ThrowIfCancellationRequested();
        ref int threadEntries = ref CurrentThread.Entries;
        nint held = TryTakeFast(out nint taken) ? taken : TakeSlowly(timeout, token);
        threadEntries += held != 0 ? 1 : 0;
        return held != 0 ? new Scope(this, BeginHold(held, site)) : default;
    }

    /// <summary>Returns the word of the new hold, or 0 if the timeout passed.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    private nint TakeSlowly(long timeout, CancellationToken token)
    {
        bool taken = false;
        SpinPolicy.Take(null, this, WaitMode.Exclusive, 0, timeout, ref taken, hasMetAnother: _queue is not null, token);
        return taken ? Atomic.Read(ref _state) : 0;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private long BeginHold(nint state, SourceLine site)
    {
        // Most locks are taken in the same place again and again, and a comparison costs less than storing two references.
        if (site.Line != _takenAt.Line || (object)site.Member != _takenAt.Member || (object)site.File != _takenAt.File)
        {
            _takenAt = site;
        }

        long generation = _generation + ((state & ~WaitQueue.Guarded) - unchecked((nint)_generation));
        Atomic.Write(ref _generation, generation);
        return generation;
    }

    // Of two releases of one generation at once, both may pass the first test, but only one finds its word.
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private void Release(long generation)
    {
        nint held = unchecked((nint)generation);
        if (Atomic.Read(ref _generation) == generation && (Atomic.Read(ref _state) != held || Atomic.CompareExchange(ref _state, held + Step, held) != held))
        {
            ReleaseSlowly(held);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private void ReleaseSlowly(nint held)
    {
        if (!(_queue is { Tasks: > 1 } queue && queue.TryPassToTask(held, held + (2 * Step))))
        {
            WaitQueue.Update(this, unchecked((int)held));
        }
    }

    bool IWaitable.TryTake(ref nint state, WaitMode mode, nint thread)
    {
        bool isFree = (state & Step) == 0;
        state += isFree ? Step : 0;
        return isFree;
    }

    void IWaitable.Update(ref nint state, int argument)
    {
        Invariant.Check((argument & Step) != 0);
        state += unchecked((int)state) == argument ? Step : 0;
    }

    void IWaitable.GiveBack(ref nint state, WaitMode mode) => state += Step;
}
