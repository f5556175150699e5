using System.Runtime.InteropServices;

namespace NormalizedSync.Simulation;

/// <summary>
/// The real threads that carry the simulated ones. Only one runs at a time, so on Linux they share a processor: a change
/// of thread then needs no other core to wake.
/// </summary>
internal static unsafe class Carriers
{
    private const int NormalPolicy = 0;

    /// <summary>A thread woken under this policy does not preempt its waker, which is about to sleep anyway.</summary>
    private const int BatchPolicy = 3;

    private const int MaskWords = 16;
    private const int SecondsUntilHung = 60;

    private static readonly Baton s_caller = new();
    private static readonly List<Carrier> s_carriers = [];
    private static int s_processor = -1;

    /// <summary>Counts the scheduling points of all simulations, for the watchdog.</summary>
    public static long Progress { get; set; }

    public static Baton BatonOf(int index) => index == 0 ? s_caller : s_carriers[index - 1].Baton;

    /// <summary>Gives a carrier the job that it starts when it next gets its baton.</summary>
    public static void Assign(int index, Action job)
    {
        while (s_carriers.Count < index)
        {
            s_carriers.Add(new Carrier());
        }

        s_carriers[index - 1].Job = job;
    }

    /// <summary>Runs simulations with the calling thread as carrier 0.</summary>
    public static T Lead<T>(Func<T> simulations)
    {
        long lastProgress = -1;
        int stillSeconds = 0;
        using var watchdog = new System.Threading.Timer(_ => Watch(), null, 1_000, 1_000);
        ulong* affinity = stackalloc ulong[MaskWords];
        bool pinned = OperatingSystem.IsLinux() && sched_getaffinity(0, MaskWords * sizeof(ulong), affinity) == 0;
        if (pinned)
        {
            s_processor = sched_getcpu();
            Pin();
        }

        try
        {
            return simulations();
        }
        finally
        {
            if (pinned)
            {
                Apply(affinity, NormalPolicy);
            }
        }

        void Watch()
        {
            stillSeconds = Progress == lastProgress ? stillSeconds + 1 : 0;
            lastProgress = Progress;
            if (stillSeconds == SecondsUntilHung)
            {
                Environment.FailFast($"Thread '{World.Current.Running.Name}' loops or blocks outside the platform seam.");
            }
        }
    }

    private static void Pin()
    {
        ulong* affinity = stackalloc ulong[MaskWords];
        affinity[s_processor / 64] = 1UL << s_processor;
        Apply(affinity, BatchPolicy);
    }

    // A refusal only costs speed.
    private static void Apply(ulong* affinity, int policy)
    {
        int priority = 0;
        _ = sched_setaffinity(0, MaskWords * sizeof(ulong), affinity);
        _ = sched_setscheduler(0, policy, &priority);
    }

    [DllImport("libc")]
    private static extern int sched_getcpu();

    [DllImport("libc")]
    private static extern int sched_getaffinity(int thread, nint size, ulong* mask);

    [DllImport("libc")]
    private static extern int sched_setaffinity(int thread, nint size, ulong* mask);

    [DllImport("libc")]
    private static extern int sched_setscheduler(int thread, int policy, int* priority);

    private sealed class Carrier
    {
        public Carrier() => new Thread(Work, maxStackSize: 512 * 1024) { IsBackground = true }.Start();

        public Baton Baton { get; } = new();

        public Action? Job { get; set; }

        private void Work()
        {
            int processor = -1;
            while (true)
            {
                Baton.Take();
                if (processor != s_processor)
                {
                    processor = s_processor;
                    Pin();
                }

                Job!();
            }
        }
    }
}
