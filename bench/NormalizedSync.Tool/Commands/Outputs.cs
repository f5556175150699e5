namespace NormalizedSync.Tool;

/// <summary>Where a command's results go. Making one checks every path, so that a bad one is refused before any measuring.</summary>
internal sealed class Outputs
{
    private const string StandardOutput = "-";

    private readonly Terminal _terminal;
    private readonly string?[] _paths;
    private readonly OutputFile?[] _files;

    /// <param name="terminal">Gets the tables, unless a file is sent to it instead.</param>
    /// <param name="inputs">Files that must not be overwritten.</param>
    /// <param name="paths">One for each format that the command has; null where it was not asked for.</param>
    public Outputs(Terminal terminal, string[] inputs, params string?[] paths)
    {
        _terminal = terminal;
        _paths = paths;
        _files = [.. paths.Select(path => path is null or StandardOutput ? null : OutputFile.Prepare(path))];

        var taken = new HashSet<string>(inputs.Select(OutputFile.Resolve), Path.DirectorySeparatorChar == '/' ? StringComparer.Ordinal : StringComparer.OrdinalIgnoreCase);
        if (paths.OfType<string>().FirstOrDefault(path => !taken.Add(path == StandardOutput ? path : OutputFile.Resolve(path))) is { } twice)
        {
            throw new ToolException($"{twice} is named twice: each output needs a file of its own.");
        }
    }

    /// <summary>Writes each format to its path, then prints the tables. A file that fails does not stop the others.</summary>
    public void Write(Func<string> tables, params Func<string>[] formats)
    {
        var failures = new List<string>();
        for (int i = 0; i < _files.Length; i++)
        {
            try
            {
                _files[i]?.Write(formats[i]());
            }
            catch (ToolException failure)
            {
                failures.Add(failure.Message);
            }
        }

        int piped = Array.IndexOf(_paths, StandardOutput);
        string text = piped >= 0 ? formats[piped]() : tables();
        try
        {
            _terminal.Out.Write(text);
        }
        catch (IOException failure)
        {
            failures.Add($"Cannot write the standard output: {failure.Message}");
        }

        if (failures.Count > 0)
        {
            throw new ToolException(string.Join(" ", failures));
        }
    }
}
