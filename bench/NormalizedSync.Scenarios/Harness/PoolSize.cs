namespace NormalizedSync.Scenarios;

/// <summary>The pool keeps the size that it has grown to, so one contender would inherit what the other caused.</summary>
internal static class PoolSize
{
    /// <summary>Runs <paramref name="measure"/> on a pool that starts at this size, and at least at its usual one. With 0 it is left alone.</summary>
    public static T With<T>(int threads, Func<T> measure)
    {
        if (threads == 0)
        {
            return measure();
        }

        ThreadPool.GetMinThreads(out int least, out int leastForIo);
        ThreadPool.GetMaxThreads(out int most, out int mostForIo);
        ThreadPool.SetMinThreads(Math.Max(threads, least), leastForIo);

        // Only a maximum lowers the number of threads that the pool aims for.
        ThreadPool.SetMaxThreads(Math.Max(threads, least), mostForIo);
        ThreadPool.SetMaxThreads(most, mostForIo);
        try
        {
            return measure();
        }
        finally
        {
            ThreadPool.SetMinThreads(least, leastForIo);
        }
    }
}
