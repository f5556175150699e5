using System.Diagnostics.CodeAnalysis;
using NormalizedSync.Platform;

namespace NormalizedSync.Waiting;

/// <summary>A wait handle that follows a primitive's state word, one way. It is made on first use and closed on disposal.</summary>
[SuppressMessage("Design", "CA1001", Justification = "The primitive's Dispose closes the handle.")]
internal sealed class HandleMirror
{
    /// <summary>The bit in the state word that keeps changes off the fast paths, so that each is followed by <see cref="Follow"/>.</summary>
    public const long Mirrored = 1L << 40;

    /// <summary>The bit in the state word that says that the primitive is disposed.</summary>
    public const long Disposed = 1L << 41;

    private readonly ManualResetEvent _handle = new(initialState: false);
    private SpinGuard _guard;
    private bool _signaled;

    /// <summary>Returns the primitive's handle, which is signalled while any bit of the mask is set in its state.</summary>
    public static WaitHandle Attach(object primitive, ref HandleMirror? slot, ref long state, long mask)
    {
        if (Atomic.Read(ref slot) is null)
        {
            var created = new HandleMirror();
            if (Atomic.CompareExchange(ref slot, created, null) is not null)
            {
                created._handle.Dispose();
            }
        }

        HandleMirror mirror = slot!;
        bool disposed;
        try { }
        finally
        {
            // Pairs with the same update in Dispose: either that sees the slot filled, or this sees Disposed.
            disposed = (Bits.Set(ref state, Mirrored) & Disposed) != 0;
            mirror.Follow(ref state, mask);
        }

        if (disposed)
        {
            mirror._handle.Dispose();
            Throw.Disposed(primitive);
        }

        return mirror._handle;
    }

    public static void ThrowIfDisposed(object primitive, long state)
    {
        if ((state & Disposed) != 0)
        {
            Throw.Disposed(primitive);
        }
    }

    public static void Dispose(ref HandleMirror? slot, ref long state)
    {
        Bits.Set(ref state, Disposed);
        Atomic.Read(ref slot)?._handle.Dispose();
    }

    /// <summary>The word is read under the guard, so the last caller leaves the handle right whatever the order of the changes.</summary>
    /// <remarks>The handle is touched only if it would change, unless <paramref name="always"/> asks to undo a user's change too.</remarks>
    public void Follow(ref long state, long mask, bool always = false)
    {
        _guard.Enter();
        try
        {
            long current = Atomic.Read(ref state);
            bool signaled = (current & mask) != 0;
            if ((always || signaled != _signaled) && (current & Disposed) == 0)
            {
                _signaled = signaled;
                _ = signaled ? _handle.Set() : _handle.Reset();
            }
        }
        catch (ObjectDisposedException)
        {
            // Closed by the user or a racing Dispose. That must not cost a permit or a wake-up.
        }
        finally
        {
            _guard.Exit();
        }
    }
}
