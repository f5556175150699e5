namespace NormalizedSync.Scenarios.Uses;

/// <summary>The threads of each pair pass a turn back and forth. The even one begins.</summary>
internal abstract class Turns(Shape shape) : Use(shape)
{
    // Two cache lines from one pair's count to the next.
    private const int Stride = 16;

    private readonly long[] _turns = new long[(shape.Threads + 2) * Stride];

    public override void Check(long done, long produced) => Expect(done, _turns.Sum(), "Turns");

    protected bool IsTurnOf(Caller caller) => (Volatile.Read(ref TurnsOf(caller)) & 1) == (caller.Index & 1);

    /// <summary>Returns how many turns the pair has had.</summary>
    protected long TakeTurn(Caller caller)
    {
        caller.WorkAlone(Shape.Inside);
        long turns = TurnsOf(caller);
        Expect(caller.Index & 1, turns & 1, "Whose turn it is");
        Volatile.Write(ref TurnsOf(caller), turns + 1);
        return turns + 1;
    }

    private ref long TurnsOf(Caller caller) => ref _turns[((caller.Index / 2) + 1) * Stride];
}

internal sealed class EventTurns(Shape shape) : Turns(shape)
{
    private readonly ManualResetEventSlim[] _events = [.. Enumerable.Range(0, shape.Threads).Select(index => new ManualResetEventSlim(index % 2 == 0))];

    public override Outcome Attempt(Caller caller)
    {
        ref ManualResetEventSlim own = ref _events[caller.Index];
        if (!own.Wait(Shape.Timeout))
        {
            return Outcome.TimedOut;
        }

        if (caller.HasEnded)
        {
            return Outcome.Nothing;
        }

        long turns = TakeTurn(caller);
        if (Shape.Life > 0 && turns / 2 % Shape.Life == 0)
        {
            own = new ManualResetEventSlim(false);
        }
        else
        {
            own.Reset();
        }

        _events[caller.Index ^ 1].Set();
        return Outcome.Done;
    }

    public override void Leave(Caller caller) => _events[caller.Index ^ 1].Set();
}

/// <summary>A loop round <c>SpinOnce</c>, or <c>SpinUntil</c> if there is a timeout.</summary>
internal sealed class SpinTurns(Shape shape) : Turns(shape)
{
    public override Outcome Attempt(Caller caller)
    {
        if (Shape.HasTimeout && !SpinUntilTurn(caller))
        {
            return Outcome.TimedOut;
        }

        var spinner = default(SpinWait);
        while (!IsTurnOf(caller))
        {
            if (caller.HasEnded)
            {
                return Outcome.Nothing;
            }

            spinner.SpinOnce();
        }

        TakeTurn(caller);
        return Outcome.Done;
    }

    private bool SpinUntilTurn(Caller caller) => SpinWait.SpinUntil(() => IsTurnOf(caller) || caller.HasEnded, Shape.Timeout);
}
