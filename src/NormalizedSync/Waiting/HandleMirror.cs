using System.Diagnostics.CodeAnalysis;
using Microsoft.Win32.SafeHandles;

namespace NormalizedSync.Waiting;

/// <summary>A wait handle that is signalled while a primitive could be taken. It follows the state word one way.</summary>
[SuppressMessage("Design", "CA1001", Justification = "The primitive's Dispose closes the handle.")]
internal sealed class HandleMirror
{
    private readonly IWaitable _target;
    private readonly ManualResetEvent _event = new(initialState: false);
    private readonly SafeWaitHandle _handle;
    private SpinGuard _guard;

    public HandleMirror(IWaitable target)
    {
        _target = target;
        _handle = _event.SafeWaitHandle;
    }

    /// <summary>The primitive's handle. <paramref name="disposed"/> is its flag, which <see cref="Dispose"/> sets.</summary>
    public static WaitHandle Of(IWaitable target, ref int disposed)
    {
        Throw.IfDisposed(target, disposed);
        WaitHandle handle = target.Queue.AttachMirror()._event;

        // Publishing the mirror pairs with the exchange in Dispose: either that finds the mirror, or this finds the flag.
        if (Atomic.Read(ref disposed) != 0)
        {
            handle.Dispose();
            Throw.IfDisposed(target, disposed);
        }

        return handle;
    }

    public static void Dispose(ref WaitQueue? queue, ref int disposed)
    {
        Atomic.Exchange(ref disposed, 1);
        Atomic.Read(ref queue)?.Mirror?._event.Dispose();
    }

    /// <summary>The word is read under the guard, so the last caller leaves the handle right whatever the order of the changes.</summary>
    public void Follow()
    {
        using var error = LastError.Keep();
        bool isOpen = false;
        try
        {
            // With a reference held, nothing under the guard can throw, even if the handle is being closed.
            if (!_handle.IsClosed)
            {
                _handle.DangerousAddRef(ref isOpen);
            }
        }
        catch (Exception e) when (e is ObjectDisposedException or OutOfMemoryException)
        {
            // Closed just now, by the user or a Dispose. That must not cost a permit or a wake-up.
        }

        if (isOpen)
        {
            _guard.Enter();
            nint state = Atomic.Read(ref _target.State) & ~WaitQueue.Guarded;
            _ = _target.TryTake(ref state, WaitMode.Shared, 0) ? _event.Set() : _event.Reset();
            _guard.Exit();
            _handle.DangerousRelease();
        }
    }
}
