namespace NormalizedSync.Tracing.Traces;

/// <summary>Charges each waiter's time, in one round of samples, to the code that holds what it waits for.</summary>
internal static class HolderFinder
{
    public static void Blame(Ledger ledger, HoldLog tasks, Dictionary<int, Sample> round, double from, double to, double scale)
    {
        Sample[]? holding = null;
        foreach (IGrouping<(ThreadStack Stack, int Owner), Sample> waiters in round.Values
            .Where(sample => sample.Waiting is { CanHaveHolder: true }).GroupBy(sample => (sample.Waiting!, sample.Owner)))
        {
            (ThreadStack waiting, int ownerId) = waiters.Key;
            holding ??= [.. round.Values.Where(sample => sample.Stack.Holds.Count > 0)];

            // The events' owner is out of date once it has released and another thread has entered without waiting. Its stack tells.
            ThreadStack? owner = round.TryGetValue(ownerId, out Sample sample) && (sample.Wait?.Lock is null || sample.Owner != ownerId) ? sample.Stack : null;
            List<(int Thread, Hold Hold)> holders = owner is not null && OwnersHold(owner, waiting) is { } known ? [(ownerId, known)] : [];
            bool isInferred = holders.Count == 0;
            if (isInferred)
            {
                holders = Infer(holding, waiting);
            }

            if (holders.Count == 0 && waiting is { IsBracketed: false, Suspects: [], Type: not WaitType.Queue } && owner?.UnseenHold is { } unseen)
            {
                holders = [(ownerId, unseen)];
            }

            SiteTotals site = ledger.SiteOf(waiting);
            double time = (to - from) * scale * waiters.Count();
            foreach ((int thread, Hold hold) in holders)
            {
                site.Holders.Add(new(hold, isInferred), time / holders.Count);
                ledger.AddHolding(site, thread, from, to);
            }

            // A permit may be with a suspended method, which is on no thread.
            Blame[] suspended = holders.Count == 0 && waiting.Instruction is { Callee.Acquires: not WaitType.None } take ? [.. tasks.Now(Loan.KeyOf(take, waiting.Owner))] : [];
            Array.ForEach(suspended, blame => site.Holders.Add(blame, time / suspended.Length));
        }
    }

    /// <summary>Notes the permits that threads have, for the tasks that wait for them.</summary>
    public static void Log(HoldLog tasks, ThreadStack stack, double from, double to)
    {
        foreach (Hold hold in stack.Holds.Where(hold => hold is { IsGuess: false, Acquire.Callee.Acquires: WaitType.Semaphore or WaitType.AsyncLock }))
        {
            tasks.Begin(Loan.KeyOf(hold.Acquire!, hold.Owner), new(hold, isInferred: true), from).To = to;
        }
    }

    /// <summary>The frame in which a thread that is known to own the lock has taken it.</summary>
    public static Hold? OwnersHold(ThreadStack owner, ThreadStack waiting)
    {
        Hold[] holds = [.. owner.Holds.Where(hold => hold.Acquire!.Callee.Acquires == waiting.Type)];

        // One object may be in fields of different names, so any lock will do where none has the waiter's field.
        return Array.Find(holds, hold => hold.Acquire!.Field == waiting.Instruction?.Field) ?? holds.FirstOrDefault();
    }

    // The threads that are between an acquire and a release of the same field. A writer is the cause if there is one, or else the readers.
    private static List<(int Thread, Hold Hold)> Infer(Sample[] holding, ThreadStack waiting)
    {
        List<(int Thread, Hold Hold)> holders = [];
        foreach (Sample sample in holding.Where(sample => sample.Waiting != waiting))
        {
            if (sample.Stack.Holds.FirstOrDefault(hold => !hold.IsGuess && IsSamePrimitive(hold, waiting)) is { } hold)
            {
                holders.Add((sample.Thread.Id, hold));
            }
        }

        List<(int Thread, Hold Hold)> writers = holders.FindAll(holder => !holder.Hold.Acquire!.Callee.IsReading);
        return writers.Count > 0 ? writers : holders;
    }

    // Where the IL names no field, as in lock (this), the class has to do.
    private static bool IsSamePrimitive(Hold hold, ThreadStack waiting) =>
        hold.Acquire!.Callee.Acquires == waiting.Type && hold.Acquire.Field == waiting.Instruction?.Field
        && (hold.Acquire.Field is not null || (waiting.Instruction is not null && hold.Owner == waiting.Owner));
}
