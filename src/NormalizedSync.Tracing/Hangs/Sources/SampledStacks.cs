using System.Diagnostics.Tracing;
using Microsoft.Diagnostics.NETCore.Client;
using Microsoft.Diagnostics.Tracing;
using Microsoft.Diagnostics.Tracing.Etlx;

namespace NormalizedSync.Tracing.Hangs;

/// <summary>The last resort, for a process whose memory cannot be read: the runtime's own sampler gives the threads' stacks, and no objects.</summary>
internal static class SampledStacks
{
    private const string Sampler = "Microsoft-DotNETCore-SampleProfiler";

    public static WaitGraph Read(TargetProcess target, TimeSpan duration, string reason)
    {
        using var folder = new TemporaryDump();
        string path = folder.PathOf("stacks.nettrace");
        try
        {
            using (EventPipeSession session = target.Client.StartEventPipeSession(new EventPipeProvider(Sampler, EventLevel.Informational)))
            using (FileStream file = File.Create(path))
            {
                Task copying = session.EventStream.CopyToAsync(file);
                Thread.Sleep(duration);
                session.StopAsync(CancellationToken.None).WaitAsync(TargetProcess.AnswerLimit).GetAwaiter().GetResult();
                copying.GetAwaiter().GetResult();
            }

            using var log = new TraceLog(TraceLog.CreateFromEventPipeDataFile(path));
            Dictionary<(WaitKind, int), Resource> resources = [];
            List<Party> threads = [.. log.Events.Where(sample => sample.ProviderName == Sampler).Select(sample => (sample.ThreadID, Stack: sample.CallStack()))
                .GroupBy(sample => sample.ThreadID, sample => sample.Stack).Select(thread => PartyOf(thread.Key, [.. thread], target.Pid, resources))];
            return threads.Count == 0 ? throw new TracingException($"{reason} Its runtime has no sampler either, as under NativeAOT.")
                : new(threads) { Runtime = target.Runtime.ToString(), Gaps = { $"{reason} These are only its threads' stacks, from the sampler: no holders, no tasks and no lines." } };
        }
        catch (Exception failure) when (TargetProcess.IsConnectionError(failure) || failure is FormatException or FastSerialization.SerializationException)
        {
            throw new TracingException($"{reason} Its stacks could not be sampled either: {failure.Message}");
        }
    }

    private static Party PartyOf(int thread, List<TraceCallStack?> samples, int pid, Dictionary<(WaitKind, int), Resource> resources)
    {
        List<Frame> frames = [];
        for (TraceCallStack? frame = samples[^1]; frame is not null; frame = frame.Caller)
        {
            string name = frame.CodeAddress.FullMethodName.Split('(')[0];
            int dot = name.Contains("..", StringComparison.Ordinal) ? name.LastIndexOf("..", StringComparison.Ordinal) : name.LastIndexOf('.');
            var member = new Member(name[..Math.Max(dot, 0)], name[(dot + 1)..]);
            frames.Add(new(member, Origin.Of(member.Type, null)));
        }

        using var code = new ProgramCode();
        bool isStill = samples.TrueForAll(sample => sample?.CallStackIndex == samples[^1]?.CallStackIndex);
        var party = new Party(PartyKind.Thread) { OSThreadId = (uint)thread, IsMain = thread == pid, Stack = code.Describe(frames), IsUsers = frames.Exists(frame => frame.IsUser), IsStill = isStill };
        WaitKind? kind = frames.TakeWhile(frame => frame.Member.IsThreading).Select(frame => frame.Member.BlocksOn).LastOrDefault(kind => kind is not null) ?? (isStill ? WaitKind.Unknown : null);
        if (kind is not null)
        {
            (WaitKind, int) key = (kind, party.Stack.Aggregate(0, HashCode.Combine));
            Resource resource = resources.GetValueOrDefault(key) ?? (resources[key] = new(kind) { IsSignal = kind.Type is not (WaitType.Lock or WaitType.ReaderWriterLock) });
            resource.IsLasting &= isStill;
            party.Await(new(resource, MayTimeOut: true));
        }

        return party;
    }
}
