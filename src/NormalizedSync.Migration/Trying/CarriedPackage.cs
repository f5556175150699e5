using NormalizedSync.Analyzers.Migration;

namespace NormalizedSync.Migration;

/// <summary>The tool's own copy of the package's files. With it a trial needs no feed, and puts nothing into NuGet's cache.</summary>
internal static class CarriedPackage
{
    /// <summary>Lays the files out as in NuGet's cache, and gives the package's own folder.</summary>
    public static string Unpack(string cache)
    {
        var folder = Package.FolderIn(cache);
        foreach (var resource in typeof(CarriedPackage).Assembly.GetManifestResourceNames().Where(name => name.Contains('/')))
        {
            Temporary.Unpack(resource, folder);
        }

        var analyzers = typeof(ConversionNames).Assembly.Location;
        File.Copy(analyzers, Temporary.WithFolder(Path.Combine(folder, "analyzers", "dotnet", "cs", Path.GetFileName(analyzers))));
        return folder;
    }
}
