namespace NormalizedSync.Analyzers.Tests.Support;

/// <summary>Wraps the members of a one-line case in a class that has the fields most cases need.</summary>
internal static class Snippet
{
    private const string Start = "public partial class Sample\n{\n";

    public const string Surroundings = """
        global using System;
        global using System.Collections.Concurrent;
        global using System.Collections.Generic;
        global using System.Diagnostics;
        global using System.IO;
        global using System.Linq;
        global using System.Net.Sockets;
        global using System.Threading;
        global using System.Threading.Tasks;

        public partial class Sample
        {
            public volatile bool Ready;
            public int State;
            public string Path = "";
            public readonly CancellationToken Token;
            public readonly Task Work = Task.CompletedTask;
            public readonly Process Child = new();
            public static void Use(object value) { }
        }
        """;

    public static Target CSharp(string members) => File(Start + members + "\n}\n");

    /// <summary>The same in a class that is not partial, as an added lock needs. It inherits those fields.</summary>
    public static Target Whole(string members) =>
        new(("Sample.cs", "public class Sample : Fields\n{\n" + members + "\n}\n"), ("Surroundings.cs", Surroundings.Replace("partial class Sample", "class Fields")));

    public static Target File(string text) => new(("Sample.cs", text), ("Surroundings.cs", Surroundings));

    public static Target VisualBasic(string members) => new(("Sample.vb", $"""
        Imports System
        Imports System.Diagnostics
        Imports System.IO
        Imports System.Threading
        Imports System.Threading.Tasks
        Public Class Sample
        Public Ready As Boolean
        {members.Replace(" ¶ ", "\n", StringComparison.Ordinal)}
        End Class
        """));

    /// <summary>The cases of a table that has one on each line. A line that starts with <c>--</c> is a heading.</summary>
    public static string[] Cases(string table) =>
        [.. table.Split('\n', StringSplitOptions.RemoveEmptyEntries | StringSplitOptions.TrimEntries).Where(line => !line.StartsWith("--", StringComparison.Ordinal))];

    /// <summary>The same, for cases of the form <c>input ⇒ expected</c>.</summary>
    public static string[][] Pairs(string table) => [.. Cases(table).Select(line => line.Split(" ⇒ "))];
}
