using System.Text;
using System.Text.Json;
using System.Xml;

namespace NormalizedSync.Migration;

internal static class Temporary
{
    /// <summary>Gives the work a temporary folder, and turns its trouble with a file into a message.</summary>
    public static async Task<T> UseAsync<T>(Func<string, Task<T>> work)
    {
        // A project may name a code page for its source.
        Encoding.RegisterProvider(CodePagesEncodingProvider.Instance);
        var scratch = Create();
        try
        {
            return await work(scratch.FullName);
        }
        catch (Exception failure) when (failure is IOException or UnauthorizedAccessException or XmlException or JsonException)
        {
            throw new MigrationException($"{failure.Message.TrimEnd('.')}. Nothing was changed.");
        }
        finally
        {
            scratch.Delete(recursive: true);
        }
    }

    /// <summary>Writes an embedded file below the folder, and gives its path.</summary>
    public static string Unpack(string resource, string folder)
    {
        using var file = File.Create(WithFolder(Path.Combine(folder, resource)));
        typeof(Temporary).Assembly.GetManifestResourceStream(resource)!.CopyTo(file);
        return file.Name;
    }

    /// <summary>Creates the folder of a file that is about to be written.</summary>
    public static string WithFolder(string file)
    {
        Directory.CreateDirectory(Path.GetDirectoryName(file)!);
        return file;
    }

    private static DirectoryInfo Create()
    {
        try
        {
            return Directory.CreateTempSubdirectory("normalized-sync-");
        }
        catch (Exception failure) when (failure is IOException or UnauthorizedAccessException)
        {
            throw new MigrationException(
                $"Cannot create a temporary folder in {Path.GetTempPath()}. Set {(OperatingSystem.IsWindows() ? "TMP" : "TMPDIR")} to a folder that you can write to. Nothing was changed.");
        }
    }
}
