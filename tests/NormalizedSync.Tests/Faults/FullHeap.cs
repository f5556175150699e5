namespace NormalizedSync.Tests;

/// <summary>Fills the heap of a child process that has a <see cref="Limit"/>. Nothing here allocates once it is full.</summary>
internal static class FullHeap
{
    /// <summary>64 MB. With 32 MB or less, .NET 8 crashes while the heap fills.</summary>
    public static (string Name, string Value) Limit => ("DOTNET_GCHeapHardLimit", "0x4000000");

    /// <summary>Too small for the large object heap.</summary>
    private const int LargestBytes = 32_768;

    private static volatile Link? s_ballast;

    public static bool IsLimited => Environment.GetEnvironmentVariable(Limit.Name) is not null;

    /// <summary>Returns once not even the smallest object fits.</summary>
    public static void Fill(int watches = 0)
    {
        if (!IsLimited)
        {
            throw new InvalidOperationException("This would fill the machine's memory. Start the process with a limit on its heap.");
        }

        // An earlier wait may have started the dispatcher. .NET 11 can end the process if the heap fills just as that thread reflects or ends.
        // Not on older runtimes: after these reads of /proc, .NET 8 hangs in a collection on a full heap.
        Patience.Until(() => Environment.Version.Major < 11 || LinuxThread.CountTheLibrarys() <= watches);

        // The finalizer thread can end the process if it first finds work on a full heap.
        Heap.Collect();
        for (int bytes = LargestBytes; bytes > 1; bytes /= 32)
        {
            AddWhileTheyFit(bytes);
        }

        // A failure leaves garbage, the exception, which the next collection turns into room.
        while (AddWhileTheyFit(0))
        {
        }
    }

    /// <summary>Takes 48 MB, so that a later <see cref="Fill"/> is quick.</summary>
    public static void FillMost()
    {
        for (int i = 0; i < (48 << 20) / LargestBytes; i++)
        {
            s_ballast = new HeavyLink(s_ballast, new byte[LargestBytes]);
        }
    }

    public static void Free()
    {
        s_ballast = null;
        GC.Collect();
    }

    /// <summary>Keeps a thread from ending, at which the runtime itself may run out of memory and end the process.</summary>
    public static void AwaitMemory()
    {
        while (s_ballast is not null)
        {
            Thread.Sleep(1);
        }
    }

    /// <summary>Makes a call that may run out of memory, and tells whether it returned.</summary>
    public static bool Try(Action call)
    {
        try
        {
            call();
            return true;
        }
        catch (OutOfMemoryException)
        {
            return false;
        }
    }

    /// <summary>Waits for a state and tells whether it came in time, as <see cref="Patience"/> cannot without memory.</summary>
    public static bool Until(Func<bool> state)
    {
        int start = Environment.TickCount;
        while (!state())
        {
            if (Environment.TickCount - start > Patience.Milliseconds)
            {
                return false;
            }

            Thread.Sleep(1);
        }

        return true;
    }

    private static bool AddWhileTheyFit(int bytes)
    {
        bool added = false;
        try
        {
            while (true)
            {
                s_ballast = bytes == 0 ? new Link(s_ballast) : new HeavyLink(s_ballast, new byte[bytes]);
                added = true;
            }
        }
        catch (OutOfMemoryException)
        {
            return added;
        }
    }

    /// <summary>As small as an object can be.</summary>
    private record Link(object? Next);

    /// <summary>Bytes, which the collection that precedes each failure need not scan.</summary>
    private sealed record HeavyLink(object? Next, byte[] Bytes) : Link(Next);
}
