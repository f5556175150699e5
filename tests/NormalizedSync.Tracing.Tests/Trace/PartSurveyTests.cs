using System.Diagnostics.Tracing;
using System.Runtime.InteropServices;
using Microsoft.Diagnostics.NETCore.Client;
using NormalizedSync.Tracing.Traces;

namespace NormalizedSync.Tracing.Tests.Trace;

[NonParallelizable]
public class PartSurveyTests : TraceFixture
{
    private static readonly Guid EventPipeProviderId = new("92f528a6-f5b8-5160-a7ee-b33da7739e29");

    [Test]
    public async Task A_part_ends_with_its_session_and_not_with_its_rundown([Values(Child.Net8, Child.Net10)] string framework)
    {
        using FileStream file = File.Create(NewPath(".nettrace"));
        Part part = await RecordAsync(file, framework, withRundown: true);
        using var code = new CodeMap(path => path);
        double end = 0;
        _ = PartSurvey.Read(part, source => source.AllEvents += any => end = any.ProviderGuid == EventPipeProviderId ? any.TimeStampRelativeMSec : end);

        var survey = new PartSurvey(part, code, ticksPerSecond: 0, () => { });

        Assert.That((survey.HasRundown, survey.To), Is.EqualTo((true, end)));
    }

    // A day of --until-stall reads some 100,000 parts.
    [Test]
    [Platform("Linux", Reason = "It asks glibc what the process has allocated.")]
    public async Task Reading_a_part_again_and_again_keeps_no_native_memory()
    {
        const int Reads = 10_000;
        using FileStream file = File.Create(NewPath(".nettrace"));
        Part part = await RecordAsync(file, Child.Net10, withRundown: false);

        long before = AllocatedAfterReads(), after = AllocatedAfterReads();

        Assert.That((after - before) / Reads, Is.LessThan(1_000), "bytes for each read");

        long AllocatedAfterReads()
        {
            int events = 0;
            for (int i = 0; i < Reads; i++)
            {
                Assert.That(PartSurvey.Read(part, source => source.AllEvents += _ => events++), Is.Null);
            }

            Assert.That(events, Is.AtLeast(Reads));
            GC.Collect();
            GC.WaitForPendingFinalizers();
            return mallinfo2().InUse;
        }
    }

    private static async Task<Part> RecordAsync(FileStream file, string framework, bool withRundown)
    {
        using Child target = new Child(Plain(framework, "stuck")).Printed("ready");
        using EventPipeSession session = new DiagnosticsClient(int.Parse(target.Pid)).StartEventPipeSession([new("System.Runtime", EventLevel.Informational)], withRundown);
        await Task.WhenAll(session.EventStream.CopyToAsync(file), session.StopAsync(CancellationToken.None));
        await file.FlushAsync();
        return new(Role.Events, file.SafeFileHandle, 0, file.Length);
    }

    [DllImport("libc")]
    private static extern MallocInfo mallinfo2();

    [StructLayout(LayoutKind.Explicit, Size = 80)]
    private struct MallocInfo
    {
        [FieldOffset(56)]
        public long InUse;
    }
}
