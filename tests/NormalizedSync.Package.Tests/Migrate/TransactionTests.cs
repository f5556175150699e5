using System.Reflection;

namespace NormalizedSync.Migration.Tests;

[FixtureLifeCycle(LifeCycle.InstancePerTestCase)]
public sealed class TransactionTests : IDisposable
{
    private static readonly string[] s_original = ["A.cs: old a", "B.cs: old b", "packages.lock.json: old lock"];
    private static readonly string[] s_converted = ["A.cs: new", "B.cs: new", "C.cs: new", "packages.lock.json: NormalizedSync"];

    private readonly Scratch _scratch = new();
    private readonly List<string> _told = [];
    private readonly List<TextFile> _files;

    public TransactionTests()
    {
        _scratch.Write("packages.lock.json", "old lock");
        TextFile[] files = [TextFile.Read(_scratch.Write("A.cs", "old a")), TextFile.Read(_scratch.Write("sub/B.cs", "old b")), TextFile.New(_scratch.PathOf("C.cs"))];
        _files = [.. files.Select(file => file with { Text = "new" })];
    }

    public void Dispose() => _scratch.Dispose();

    [TestCase(true)]
    [TestCase(false)]
    public void It_ends_with_all_changes_or_none_and_leaves_nothing_behind(bool commits)
    {
        using (var transaction = Begin())
        {
            if (commits)
            {
                transaction.Commit();
            }
        }

        Assert.That(_scratch.Contents(), Is.EquivalentTo(commits ? s_converted : s_original));
    }

    [Test]
    public void A_write_that_fails_changes_no_file()
    {
        _files.Add(TextFile.New(_scratch.PathOf("absent/D.cs")));

        Assert.That(Begin, Throws.InstanceOf<IOException>());
        Assert.That(_scratch.Contents(), Is.EquivalentTo(s_original));
    }

    [Test]
    [Platform(Exclude = "Win")]
    [System.Runtime.Versioning.UnsupportedOSPlatform("windows")]
    public void A_file_is_replaced_and_never_written_in_place_and_keeps_its_mode_and_its_links()
    {
        const UnixFileMode Mode = UnixFileMode.UserRead | UnixFileMode.UserWrite | UnixFileMode.GroupWrite;
        File.SetUnixFileMode(_files[0].Path, Mode);
        var link = File.CreateSymbolicLink(_scratch.PathOf("Link.cs"), "A.cs");
        using var reader = new StreamReader(_files[0].Path);
        _files[0] = _files[0] with { Path = link.FullName };

        using var transaction = Begin();
        transaction.Commit();

        Assert.That((reader.ReadToEnd(), File.ReadAllText(_scratch.PathOf("A.cs"))), Is.EqualTo(("old a", "new")));
        Assert.That((File.GetUnixFileMode(_scratch.PathOf("A.cs")), new FileInfo(link.FullName).LinkTarget), Is.EqualTo((Mode, "A.cs")));
    }

    [TestCase(".")]
    [TestCase("sub")]
    public void The_next_run_undoes_a_killed_one_from_the_originals_on_disk(string folder)
    {
        Kill(Begin());

        Transaction.Recover(_scratch.PathOf(folder), mayWrite: true, _told.Add);

        Assert.That(_scratch.Contents(), Is.EquivalentTo(s_original));
        Assert.That(_told.Single(), Does.Contain("undone"));
    }

    [Test]
    public void It_undoes_one_that_was_killed_between_two_files()
    {
        Kill(Begin());
        File.Move(_scratch.PathOf("sub/.B.cs.nsync-original"), _scratch.PathOf("sub/B.cs"), overwrite: true);
        _scratch.Write("sub/.B.cs.nsync-new", "ne");

        Transaction.Recover(_scratch.Folder, mayWrite: true, _told.Add);

        Assert.That(_scratch.Contents(), Is.EquivalentTo(s_original));
    }

    [TestCase("")]
    [TestCase("0[{\"Path\":\"A.c")]
    public void A_journal_that_was_cut_short_is_dropped(string journal)
    {
        _scratch.Write(Transaction.JournalName, journal);

        Transaction.Recover(_scratch.Folder, mayWrite: false, _told.Add);

        Assert.That(_scratch.Contents(), Is.EquivalentTo(s_original));
    }

    [Test]
    public void A_killed_conversion_that_someone_has_worked_on_is_kept()
    {
        Kill(Begin());
        _scratch.Write("A.cs", "mine");

        Transaction.Recover(_scratch.Folder, mayWrite: true, _told.Add);

        Assert.That(_scratch.Contents(), Is.EquivalentTo(s_converted.Skip(1).Append("A.cs: mine")));
    }

    [Test]
    public void An_edit_during_a_build_that_fails_is_kept_with_its_original()
    {
        var transaction = Begin();
        _scratch.Write("A.cs", "mine");

        Assert.That(transaction.Dispose, Throws.TypeOf<MigrationException>());
        Assert.That(_scratch.Contents(), Is.EquivalentTo(s_original.Skip(1).Concat(["A.cs: mine", ".A.cs.nsync-original: old a"])));
    }

    [Test]
    public void Neither_a_dry_run_nor_a_run_beside_a_live_one_undoes_anything()
    {
        var transaction = Begin();

        Assert.That(() => Transaction.Recover(_scratch.Folder, mayWrite: true, _told.Add), Throws.Exception.Message.Contains("Another migration is running"));
        Kill(transaction);
        Assert.That(() => Transaction.Recover(_scratch.Folder, mayWrite: false, _told.Add), Throws.Exception.Message.Contains("without --dry-run"));
        Assert.That(_scratch.Contents(), Is.SupersetOf(s_converted));
    }

    // All that the end of a process does to a transaction is to close its journal.
    private static void Kill(Transaction transaction) =>
        ((IDisposable)typeof(Transaction).GetField("_journal", BindingFlags.NonPublic | BindingFlags.Instance).GetValue(transaction)).Dispose();

    private Transaction Begin()
    {
        var transaction = Transaction.Begin(_scratch.Folder, _files, [_scratch.PathOf("packages.lock.json")]);
        _scratch.Write("packages.lock.json", "NormalizedSync");
        return transaction;
    }
}
