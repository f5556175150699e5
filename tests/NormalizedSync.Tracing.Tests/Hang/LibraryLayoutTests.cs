using System.IO.Compression;
using System.Reflection;
using System.Runtime.Loader;
using NormalizedSync.Tracing.Hangs;

namespace NormalizedSync.Tracing.Tests.Hang;

/// <summary>The private names and ordinals that <see cref="LibraryLayout"/> reads. To change one in the library, teach it both versions.</summary>
[TestFixture(false)]
[TestFixture(true)]
internal sealed class LibraryLayoutTests(bool isReleased)
{
    private Assembly Library => field ??= isReleased ? new AssemblyLoadContext("released").LoadFromStream(new MemoryStream(Released())) : typeof(NormalizedLock).Assembly;

    /// <summary>The library of the package in nuget/baseline.</summary>
    public static byte[] Released()
    {
        using ZipArchive package = ZipFile.OpenRead(Directory.GetFiles(FindingsTests.InRepository("nuget/baseline"), "*.nupkg").Single());
        using Stream library = package.GetEntry("lib/net10.0/NormalizedSync.dll").Open();
        using var bytes = new MemoryStream();
        library.CopyTo(bytes);
        return bytes.ToArray();
    }

    [TestCase("NormalizedLock", "_state <Name>k__BackingField _queue._line.First.Next _queue.Target")]
    [TestCase("NormalizedReaderWriterLockSlim", "_state <Name>k__BackingField _queue _owner _writes _firstReader _id")]
    [TestCase("NormalizedSemaphoreSlim", "_state <Name>k__BackingField _queue _maxCount")]
    [TestCase("NormalizedManualResetEventSlim", "_state <Name>k__BackingField _queue")]
    [TestCase("NormalizedAsyncLock", "_state <Name>k__BackingField _queue _generation _takenAt.<File>k__BackingField _takenAt.<Line>k__BackingField _takenAt.<Member>k__BackingField")]
    [TestCase("NormalizedAsyncLock+Scope", "_lock _generation")]
    [TestCase("Waiting.ThreadWaiter", "Queue _status Mode Since ThreadId")]
    [TestCase("Waiting.ThreadRecord", "Id Thread Reads._table.LockId")]
    [TestCase("Platform.CurrentThread", "t_onlyRead")]
    public void The_fields_are_there(string type, string paths)
    {
        foreach (string path in paths.Split(' '))
        {
            Assert.That(path.Split('.').Aggregate(Library.GetType("NormalizedSync." + type), FieldType), Is.Not.Null, path);
        }
    }

    [TestCase("WaiterStatus", "Parked", LibraryLayout.FirstWaitingStatus)]
    [TestCase("WaitMode", "Shared", LibraryLayout.SharedMode)]
    [TestCase("WaitMode", "Upgradeable", LibraryLayout.UpgradeableMode)]
    public void The_ordinals_are_the_same(string type, string name, int value) =>
        Assert.That(Convert.ToInt32(Enum.Parse(Library.GetType("NormalizedSync.Waiting." + type, throwOnError: true), name)), Is.EqualTo(value));

    private static Type FieldType(Type owner, string name) => owner is null ? null
        : (owner.GetElementType() ?? owner).GetField(name, BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static)?.FieldType ?? FieldType(owner.BaseType, name);
}
