using System.Text.Json;

namespace NormalizedSync.Migration;

/// <summary>
/// Changes to files, all undone on disposal unless they were committed. A journal lists them before the first is made and is held open
/// until the end, so a later run can tell a killed transaction from a live one, and end it.
/// </summary>
internal sealed class Transaction : IDisposable
{
    public const string JournalName = ".normalized-sync-journal";

    // The journal's first byte. It is overwritten in place, which needs no free space.
    private const byte Open = (byte)'0';
    private const byte Committed = (byte)'1';

    private readonly List<Change> _changes;
    private FileStream? _journal;

    private Transaction(FileStream? journal, List<Change> changes) => (_journal, _changes) = (journal, changes);

    /// <summary>The files that are not as they were.</summary>
    public IEnumerable<string> Changed => _changes.Where(change => !change.IsAsBefore()).Select(change => change.Path);

    /// <summary>Writes the files, or none of them.</summary>
    /// <param name="folder">Where the journal goes.</param>
    /// <param name="files">The new texts.</param>
    /// <param name="watched">Files that another program may change or create meanwhile.</param>
    public static Transaction Begin(string folder, IReadOnlyList<TextFile> files, IEnumerable<string> watched)
    {
        Refuse(files.Where(file => File.Exists(file.Path) && new FileInfo(file.Path).IsReadOnly), "The files above are read-only. Make them writable, or check them out.");
        Refuse(files.Where(file => Change.HashOf(file.Path) != Change.Hash(file.Bytes)), "Another program has just changed the files above. Run the command again.");
        var written = files.Select(file => new Change(Paths.Real(file.Path), Change.Hash(file.Bytes), Change.Hash(file.Encode()))).ToList();
        var saved = watched.Select(Paths.Real).Distinct().Select(path => new Change(path, Change.HashOf(path), After: null)).ToList();
        if (written.Count + saved.Count == 0)
        {
            return new Transaction(null, []);
        }

        var journal = new FileStream(Path.Combine(folder, JournalName), FileMode.CreateNew, FileAccess.Write, FileShare.None, bufferSize: 0);
        var transaction = new Transaction(journal, [.. written, .. saved]);
        try
        {
            // Relative paths, since the folder may be moved or copied before the next run.
            transaction._changes.ForEach(change => change.Forget());
            journal.Write([Open, .. JsonSerializer.SerializeToUtf8Bytes(transaction._changes.Select(change => change with { Path = Path.GetRelativePath(folder, change.Path) }))]);
            journal.Flush(flushToDisk: true);
            saved.ForEach(change => change.Save());
            foreach (var (change, file) in written.Zip(files))
            {
                change.Stage(file.Encode());
            }

            written.ForEach(change => change.Swap());
            return transaction;
        }
        catch
        {
            transaction.Dispose();
            throw;
        }
    }

    /// <summary>Ends the transactions that were killed in the folder, below it or above it.</summary>
    public static void Recover(string folder, bool mayWrite, Action<string> tell)
    {
        var below = Paths.Walk(folder).Where(entry => entry.Name == JournalName).Select(entry => entry.FullName);
        foreach (var path in Paths.Upward(folder).Select(level => Path.Combine(level, JournalName)).Where(File.Exists).Union(below).ToList())
        {
            using var journal = OpenJournal(path);
            var isCommitted = journal.ReadByte() == Committed;
            var changes = Read(journal).ConvertAll(change => change with { Path = Path.GetFullPath(change.Path, Path.GetDirectoryName(path)!) });
            var written = changes.FindAll(change => change.After is not null);

            // Someone who has worked on in the converted files relies on the rest of the conversion.
            var isKept = isCommitted || (written.Exists(change => change.IsEdited()) && !written.Exists(change => change.IsAsBefore()));
            if (!isKept && !mayWrite && written.Exists(change => !change.IsAsBefore()))
            {
                throw new MigrationException($"An earlier migration was killed, as {path} shows. Run migrate without --dry-run, which first undoes it. Nothing was changed.");
            }

            // A lock file may have been updated since for a reason of its own.
            var kept = changes.FindAll(change => isKept || (change.After is null && File.Exists(change.Path) && File.ReadAllText(change.Path) is [_, ..] text
                && !text.Contains(Package.Id, StringComparison.Ordinal)));
            kept.ForEach(change => change.Forget());
            new Transaction(journal, [.. changes.Except(kept)]).Dispose();
            if (written.Count > 0)
            {
                tell($"An earlier migration was killed. {(isKept ? "It had written every file, and they are kept" : "Its changes are now undone")}.");
            }
        }
    }

    public void Commit()
    {
        _journal?.Seek(0, SeekOrigin.Begin);
        _journal?.WriteByte(Committed);
        _journal?.Flush(flushToDisk: true);
        try
        {
            _changes.ForEach(change => change.Forget());
            End(isDone: true);
        }
        catch (Exception failure) when (failure is IOException or UnauthorizedAccessException)
        {
            // The conversion stands, and the next run removes what is left.
            End(isDone: false);
        }
    }

    public void Dispose()
    {
        if (_journal is null)
        {
            return;
        }

        var (failures, isDone) = (new List<string?>(), true);
        foreach (var change in _changes)
        {
            try
            {
                failures.Add(change.Undo());
            }
            catch (Exception failure) when (failure is IOException or UnauthorizedAccessException)
            {
                failures.Add($"{change.Path}: {failure.Message} The next run tries again.");
                isDone = false;
            }
        }

        End(isDone);
        if (failures.OfType<string>().ToList() is [_, ..] left)
        {
            throw new MigrationException("The migration did not succeed. Every file was restored except those above.", left);
        }
    }

    private static FileStream OpenJournal(string path)
    {
        try
        {
            return new FileStream(path, FileMode.Open, FileAccess.Read, FileShare.None);
        }
        catch (IOException)
        {
            throw new MigrationException($"Another migration is running: it holds {path}. Nothing was changed.");
        }
    }

    private static List<Change> Read(FileStream journal)
    {
        try
        {
            return JsonSerializer.Deserialize<List<Change>>(journal) ?? [];
        }
        catch (JsonException)
        {
            // No file is touched before the journal is whole.
            return [];
        }
    }

    private static void Refuse(IEnumerable<TextFile> files, string message)
    {
        if (files.Select(file => file.Path).ToList() is [_, ..] paths)
        {
            throw new MigrationException(message + " Nothing was changed.", paths);
        }
    }

    private void End(bool isDone)
    {
        var journal = _journal;
        _journal = null;
        journal?.Dispose();
        if (isDone && journal is not null)
        {
            File.Delete(journal.Name);
        }
    }
}
