using System.Globalization;
using Microsoft.Diagnostics.NETCore.Client;
using Microsoft.Diagnostics.Runtime;
using NormalizedSync.Tracing.Hangs;

namespace NormalizedSync.Tracing.Tests.Hang;

internal sealed class DumpFileTests : IDisposable
{
    private readonly DirectoryInfo _files = Directory.CreateTempSubdirectory();
    private readonly TemporaryFolder _folder = new();

    private string Whole => Named("whole.dmp");

    [OneTimeSetUp]
    public void TakeDumps()
    {
        // A dump has the whole of every stack, so small ones keep it quick.
        using var target = new Child(Child.Scenario(Child.Net10, "ManyHangs"), ("DOTNET_Thread_DefaultStackSize", "80000"));
        var client = new DiagnosticsClient(int.Parse(target.Printed("ready").Pid, CultureInfo.InvariantCulture));
        client.WriteDump(DumpType.WithHeap, Whole);
        client.WriteDump(DumpType.Normal, Named("mini.dmp"));
    }

    public void Dispose()
    {
        _folder.Dispose();
        _files.Delete(recursive: true);
    }

    [Test]
    public void A_dump_is_read_after_its_process_has_gone_and_is_kept()
    {
        HangRun run = HangRun.Of(_folder, Whole);
        Assert.That(run.ExitCode, Is.EqualTo(1), run.Errors);
        Assert.That(run.Finding("Shop._stock"), Does.StartWith("Deadlock of 5 threads").And.Contain("Deadlocks.cs:"));
        Assert.That(run.Output, Does.Contain("waits for Shop._catalog to read (at least "));
        Assert.That(run.Errors, Does.Not.Contain("Pausing"));
        Assert.That(Whole, Does.Exist);
    }

    [TestCase(100)]
    [TestCase(1 << 20)]
    [Platform("Linux")]
    public void A_file_that_is_cut_off_gets_one_line(int length)
    {
        byte[] start = new byte[length];
        using (FileStream whole = File.OpenRead(Whole))
        {
            whole.ReadExactly(start);
        }

        File.WriteAllBytes(Named("cut.dmp"), start);
        HangRun.Of(_folder, Named("cut.dmp")).AssertOneError("cut.dmp is cut off");
    }

    [TestCase("its end")]
    [TestCase("its heap")]
    [TestCase("a stack")]
    [Platform("Linux")]
    public void A_dump_with_zeros_in_it_gets_one_line(string place)
    {
        byte[] dump = File.ReadAllBytes(Whole);
        if (place == "its end")
        {
            Array.Clear(dump, dump.Length - (dump.Length / 100), dump.Length / 100);
        }
        else
        {
            // The place is found in the file by the bytes that it has in the process.
            using DataTarget target = DataTarget.LoadDump(Whole, DebuggingLibrary.Options);
            using ClrRuntime runtime = target.ClrVersions[0].CreateRuntime();
            byte[] bytes = new byte[4096];
            _ = target.DataReader.Read(place == "its heap" ? runtime.Heap.Segments.MaxBy(segment => segment.Length).Start : runtime.Threads[0].EnumerateStackTrace().First().StackPointer, bytes);
            Array.Clear(dump, dump.AsSpan().IndexOf(bytes), bytes.Length);
        }

        File.WriteAllBytes(Named("zeros.dmp"), dump);
        HangRun.Of(_folder, Named("zeros.dmp")).AssertOneError("damaged");
    }

    [Test]
    public void A_dump_without_the_heap_gets_one_line() => HangRun.Of(_folder, Named("mini.dmp")).AssertOneError("lacks the heap");

    [TestCase("", "is empty")]
    [TestCase("MDMP", "is not a process dump")]
    [TestCase("{ \"results\": [] }", "is not a process dump")]
    public void A_foreign_file_gets_one_line(string content, string error)
    {
        File.WriteAllText(Named("foreign"), content);
        HangRun.Of(_folder, Named("foreign")).AssertOneError(error);
    }

    [TestCase("For a process, use -p 4242", "4242")]
    [TestCase("is a folder", ".")]
    [TestCase("Name either a process")]
    [TestCase("Name either a process", "-p", "1", "a.dmp")]
    public void A_wrong_command_line_gets_one_line(string error, params string[] arguments) => HangRun.Of(_folder, arguments).AssertOneError(error);

    private string Named(string name) => Path.Combine(_files.FullName, name);
}
