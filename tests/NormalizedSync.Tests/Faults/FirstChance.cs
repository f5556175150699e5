namespace NormalizedSync.Tests;

/// <summary>A <see cref="AppDomain.FirstChanceException"/> handler that runs once, for one thread, so that other tests never meet it.</summary>
internal sealed class FirstChance<TException>(Action handler)
    where TException : Exception
{
    private volatile bool _hasStarted;
    private Exception? _failure;

    public bool HasStarted => _hasStarted;

    /// <summary>Makes the call with the handler in place, and then throws what the handler threw, if anything.</summary>
    public void During(Action call)
    {
        var thread = Thread.CurrentThread;
        AppDomain.CurrentDomain.FirstChanceException += Handle;
        try
        {
            call();
        }
        finally
        {
            AppDomain.CurrentDomain.FirstChanceException -= Handle;
        }

        if (_failure is not null)
        {
            throw new InvalidOperationException("The handler failed.", _failure);
        }

        void Handle(object? sender, System.Runtime.ExceptionServices.FirstChanceExceptionEventArgs thrown)
        {
            if (Thread.CurrentThread == thread && thrown.Exception is TException && !_hasStarted)
            {
                _hasStarted = true;
                _failure = Expect.Thrown(handler);
            }
        }
    }
}
