using Microsoft.CodeAnalysis;
using NormalizedSync.Analyzers.Tests.Support;

namespace NormalizedSync.Analyzers.Tests.Routing;

/// <summary>The projects of the routing tests. The package reaches them transitively, beside a library that hands out a lock and takes objects.</summary>
internal static class Sample
{
    public const string Usings = "using System; using System.Collections.Generic; using System.Linq; using System.Threading; using System.Threading.Tasks;\n";

    private static readonly Lazy<MetadataReference> s_other = new(() => new Target(("Other.cs", Usings + """
        public static class Other
        {
            public static readonly NormalizedSync.NormalizedLock Gate = new();
            public static readonly List<NormalizedSync.NormalizedLock> Gates = [Gate];
            public static void Take(object value) { }
            public static void TakeAll(params object[] values) { }
            public static void TakeGeneric<T>(T value) { }
            public static void Extension(this object value) { }
            public static void GenericExtension<T>(this T value) { }
            public static object[] Objects;
            extension(object value) { public void Block() { } }
            extension<T>(T value) { public void GenericBlock() { } }
        }
        public class Guard<T>(T value)
        {
            public static T Current { get; set; }
            public T Value => value;
            public void Set(T other) { }
            public static void Run() { }
            public static implicit operator Guard<T>(T value) => null;
            public class Nested;
        }
        public class Bag<T> : List<T>;
        public struct Slot<T> { public T Value; }
        public interface IGuarded<T> { T Sync { get; } void Run() { } }
        public interface IHas<T> { T Value { get; } }
        public delegate void Handler<T>(T value);
        public interface IRooted { object SyncRoot { get; } }
        public class Rooted(object sync = null) { protected object Sync = sync; public virtual object SyncRoot => Sync; }
        public class Holder { public NormalizedSync.NormalizedLock Gate { get; } }
        namespace System { public class Impostor<T>; }
        """))
    { Name = "Other", Route = "false" }.ToReference());

    public static Target Of(string source) => Transitive("Sample.cs", source.StartsWith("extern", StringComparison.Ordinal) ? source : Usings + source);

    /// <summary>A program whose <c>Run</c> method has this body, with a NormalizedLock in <c>gate</c>.</summary>
    public static Target Running(string body, string members = "", string directive = "") => Of($$"""
        {{directive}}using NormalizedSync;
        static class Program
        {
            static NormalizedLock gate = new NormalizedLock();
            {{members}}
            public static object Run() { {{body}} }
        }
        """);

    public static Target VisualBasic(string body) => Transitive("Sample.vb", $"""
        Imports System, System.Linq, System.Threading
        Imports NormalizedSync
        Module Program
            Sub Run(gate As NormalizedLock, ordinary As Object)
        {body}
            End Sub
        End Module
        """);

    /// <summary>What a build reports. The generator must report the same where analyzers are skipped.</summary>
    public static Diagnostic[] Errors(this Target target)
    {
        var skipped = (target with { Config = target.Config + "\nnormalized_sync.analyzers_skipped = true" }).Generate();
        var errors = skipped.Analyze().Where(diagnostic => diagnostic.Severity == DiagnosticSeverity.Error || diagnostic.Id == "AD0001").ToArray();
        Assert.That(skipped.GeneratorDiagnostics.Where(diagnostic => !diagnostic.IsSuppressed).Marks(), Is.EquivalentTo(errors.Marks()));
        return errors;
    }

    public static Target And(this Target target, string source) => target with { Files = [.. target.Files, ($"File{target.Files.Length}.cs", source)] };

    public static Target WithText(this Target target, string text) => target with { Files = [(target.Files[0].Name, text)] };

    /// <summary>The same project with these references, and no others besides its framework.</summary>
    public static Target WithOnly(this Target target, params MetadataReference[] references) => target with { HasLibrary = false, References = references };

    private static Target Transitive(string name, string text) => new((name, text)) { Direct = false, References = [s_other.Value], Documentation = DocumentationMode.Diagnose };
}
