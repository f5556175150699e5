using System.Collections.Concurrent;

namespace NormalizedSync.Scenarios;

/// <summary>Threads that start together. They are kept between runs, so no run pays for a thread's start, first use or end.</summary>
internal sealed class ThreadGroup
{
    // Far beyond any honest run: only a lost wake-up or a deadlock gets here.
    public static readonly TimeSpan Deadline = TimeSpan.FromMinutes(10);

    private static readonly ConcurrentStack<Member> Idle = new();

    private readonly int _size;
    private readonly Action<int> _body;
    private readonly Action? _starting;

    // Kernel events throughout: a slim one would spin, and its CPU time would be charged to the contender.
    private readonly EventWaitHandle _finished;
    private int _arrived;
    private int _left;
    private volatile bool _running;
    private volatile Exception? _failure;
    private double _startTime;
    private double _startCpu;

    private ThreadGroup(int size, Action<int> body, Action? starting, EventWaitHandle finished) => (_size, _body, _starting, _finished) = (size, body, starting, finished);

    /// <summary>Wall time from when all threads were ready until the last one returned.</summary>
    public double Elapsed { get; private set; }

    /// <summary>The process's CPU time over <see cref="Elapsed"/>.</summary>
    public double Cpu { get; private set; }

    public static ThreadGroup Run(params Action[] bodies) => Run(bodies.Length, index => bodies[index]());

    /// <summary>
    /// Runs <paramref name="body"/> on each thread, and <paramref name="starting"/> once, just before they start.
    /// The caller runs <paramref name="meanwhile"/> before it waits for them.
    /// </summary>
    public static ThreadGroup Run(int size, Action<int> body, Action? starting = null, Action? meanwhile = null, TimeSpan? deadline = null)
    {
        var group = new ThreadGroup(size, body, starting, new ManualResetEvent(false));
        Member[] members = [.. Enumerable.Range(0, size).Select(_ => Idle.TryPop(out Member? idle) ? idle : new Member(new AutoResetEvent(false)))];
        for (int i = 0; i < size; i++)
        {
            int index = i;
            members[i].Begin(() => group.Work(index));
        }

        meanwhile?.Invoke();
        Await(group._finished, deadline);
        if (group._failure is { } failure)
        {
            // The other threads may be stuck behind the failed one, so they are never used again.
            throw new MeasurementException(failure.Message, failure);
        }

        Idle.PushRange(members);
        return group;
    }

    public static void Await(WaitHandle handle, TimeSpan? deadline = null)
    {
        if (!handle.WaitOne(deadline ?? Deadline))
        {
            throw new MeasurementException("The threads did not finish: a wake-up was lost, or they deadlocked.");
        }
    }

    /// <summary>Waits without spinning, and without running the task's work on this thread.</summary>
    public static void Await(Task task, TimeSpan? deadline = null)
    {
        Await(((IAsyncResult)task).AsyncWaitHandle, deadline);
        task.GetAwaiter().GetResult();
    }

    private void Work(int index)
    {
        if (Interlocked.Increment(ref _arrived) == _size)
        {
            _starting?.Invoke();
            _startCpu = CpuClock.Process;
            _startTime = Clock.Now;
            _running = true;
        }

        while (!_running)
        {
            Thread.Yield();
        }

        try
        {
            _body(index);
        }
        catch (Exception failure)
        {
            _failure ??= failure;
            _finished.Set();
            return;
        }

        if (Interlocked.Increment(ref _left) == _size)
        {
            Elapsed = Clock.Now - _startTime;
            Cpu = CpuClock.Process - _startCpu;
            _finished.Set();
        }
    }

    private sealed class Member
    {
        private readonly EventWaitHandle _assigned;
        private Action? _job;

        public Member(EventWaitHandle assigned)
        {
            _assigned = assigned;
            new Thread(Serve) { IsBackground = true }.Start();
        }

        public void Begin(Action job)
        {
            _job = job;
            _assigned.Set();
        }

        private void Serve()
        {
            while (_assigned.WaitOne())
            {
                _job!();
            }
        }
    }
}
