namespace NormalizedSync.Platform;

/// <summary>The runtime's <see cref="Monitor"/>, with the library's timeouts and cancellation.</summary>
internal static class RuntimeMonitor
{
    /// <summary>How long a cancelled entry may go on waiting. The monitor has no cancellation of its own.</summary>
    private const long CancellationPollInterval = 10 * Nanoseconds.PerMillisecond;

    public static void Enter(object gate, long timeout, ref bool taken, CancellationToken token)
    {
        if (timeout == Nanoseconds.Infinite && !token.CanBeCanceled)
        {
            Monitor.Enter(gate, ref taken);
            return;
        }

        Monitor.TryEnter(gate, ref taken);
        if (taken || timeout == 0)
        {
            return;
        }

        long deadline = Nanoseconds.Add(Clock.Now, timeout);
        for (long left = timeout; !taken && left > 0; left = deadline - Clock.Now)
        {
            token.ThrowIfCancellationRequested();
            long slice = token.CanBeCanceled ? Math.Min(left, CancellationPollInterval) : left;
            Monitor.TryEnter(gate, Nanoseconds.ToMillisecondsRoundedUp(slice), ref taken);
        }
    }

    public static bool Wait(object gate, long timeout, CancellationToken token)
    {
        int milliseconds = timeout == Nanoseconds.Infinite ? Timeout.Infinite : Nanoseconds.ToMillisecondsRoundedUp(timeout);
        if (!token.CanBeCanceled)
        {
            return Monitor.Wait(gate, milliseconds);
        }

        // Only a pulse or an interrupt ends the monitor's wait, and a pulse cannot be aimed at one thread.
        var canceller = new Canceller(Thread.CurrentThread);
        CancellationTokenRegistration registration = Callbacks.Register(canceller.Interrupt, canceller, token);
        bool interruptSeen = false;
        try
        {
            return Monitor.Wait(gate, milliseconds);
        }
        catch (ThreadInterruptedException) when (canceller.Close())
        {
            interruptSeen = true;

            // The monitor may have spent a pulse on this thread. A spare pulse is harmless; a lost one hangs.
            Monitor.Pulse(gate);
            throw new OperationCanceledException(token);
        }
        finally
        {
            if (canceller.Close() && !interruptSeen)
            {
                Interrupts.SleepAndDiscard(0);
            }

            _ = Callbacks.Unregister(registration);
        }
    }

    public static void Pulse(object gate, bool all)
    {
        if (all)
        {
            Monitor.PulseAll(gate);
        }
        else
        {
            Monitor.Pulse(gate);
        }
    }

    private sealed class Canceller(Thread waiter)
    {
        private SpinGuard _guard;
        private bool _closed;
        private bool _interrupted;

        public void Interrupt(object? state)
        {
            try { }
            finally
            {
                _guard.Enter();
                if (!_closed)
                {
                    _interrupted = true;
                    waiter.Interrupt();
                }

                _guard.Exit();
            }
        }

        /// <summary>Rules out a later interrupt, and tells whether one was sent.</summary>
        public bool Close()
        {
            try { }
            finally
            {
                _guard.Enter();
                _closed = true;
                _guard.Exit();
            }

            return _interrupted;
        }
    }
}
