using System.ComponentModel;
using System.Diagnostics;
using System.Security.Cryptography;

namespace NormalizedSync.Migration;

/// <summary>
/// One file of a transaction. It only ever changes by a rename, so it is whole at every moment. Its new text and its original lie beside
/// it, on the same file system, so putting the original back needs no free space.
/// </summary>
/// <param name="Path">The file.</param>
/// <param name="Before">The hash of the original, or null if there was none.</param>
/// <param name="After">The hash of what the migration writes, or null for a file that a restore may write.</param>
internal sealed record Change(string Path, string? Before, string? After)
{
    private string Staged => Beside("new");

    private string Original => Beside("original");

    public static string? Hash(byte[]? bytes) => bytes is null ? null : Convert.ToHexString(SHA256.HashData(bytes));

    public static string? HashOf(string path) => Hash(File.Exists(path) ? File.ReadAllBytes(path) : null);

    public bool IsAsBefore() => HashOf(Path) == Before;

    /// <summary>Whether someone has changed what the migration wrote.</summary>
    public bool IsEdited() => After is not null && HashOf(Path) is { } now && now != Before && now != After && (Before is null || File.Exists(Original));

    /// <summary>Copies a file that another program may write.</summary>
    public void Save()
    {
        if (Before is not null)
        {
            Write(Original, File.ReadAllBytes(Path));
        }
    }

    public void Stage(byte[] bytes) => Write(Staged, bytes);

    public void Swap()
    {
        if (Before is null)
        {
            File.Move(Staged, Path);
        }
        else
        {
            File.Replace(Staged, Path, Original);
        }
    }

    /// <summary>Gives null, or why the file is not as it was.</summary>
    public string? Undo()
    {
        if (IsEdited())
        {
            return $"{Path}: it was edited after the conversion, and that edit is kept.{(Before is null ? "" : $" Its original is {Original}")}";
        }

        if (Before is null)
        {
            Delete(Path);
        }
        else if (!IsAsBefore() && HashOf(Original) == Before)
        {
            File.Move(Original, Path, overwrite: true);

            // Or an incremental build would keep the assembly that it made of the converted file.
            File.SetLastWriteTimeUtc(Path, DateTime.UtcNow);
        }

        Forget();
        return null;
    }

    public void Forget()
    {
        Delete(Staged);
        Delete(Original);
    }

    private static void Delete(string path)
    {
        if (File.Exists(path))
        {
            File.Delete(path);
        }
    }

    private string Beside(string role) => System.IO.Path.Combine(System.IO.Path.GetDirectoryName(Path)!, $".{System.IO.Path.GetFileName(Path)}.nsync-{role}");

    private void Write(string copy, byte[] bytes)
    {
        using var stream = new FileStream(copy, FileMode.CreateNew, FileAccess.Write, FileShare.None, bufferSize: 0);
        if (Before is not null && !OperatingSystem.IsWindows())
        {
            KeepOwner(copy);
            File.SetUnixFileMode(stream.SafeFileHandle, File.GetUnixFileMode(Path));
        }

        stream.Write(bytes);
        stream.Flush(flushToDisk: true);
    }

    // Root in a container must not take over the files of a mounted checkout. .NET has no call for owners.
    private void KeepOwner(string copy)
    {
        try
        {
            using var chown = OperatingSystem.IsLinux() && Environment.IsPrivilegedProcess
                ? Process.Start(new ProcessStartInfo("chown", ["--reference", Path, copy]) { RedirectStandardError = true })
                : null;
            chown?.StandardError.ReadToEnd();
            chown?.WaitForExit();
        }
        catch (Win32Exception)
        {
            // Without chown the file belongs to root, as the build's own output does.
        }
    }
}
