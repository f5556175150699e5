using System.Runtime.CompilerServices;
using NormalizedSync.Platform;
using NormalizedSync.Waiting;

namespace NormalizedSync;

// What EnterScopeAsync returns. It is no ValueTask, which would be a dependency on the older targets.
public sealed partial class NormalizedAsyncLock
{
    /// <summary>Some 250 KB, for a lock that has had so long a line. Beyond it, waiters are allocated again.</summary>
    private const int MostSpareWaiters = 1_024;

    private SpinGuard _sparesGuard;
    private EntryWaiter? _spares;
    private int _spareCount;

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
        public bool IsCompleted => _waiter is null || _waiter.IsOver(_number);

        /// <summary>Chooses where the code after the <c>await</c> goes on.</summary>
        /// <param name="continueOnCapturedContext">Whether that is the current synchronization context or task scheduler, as it is by default.</param>
        /// <returns>The same entry, to be awaited in place of this one.</returns>
        public Entry ConfigureAwait(bool continueOnCapturedContext) => new(_lock, _waiter, _number, !continueOnCapturedContext);

        /// <summary>Turns the entry into a task, which can be awaited more than once or combined with others.</summary>
        /// <returns>A task that gives the scope, or is cancelled. Its scope must be disposed even if nobody waits for it any more.</returns>
        public async Task<Scope> AsTask()
        {
            // Thrown by the await instead, this would end the process.
            _waiter?.ContinuationOf(_number).ThrowIfRegistered();
            return await ConfigureAwait(false);
        }

        /// <summary>For the compiler: the entry is its own awaiter.</summary>
        /// <returns>This entry.</returns>
        public Entry GetAwaiter() => this;

        /// <summary>For the compiler. Before the wait is over it blocks; <see cref="EnterScope"/> is the better way to do that.</summary>
        /// <returns>The scope.</returns>
        /// <exception cref="OperationCanceledException">The token was cancelled, and the lock was not entered.</exception>
        /// <exception cref="InvalidOperationException">The entry had to wait, and has been awaited before.</exception>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public Scope GetResult() => _waiter is null ? new Scope(_lock, _number) : _waiter.TakeResult(_number);

        /// <inheritdoc/>
        public void OnCompleted(Action continuation) => Continue(continuation, ExecutionContext.Capture());

        /// <inheritdoc/>
        public void UnsafeOnCompleted(Action continuation) => Continue(continuation, null);

        private void Continue(Action continuation, ExecutionContext? context)
        {
            Throw.IfNull(continuation);
            (_waiter?.ContinuationOf(_number) ?? Continuation.CreateCompleted()).Register(continuation, context, !_ignoresContext);
        }
    }

    /// <summary>An entry's place in line. Whoever takes the result returns it to the lock, under a new version.</summary>
    internal sealed class EntryWaiter(NormalizedAsyncLock gate) : AsyncWaiter(gate.Queue)
    {
        private readonly Continuation _continuation = new();
        private EntryWaiter? _nextSpare;
        private long _version;
        private SourceLine _site;
        private long _generation;
        private CancellationToken _canceledBy;
        private bool _isReusable;

        public static Entry Wait(NormalizedAsyncLock gate, long timeout, SourceLine site, CancellationToken token)
        {
            EntryWaiter waiter = TakeSpare(gate) ?? new EntryWaiter(gate);
            long version = waiter._version;
            waiter._site = site;
            waiter.Start(WaitMode.Ordered, timeout, token);
            return new Entry(null, waiter, version);
        }

        /// <summary>Also true for an entry that has been used up, so that awaiting it throws at once.</summary>
        public bool IsOver(long version) => _continuation.IsCompleted || Atomic.Read(ref _version) != version;

        public Continuation ContinuationOf(long version) => Atomic.Read(ref _version) == version ? _continuation : throw UsedUp();

        public Scope TakeResult(long version)
        {
            if (!IsOver(version))
            {
                return BlockOn(new Entry(null, this, version).AsTask());
            }

            if (Atomic.CompareExchange(ref _version, version + 1, version) != version)
            {
                throw UsedUp();
            }

            Scope scope = Status switch
            {
                WaiterStatus.Granted => new Scope(gate, _generation),
                WaiterStatus.Canceled => throw new OperationCanceledException(_canceledBy),
                _ => default,
            };
            if (_isReusable && _continuation.TryReset())
            {
                KeepAsSpare();
            }

            return scope;
        }

        protected override void Complete(WaiterStatus status, bool isReusable, CancellationToken token)
        {
            _isReusable = isReusable;
            if (status == WaiterStatus.Granted)
            {
                _generation = gate.BeginHold(Atomic.Read(ref gate._state), _site);
            }
            else
            {
                _canceledBy = token;
            }

            _continuation.Complete();
        }

        private static Scope BlockOn(Task<Scope> task)
        {
            try
            {
                return task.GetAwaiter().GetResult();
            }
            catch
            {
                // After an interrupt the entry is still in line, and nobody else can reach its scope.
                _ = task.ContinueWith(DisposeResult, CancellationToken.None, TaskContinuationOptions.OnlyOnRanToCompletion, TaskScheduler.Default);
                throw;
            }
        }

        private static void DisposeResult(Task<Scope> task) => task.Result.Dispose();

        private static InvalidOperationException UsedUp() => new("This entry has been awaited already. Keep its scope, or the task from one call of AsTask.");

        private static EntryWaiter? TakeSpare(NormalizedAsyncLock gate)
        {
            EntryWaiter? waiter;
            try { }
            finally
            {
                gate._sparesGuard.Enter();
                waiter = gate._spares;
                if (waiter is not null)
                {
                    gate._spares = waiter._nextSpare;
                    gate._spareCount--;
                }

                gate._sparesGuard.Exit();
            }

            return waiter;
        }

        private void KeepAsSpare()
        {
            try { }
            finally
            {
                gate._sparesGuard.Enter();
                if (gate._spareCount < MostSpareWaiters)
                {
                    _nextSpare = gate._spares;
                    gate._spares = this;
                    gate._spareCount++;
                }

                gate._sparesGuard.Exit();
            }
        }
    }
}
