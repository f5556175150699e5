namespace NormalizedSync.Soak;

/// <summary>A new semaphore for each request. Its first wait races another caller's release, and sometimes that caller's own wait.</summary>
internal sealed class ReplyWorkload(World world) : IAsyncWorkload
{
    private NormalizedSemaphoreSlim? _open;

    public bool Step(Choices choices)
    {
        NormalizedSemaphoreSlim? reply = Interlocked.Exchange(ref _open, null);
        Unstoppable.Run(world, () => reply?.Release());
        return reply is not null;
    }

    public async Task<bool> StepAsync(Choices choices)
    {
        var reply = new NormalizedSemaphoreSlim(0);
        NormalizedSemaphoreSlim? earlier = Interlocked.Exchange(ref _open, reply);
        Task wait = reply.WaitAsync();
        if (earlier is not null)
        {
            Task? second = choices.Next(2) == 0 ? earlier.WaitAsync() : null;
            earlier.Release(second is null ? 1 : 2);
            await (second ?? Task.CompletedTask);
        }

        if (Interlocked.CompareExchange(ref _open, null, reply) == reply)
        {
            reply.Release();
        }

        await wait;
        world.Check(reply.CurrentCount == 0, "a permit was doubled");
        return true;
    }

    public void CheckAtRest() => world.Check(_open is null, "a request is left");

    public override string ToString() => $"replies: {(_open is null ? "none" : "one")} open";
}
