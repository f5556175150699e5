namespace NormalizedSync.Soak;

internal sealed class SemaphoreWorkload(World world, int permits, SpinPolicy policy) : IAsyncWorkload
{
    private readonly NormalizedSemaphoreSlim _semaphore = new(permits, permits, policy);
    private readonly Room _room = new(world, permits);

    // The async wait of a thread that can be interrupted, which also puts tasks between threads in the queue.
    public bool Step(Choices choices) => Use(choices, choices.Wait(choices.AnyTimeout(), choices.Next(16) == 0 ? WaitForTask : _semaphore.Wait));

    public async Task<bool> StepAsync(Choices choices) => Use(choices, await choices.WaitAsync(choices.AnyTimeout(), _semaphore.WaitAsync));

    public void CheckAtRest()
    {
        world.Check(_semaphore.CurrentCount == permits, "a permit was lost");

        // From the first phase's end on, the semaphore with several permits has a handle to keep up to date.
        world.Check(permits == 1 || _semaphore.AvailableWaitHandle.WaitOne(0), "the handle is not signalled though there are permits");
    }

    public override string ToString() => $"semaphore: count {_semaphore.CurrentCount}, {_room}";

    private bool WaitForTask(TimeSpan timeout, CancellationToken token)
    {
        var task = _semaphore.WaitAsync(timeout, token);
        while (!task.IsCompleted)
        {
            try
            {
                Thread.Sleep(1);
            }
            catch (ThreadInterruptedException)
            {
                // Walking away from the task would lose its permit.
            }
        }

        return task.IsCanceled ? throw new OperationCanceledException(token) : task.Result;
    }

    private bool Use(Choices choices, bool entered)
    {
        if (entered)
        {
            try
            {
                _room.Visit(choices);
            }
            finally
            {
                Unstoppable.Run(world, () => _semaphore.Release());
            }
        }

        return entered;
    }
}
