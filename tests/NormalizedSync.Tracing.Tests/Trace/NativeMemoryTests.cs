using System.Diagnostics.Tracing;
using System.Runtime.InteropServices;
using Microsoft.Diagnostics.NETCore.Client;
using NormalizedSync.Tracing.Traces;

namespace NormalizedSync.Tracing.Tests.Trace;

[NonParallelizable]
[Platform("Linux", Reason = "It asks glibc what the process has allocated.")]
public class NativeMemoryTests : TraceFixture
{
    // A day of --until-stall reads some 100,000 parts.
    [Test]
    public async Task Reading_a_part_again_and_again_keeps_no_native_memory()
    {
        const int Reads = 10_000;
        using FileStream file = File.Create(NewPath(".nettrace"));
        using (Child target = new Child(Plain(Child.Net10, "stuck")).Printed("ready"))
        {
            using EventPipeSession session = new DiagnosticsClient(int.Parse(target.Pid)).StartEventPipeSession([new("System.Runtime", EventLevel.Informational)], requestRundown: false);
            await Task.WhenAll(session.EventStream.CopyToAsync(file), session.StopAsync(CancellationToken.None));
        }

        await file.FlushAsync();
        var part = new Part(Role.Events, file.SafeFileHandle, 0, file.Length);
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

    [DllImport("libc")]
    private static extern MallocInfo mallinfo2();

    [StructLayout(LayoutKind.Explicit, Size = 80)]
    private struct MallocInfo
    {
        [FieldOffset(56)]
        public long InUse;
    }
}
