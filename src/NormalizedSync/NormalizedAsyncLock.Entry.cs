namespace NormalizedSync;

// What EnterScopeAsync returns. It is no ValueTask, which would be a dependency on the older targets.
public sealed partial class NormalizedAsyncLock
{
    // The last generation whose scope was taken from an entry that did not wait.
    private long _lastAwaited;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private Scope TakeScope(long generation) => _lastAwaited < generation ? new Scope(this, _lastAwaited = generation) : throw UsedUp();

    private static InvalidOperationException UsedUp() => new("This entry has been awaited already. Keep its scope, or the task from one call of AsTask.");

    /// <summary>A request for the lock. Like a <c>ValueTask</c>, await it or call <see cref="AsTask"/>, once.</summary>
    public readonly struct Entry : ICriticalNotifyCompletion
    {
        // With a waiter, the number is the version of its wait. Without, it is the generation, if the lock was entered.
        private readonly NormalizedAsyncLock? _lock;
        private readonly EntryWaiter? _waiter;
        private readonly long _number;
        private readonly bool _ignoresContext;

        internal Entry(NormalizedAsyncLock? entered, EntryWaiter? waiter, long number, bool ignoresContext = false)
        {
            _lock = entered;
            _waiter = waiter;
            _number = number;
            _ignoresContext = ignoresContext;
        }

        /// <summary>Whether the wait is over.</summary>
        public bool IsCompleted => _waiter is null || _waiter.Continuation.IsOver(_number);

        /// <summary>Chooses where the code after the <c>await</c> goes on.</summary>
        /// <param name="continueOnCapturedContext">Whether that is the current synchronization context or task scheduler, as it is by default.</param>
        /// <returns>The same entry, to be awaited in place of this one.</returns>
        public Entry ConfigureAwait(bool continueOnCapturedContext) => new(_lock, _waiter, _number, !continueOnCapturedContext);

        /// <summary>Turns the entry into a task, which can be awaited more than once or combined with others.</summary>
        /// <returns>A task that gives the scope, or is cancelled. Its scope must be disposed even if nobody waits for it any more.</returns>
        public async Task<Scope> AsTask() => await ConfigureAwait(false);

        /// <summary>For the compiler: the entry is its own awaiter.</summary>
        /// <returns>This entry.</returns>
        /// <exception cref="InvalidOperationException">Another <c>await</c> of it is pending.</exception>
        public Entry GetAwaiter() => _waiter?.Continuation.IsAwaited(_number) == true ? throw UsedUp() : this;

        /// <summary>For the compiler. Before the wait is over it blocks; <see cref="EnterScope"/> is the better way to do that.</summary>
        /// <returns>The scope.</returns>
        /// <exception cref="OperationCanceledException">The token was cancelled, and the lock was not entered.</exception>
        /// <exception cref="InvalidOperationException">The entry has been awaited before.</exception>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public Scope GetResult() => _waiter is not null ? _waiter.TakeResult(_number) : _lock?.TakeScope(_number) ?? default;

        /// <inheritdoc/>
        public void OnCompleted(Action continuation) => Continue(continuation, ExecutionContext.Capture());

        /// <inheritdoc/>
        public void UnsafeOnCompleted(Action continuation) => Continue(continuation, null);

        private void Continue(Action continuation, ExecutionContext? context)
        {
            Throw.IfNull(continuation);
            Continuation.Register(_waiter?.Continuation, _number, continuation, context, !_ignoresContext);
        }
    }

    /// <summary>An entry's place in the queue. Whoever takes the result keeps it for reuse, under a new version.</summary>
    internal sealed class EntryWaiter : AsyncWaiter
    {
        public readonly Continuation Continuation = new();

        private static Spares<EntryWaiter> s_spares;

        private SourceLine _site;
        private Scope _scope;
        private CancellationToken _canceledBy;
        private bool _wasCanceledBefore, _isReusable;

        public static Entry Wait(NormalizedAsyncLock gate, long timeout, SourceLine site, CancellationToken token)
        {
            EntryWaiter waiter = s_spares.TryTake() ?? new();
            long version = waiter.Continuation.Version;
            waiter._site = site;
            waiter._wasCanceledBefore = token.IsCancellationRequested;
            waiter.Start(((IWaitable)gate).Queue, timeout, token);
            return new Entry(null, waiter, version);
        }

        public Scope TakeResult(long version)
        {
            if (!Continuation.IsOver(version))
            {
                return BlockOn(new Entry(null, this, version).AsTask());
            }

            if (!Continuation.TryUseUp(version))
            {
                throw UsedUp();
            }

            if (Status == WaiterStatus.Canceled)
            {
                // The types that awaiting SemaphoreSlim.WaitAsync throws.
                throw _wasCanceledBefore ? new TaskCanceledException(Task.FromCanceled(_canceledBy)) : new OperationCanceledException(_canceledBy);
            }

            Scope scope = _scope;
            _scope = default;
            if (_isReusable && !(Continuation.TryReset() && s_spares.TryKeep(this)))
            {
                Listing?.Return();
            }

            return scope;
        }

        protected override void Complete(IWaitable target, WaiterStatus status, bool isReusable, CancellationToken token)
        {
            var gate = (NormalizedAsyncLock)target;
            _isReusable = isReusable;
            _scope = status == WaiterStatus.Granted ? new Scope(gate, gate.BeginHold(Atomic.Read(ref gate._state), _site)) : default;
            _canceledBy = status == WaiterStatus.Granted ? default : token;
            Continuation.Complete();
        }

        private static Scope BlockOn(Task<Scope> task)
        {
            try
            {
                return task.GetAwaiter().GetResult();
            }
            catch
            {
                // After an interrupt the entry is still queued, and nobody else can reach its scope.
                _ = task.ContinueWith(DisposeResult, CancellationToken.None, TaskContinuationOptions.OnlyOnRanToCompletion, TaskScheduler.Default);
                throw;
            }
        }

        private static void DisposeResult(Task<Scope> task) => task.Result.Dispose();
    }
}
