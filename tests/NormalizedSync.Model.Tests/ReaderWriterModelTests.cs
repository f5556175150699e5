using System.Collections.Concurrent;
using static NormalizedSync.Model.Tests.Arguments;
using static NormalizedSync.Model.Tests.Steps<NormalizedSync.Tests.IReaderWriterLock>;

namespace NormalizedSync.Model.Tests;

internal sealed class ReaderWriterModelTests
{
    private const int Threads = 3;

    [TestCase(ReaderWriterKind.Ours, 400)]
    [TestCase(ReaderWriterKind.OursWarmed, 200)]
    public void Three_threads_see_the_same_results_as_on_ReaderWriterLockSlim(ReaderWriterKind ours, int sequences)
    {
        var modes = Gen.Frequency((2, Gen.Const(Mode.Read)), (3, Gen.Enum<Mode>()));
        var calls = Gen.Frequency(
            (30, Ask(modes.Select(Milliseconds), (gate, call) => gate.TryEnter(call.Item1, call.Item2))),
            (10, Ask(modes.Select(Span), (gate, call) => gate.TryEnter(call.Item1, call.Item2))),
            (30, Do(modes, EnterIfPossible)),
            (20, Do(modes, (gate, mode) => gate.Exit(mode))),
            (20, Do(Gen.Int[0, 5], ExitOneThatIsHeld)),
            (5, Do(gate => gate.Exit(gate.Held()))),
            (1, Do(gate => gate.Dispose())));
        var steps = Gen.Frequency((1, Gen.Const(0)), (1, Gen.Int[0, Threads - 1])).Select(calls, (thread, call) =>
            new Step<Subject>($"thread {thread}: {call.Text}", subject => subject.On(thread, gate => $"{call.Outcome(gate)}, holds {gate.Held()}")));
        using BlockingCollection<Task> first = [], second = [];
        BlockingCollection<Task>[] queues = [first, second];
        Worker[] others = [.. queues.Select(queue => Worker.Start(() =>
        {
            foreach (var call in queue.GetConsumingEnumerable())
            {
                call.RunSynchronously();
            }
        }))];

        try
        {
            new Oracle<Subject>(subject => subject.State, steps) { Sequences = sequences, MaxSteps = 40 }
                .AssertAgreement(Gen.Enum<LockRecursionPolicy>(), (side, policy) => new Subject((side == Side.Bcl ? ReaderWriterKind.Bcl : ours).NewLock(policy), queues));
        }
        finally
        {
            Array.ForEach(queues, queue => queue.CompleteAdding());
            Worker.JoinAll(others);
        }
    }

    private static void EnterIfPossible(IReaderWriterLock gate, Mode mode)
    {
        if (gate.ExitIf(mode, gate.TryEnter(mode, 0)))
        {
            gate.Enter(mode);
        }
    }

    private static void ExitOneThatIsHeld(IReaderWriterLock gate, int index)
    {
        if (gate.Held() is { Length: > 0 } held)
        {
            gate.Exit((Mode)held[index % held.Length]);
        }
    }

    /// <summary>A lock and the lasting threads that use it. Thread 0 is the test's own.</summary>
    private sealed class Subject(IReaderWriterLock gate, BlockingCollection<Task>[] queues) : IDisposable
    {
        public object State => (gate.CurrentReadCount, gate.Waiting(), gate.Held());

        public string On(int thread, Func<IReaderWriterLock, string> body)
        {
            if (thread == 0)
            {
                return body(gate);
            }

            var call = new Task<string>(() => body(gate));
            queues[thread - 1].Add(call);
            return Task.WaitAny([call], Patience.Limit) == 0 ? call.GetAwaiter().GetResult() : throw new TimeoutException($"Thread {thread} hangs.");
        }

        /// <summary>The threads go on to the next lock, so they leave this one.</summary>
        public void Dispose()
        {
            for (int thread = 0; thread < Threads; thread++)
            {
                On(thread, held =>
                {
                    held.Exit(held.Held());
                    return "";
                });
            }
        }
    }
}
