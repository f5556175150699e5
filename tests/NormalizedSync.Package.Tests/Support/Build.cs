using System.Text.RegularExpressions;

namespace NormalizedSync.Package.Tests;

/// <summary>One run of <c>dotnet build</c> over several consumers. One that fails does not stop the others.</summary>
internal sealed partial class Build
{
    private readonly string _dotnet;
    private readonly Command _build;

    private Build(string dotnet, string folder, Command build) => (_dotnet, Folder, _build) = (dotnet, folder, build);

    public string Folder { get; }

    public static Build Of(params Consumer[] consumers) => With(Child.Dotnet, consumers);

    public static Build With(string dotnet, params Consumer[] consumers)
    {
        var folder = Directory.CreateDirectory(Path.Combine(Feed.Root, Path.GetRandomFileName())).FullName;
        Array.ForEach(consumers, consumer => consumer.WriteTo(folder));
        File.WriteAllText(Path.Combine(folder, "All.proj"), $"""
            <Project DefaultTargets="Build">
              <ItemGroup><Consumer Include="{string.Join(';', consumers.Select(consumer => consumer.ProjectFile))}" /></ItemGroup>
              <Target Name="Restore"><MSBuild Projects="@(Consumer)" Targets="Restore" /></Target>
              <Target Name="Build"><MSBuild Projects="@(Consumer)" BuildInParallel="true" /></Target>
            </Project>
            """);
        return new Build(dotnet, folder, Command.Run(dotnet, folder, "build", "All.proj", "-tl:off"));
    }

    public string PathOf(Consumer consumer, string extension = ".dll") => Path.Combine(Folder, consumer.Name, "bin", consumer.Name + extension);

    /// <summary>Asserts a consumer's warnings and errors, such as "error NSYNC201", and that it was built unless one is an error.</summary>
    public void Reports(Consumer consumer, params string[] expected)
    {
        Assert.That(Messages(consumer).Select(line => Diagnostic().Match(line).Value), Is.EquivalentTo(expected), _build.Output);
        var built = File.Exists(PathOf(consumer)) || File.Exists(PathOf(consumer, ".exe"));
        Assert.That(built, Is.EqualTo(!expected.Any(code => code.StartsWith("error", StringComparison.Ordinal))), _build.Output);
    }

    public string[] Messages(Consumer consumer) =>
        [.. _build.Lines.Where(line => Diagnostic().IsMatch(line) && line.Contains(Path.GetFileName(consumer.ProjectFile).Insert(0, $"{Path.DirectorySeparatorChar}"))).Distinct()];

    /// <summary>Asserts a build without warnings, runs the program, and gives the lines that it printed.</summary>
    public string[] Run(Consumer consumer)
    {
        Reports(consumer);
        return Command.Run(_dotnet, Folder, PathOf(consumer)).Succeeded().Lines;
    }

    [GeneratedRegex(@"\b(warning|error) [A-Z]+\d+(?=:)")]
    private static partial Regex Diagnostic();
}
