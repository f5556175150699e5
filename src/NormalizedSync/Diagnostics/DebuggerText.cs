namespace NormalizedSync.Diagnostics;

/// <summary>What a debugger shows for a primitive. It takes no guard, since a stopped thread may hold it.</summary>
internal static class DebuggerText
{
    public static string Of(IWaitable primitive, string state, bool isDisposed = false, int tasks = 0)
    {
        List<WaitSnapshot> waits = WaitSnapshot.All().FindAll(wait => wait.Target == primitive);
        return $"{WaitSubject.Of(primitive)}: {state}{(isDisposed ? ", disposed" : "")}{List("waiting", forPulse: false)}{List("waiting for a pulse", forPulse: true)}"
            + (tasks == 0 ? "" : $"; {Wording.Count(tasks, "task")} waiting");

        string List(string title, bool forPulse) =>
            waits.FindAll(wait => (wait.Subject.Kind == WaitKind.Pulse) == forPulse).ConvertAll(Describe) is { Count: > 0 } threads
                ? $"; {title}: {Wording.Threads(threads)}"
                : "";
    }

    public static string Holder(nint id)
    {
        Thread? thread = ThreadRecord.Find(id)?.Thread;
        return $"held by {Wording.Thread(thread?.Name, ThreadRecord.ManagedThreadIdOf(id))}{(thread is { IsAlive: true } ? "" : ", which has ended")}";
    }

    private static ReportedThread Describe(WaitSnapshot wait) => wait.Describe(wait.Since);
}
