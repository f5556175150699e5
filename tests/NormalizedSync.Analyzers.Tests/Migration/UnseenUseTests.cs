using NormalizedSync.Analyzers.Migration;
using NormalizedSync.Analyzers.Tests.Support;

namespace NormalizedSync.Analyzers.Tests.Migration;

/// <summary>Uses that the compiler does not bind: strings, templates, and files of another configuration.</summary>
public class UnseenUseTests
{
    private const string Retyped = "class Store { readonly object _it = new(); void M() { lock (_it) { } } }";
    private const string Added = "class Store { readonly System.Random _it = new(); void M() { lock (_it) _it.Next(); } }";

    private static readonly string[] s_stores = [Retyped, Added];

    private static readonly string[] s_reflecting = Snippet.Cases("""
        class B { object F => typeof(Store).GetField("_it"); }
        class B { const string Name = @"_it"; }
        #if DEBUG¶class B { const string Name = "_it"; }¶#endif
        class B { [System.Runtime.CompilerServices.UnsafeAccessor(System.Runtime.CompilerServices.UnsafeAccessorKind.Field)] static extern ref object _it(Store s); }
        """);

    private static readonly string[] s_harmless = Snippet.Cases("""
        class B { const string Name = "Store._it", Other = "_item"; }
        /// <summary>Not <see cref="_it"/>.</summary>¶class B { int _it; int M() => _it++; }
        """);

    [Test]
    public Task A_string_in_another_class_keeps_the_field([ValueSource(nameof(s_stores))] string store, [ValueSource(nameof(s_reflecting))] string other) =>
        Change.AssertLeftAsync(new Target(("A.cs", store), ("B.cs", Change.Before(other))), "is named in a string (B.cs:");

    [Test]
    public async Task Other_strings_and_comments_do_not([ValueSource(nameof(s_stores))] string store, [ValueSource(nameof(s_harmless))] string other) =>
        Assert.That(await Sandbox.Of(new Target(("A.cs", store), ("B.cs", Change.Before(other)))).ReportsAsync("NSYNC101"), Has.Count.EqualTo(1));

    [TestCase("object Gate { get; } = new(); void M() { lock (Gate) { } } class B { string N => \"<Gate>k__BackingField\"; }", "is named in a string")]
    [TestCase("readonly object _gate = new(); void M() { lock (_gate) { } } public const string Name = nameof(_gate);", "is passed to")]
    public Task So_does_a_name_that_is_spelt_otherwise(string members, string reason) => Change.AssertLeftAsync(members, reason);

    [Test]
    public Task A_string_in_another_project_keeps_the_field([ValueSource(nameof(s_stores))] string store) =>
        Change.AssertLeftAsync(new Target(("A.cs", store)) { Uncompiled = [(OutsideText.StringsFile, "other\tX.cs:1\n_it\tTests.cs:7\n")] }, "is named in a string (Tests.cs:7)");

    [TestCase("partial " + Retyped, "Store.Release.cs", "partial class Store { object Leak => _it; }")]
    [TestCase("partial " + Retyped, "Queries.tt", "partial class <#= Name #> { object Leak => _it; }")]
    [TestCase(Added, "A.tt", "class <#= Name #> { object Leak => _it; }")]
    [TestCase("class Store { internal readonly object _it = new(); void M() { lock (_it) { } } }", "Release.cs", "class B { object Leak => Get()._it; }")]
    public Task A_file_that_is_not_compiled_keeps_a_field_that_it_names(string store, string file, string text) =>
        Change.AssertLeftAsync(new Target(("A.cs", store)) { Uncompiled = [(file, text)] }, $"this build does not compile ({file}:1)");

    [TestCase("Windows.cs", "class Other { readonly object _it = new(); }")]
    [TestCase("Other.tt", "class Other<#= Number #> { readonly object _it = new(); }")]
    [TestCase("Store.Release.cs", "partial class Store { int _item; }")]
    [TestCase("notes.txt", "Store._it")]
    public async Task A_file_that_cannot_see_the_field_does_not(string file, string text) =>
        Assert.That(await Sandbox.Of(new Target(("A.cs", Retyped)) { Uncompiled = [(file, text)] }).ReportsAsync("NSYNC101"), Has.Count.EqualTo(1));
}
