using System.Collections.Concurrent;
using System.Text.Json;

namespace NormalizedSync.Tracing;

/// <summary>Whose code it is: the user's, the platform's, or that of a <paramref name="Package"/>, which is named with its version.</summary>
internal sealed record Origin(string? Package, bool IsPlatform = false)
{
    public static readonly Origin User = new(Package: null);

    /// <summary>The runtime, Microsoft's libraries, and this library.</summary>
    public static readonly Origin Platform = new(null, IsPlatform: true);

    private static readonly ConcurrentDictionary<string, Origin> s_modules = [];
    private static readonly ConcurrentDictionary<string, Manifest> s_folders = [];

    /// <param name="type">With its namespace. Routing puts a System.Threading.Monitor into the program's own assembly.</param>
    /// <param name="modulePath">Null if it is not known.</param>
    public static Origin Of(string type, string? modulePath) =>
        type is "" or "ILStubClass" || type.StartsWith("System.", StringComparison.Ordinal) ? Platform
        : Path.GetExtension(modulePath) is ".dll" or ".exe" ? OfModule(modulePath!)
        : HasPlatformName(type) || new Member(type, "").IsThreading ? Platform : User;

    public static Origin OfModule(string path) => s_modules.GetOrAdd(path, static path =>
    {
        // A program may be named Microsoft.Something, and then has its symbols beside it.
        string name = FileName(path);
        if (name is "NormalizedSync.dll" or "netstandard.dll" or "mscorlib.dll" || (HasPlatformName(name) && !File.Exists(Path.ChangeExtension(path, ".pdb"))))
        {
            return Platform;
        }

        // A test adapter is copied by its package's build files, and so is not listed. It is named after the package.
        Manifest manifest = s_folders.GetOrAdd(Path.GetDirectoryName(path) ?? "", Manifest.Read);
        return manifest.Files.GetValueOrDefault(name)
            ?? manifest.Packages.Where(package => Squeeze(name).StartsWith(package.Key, StringComparison.OrdinalIgnoreCase)).OrderBy(package => package.Key.Length).LastOrDefault().Value
            ?? User;
    });

    /// <summary>The path may be from another operating system.</summary>
    public static string FileName(string path) => path[(path.AsSpan().LastIndexOfAny('/', '\\') + 1)..];

    private static bool HasPlatformName(string name) =>
        name.Split('.', '+')[0] is "System" or "Microsoft" or "Interop" or "Internal" || name.StartsWith("FSharp.Core.", StringComparison.Ordinal);

    private static string Squeeze(string name) => name.Replace(".", "", StringComparison.Ordinal);

    /// <summary>What the .deps.json files of a folder say.</summary>
    private sealed record Manifest(Dictionary<string, Origin> Files, Dictionary<string, Origin> Packages)
    {
        public static Manifest Read(string folder)
        {
            var manifest = new Manifest([], []);
            foreach (string path in ModuleFile.Try(() => ModuleFile.IsLocal(folder) ? Directory.GetFiles(folder, "*.deps.json") : null) ?? [])
            {
                _ = ModuleFile.Try(() => manifest.Add(path));
            }

            return manifest;
        }

        private bool Add(string path)
        {
            using Stream file = ModuleFile.OpenRead(path) ?? Stream.Null;
            using var json = JsonDocument.Parse(file);
            foreach (JsonProperty library in json.RootElement.GetProperty("targets").EnumerateObject().SelectMany(target => target.Value.EnumerateObject()))
            {
                string? type = json.RootElement.GetProperty("libraries").GetProperty(library.Name).GetProperty("type").GetString();
                Origin origin = type switch { "package" => new(library.Name.Replace('/', ' ')), "runtimepack" => Platform, _ => User };
                if (origin.Package is not null)
                {
                    Packages[Squeeze(library.Name.Split('/')[0])] = origin;
                }

                foreach (JsonProperty asset in library.Value.TryGetProperty("runtime", out JsonElement assets) ? assets.EnumerateObject().ToArray() : [])
                {
                    Files[FileName(asset.Name)] = origin;
                }
            }

            return true;
        }
    }
}
