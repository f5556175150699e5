using Basic.Reference.Assemblies;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using NormalizedSync.Analyzers.Tests.Support;

namespace NormalizedSync.Analyzers.Tests;

/// <summary>Reads the library's sources twice, to see both sides of each <c>#if</c>. It is in this project because Roslyn is.</summary>
[TestFixture("NET NETCOREAPP NET8_0_OR_GREATER NET9_0_OR_GREATER NET10_0_OR_GREATER")]
[TestFixture("NETFRAMEWORK NETSTANDARD")]
public class LayeringTests(string symbols)
{
    private const string ImplicitUsings = """
        global using System; global using System.Collections.Generic; global using System.IO;
        global using System.Linq; global using System.Threading; global using System.Threading.Tasks;
        """;

    private static readonly string s_root = Repository.PathOf("src/NormalizedSync");

    private readonly CSharpCompilation _library = Compile(new CSharpParseOptions(LanguageVersion.Latest, preprocessorSymbols: symbols.Split(' ')));

    /// <summary>From the bottom up.</summary>
    private enum Layer
    {
        Platform,
        Waiting,
        Diagnostics,
        Top,
    }

    private IEnumerable<SyntaxNode> Nodes => _library.SyntaxTrees.SelectMany(tree => tree.GetRoot().DescendantNodes());

    private IEnumerable<INamedTypeSymbol> Types => _library.GetSymbolsWithName(_ => true, SymbolFilter.Type).Cast<INamedTypeSymbol>();

    [Test]
    public void Every_layer_has_types() => Assert.That(Types.SelectMany(LayersOf).Distinct(), Is.EquivalentTo(Enum.GetValues<Layer>()));

    [Test]
    public void No_code_names_a_type_of_a_higher_layer() => AssertNone(
        from tree in _library.SyntaxTrees
        let model = _library.GetSemanticModel(tree)
        from name in tree.GetRoot().DescendantNodes().OfType<SimpleNameSyntax>()
        let binding = model.GetSymbolInfo(name)
        let symbol = binding.Symbol ?? binding.CandidateSymbols.FirstOrDefault()
        let type = symbol as INamedTypeSymbol ?? symbol?.ContainingType
        where type is not null && LayersOf(type).Any(layer => layer > LayerOf(tree))
        select $"{tree.FilePath} names {type.Name}");

    [Test]
    public void No_type_has_parts_in_two_layers() => AssertNone(Types.Where(type => LayersOf(type).Count() > 1).Select(type => type.Name));

    /// <summary><c>Callbacks.Request</c> is only the argument list of one call into the runtime, whose callbacks take an object.</summary>
    [Test]
    public void Platform_hides_no_reference_in_an_object() => AssertNone(
        from type in Types
        where LayersOf(type).Contains(Layer.Platform) && type is not { Name: "Request", ContainingType.Name: "Callbacks" }
        from member in type.GetMembers()
        where IsUntyped((member as IFieldSymbol)?.Type ?? (member as IPropertySymbol)?.Type) && !IsLockObject(member)
        select $"{type.Name}.{member.Name}");

    [Test]
    public void Only_Platform_has_conditional_code() => AssertNone(
        from tree in _library.SyntaxTrees
        where LayerOf(tree) != Layer.Platform && tree.GetRoot().ContainsDirective(SyntaxKind.IfDirectiveTrivia)
        select tree.FilePath);

    [Test]
    public void Only_Platform_calls_native_code() => AssertNone(
        from attribute in Nodes.OfType<AttributeSyntax>()
        let name = attribute.Name.GetLastToken().Text
        where LayerOf(attribute.SyntaxTree) != Layer.Platform && name.Replace("Attribute", "") is "DllImport" or "LibraryImport"
        select attribute.SyntaxTree.FilePath);

    private static void AssertNone(IEnumerable<string> faults) => Assert.That(string.Join("\n", faults.Distinct().Order()), Is.Empty);

    private static CSharpCompilation Compile(CSharpParseOptions options) => CSharpCompilation.Create(
        "Library",
        Directory.GetFiles(s_root, "*.cs", SearchOption.AllDirectories)
            .Select(file => CSharpSyntaxTree.ParseText(File.ReadAllText(file), options, Path.GetRelativePath(s_root, file)))
            .Append(CSharpSyntaxTree.ParseText(ImplicitUsings, options)),
        Net100.References.All,
        new CSharpCompilationOptions(OutputKind.DynamicallyLinkedLibrary, allowUnsafe: true));

    /// <summary>Throws for a folder that has no place in the order.</summary>
    private static Layer LayerOf(SyntaxTree file) => file.FilePath.Split(Path.DirectorySeparatorChar) switch
    {
        // What a thread's record or a queue holds for one feature.
        ["Monitors" or "ReaderWriter" or "StackRequests", _, ..] => Layer.Waiting,
        [var folder, _, ..] => Enum.Parse<Layer>(folder),
        _ => Layer.Top,
    };

    private static IEnumerable<Layer> LayersOf(INamedTypeSymbol type) => type.DeclaringSyntaxReferences.Select(part => LayerOf(part.SyntaxTree)).Distinct();

    private static bool IsUntyped(ITypeSymbol? type) =>
        type is { SpecialType: SpecialType.System_Object } or IDynamicTypeSymbol || (type is IArrayTypeSymbol array && IsUntyped(array.ElementType));

    /// <summary>A <c>readonly object gate = new()</c> refers to nothing else.</summary>
    private static bool IsLockObject(ISymbol member) =>
        member is IFieldSymbol { IsReadOnly: true, DeclaringSyntaxReferences: [var field] }
        && field.GetSyntax() is VariableDeclaratorSyntax { Initializer.Value: var value }
        && value.ToString() is "new()" or "new object()";
}
