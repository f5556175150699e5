using NormalizedSync.Analyzers.Tests.Support;

namespace NormalizedSync.Analyzers.Tests.Migration;

/// <summary>Types whose fields are copied or serialized.</summary>
public class OwnerTests
{
    private const string Gate = "readonly object _gate = new(); void M() { lock (_gate) { } }";
    private const string Fields = "GetFields(System.Reflection.BindingFlags.NonPublic | System.Reflection.BindingFlags.Instance)";
    private const string Cloner = $"static class Cloner {{ public static T Copy<T>(T value) {{ Visit(value); return value; }} static void Visit(object o) => o.GetType().{Fields}; }}";

    private static readonly string[][] s_copied = Snippet.Pairs($$"""
        {{Cloner}} class C { {{Gate}} } object N(C c) => Cloner.Copy(c); ⇒ belongs to C, which is copied or read field by field (Sample.cs:3), so a copy could start out locked
        {{Cloner}} class C { {{Gate}} } class Outer { public List<C[]> All { get; } } object N(Outer o) => Cloner.Copy(o); ⇒ field by field
        {{Cloner}} class B; class C : B { {{Gate}} } object N(B b) => Cloner.Copy(b); ⇒ field by field
        {{Cloner}} class C { {{Gate}} } static T Twin<T>(T value) => Cloner.Copy(value); object N(C c) => Twin(c); ⇒ field by field
        class C { {{Gate}} object N() => GetType().{{Fields}}; } ⇒ field by field
        class C { {{Gate}} } object N() => typeof(C).{{Fields}}; ⇒ field by field
        enum Mode { Fields } class JsonObjectAttribute(Mode m) : Attribute; [JsonObject(Mode.Fields)] class C { {{Gate}} } ⇒ is serialized by its fields
        ¶#if DEBUG¶[Serializable]¶#endif¶class C { {{Gate}} } ⇒ is [Serializable]
        """);

    [TestCaseSource(nameof(s_copied))]
    public Task A_lock_in_a_type_that_is_visibly_copied_is_left(string members, string reason) => Change.AssertLeftAsync(members, reason);

    [TestCase($"{Cloner} class C {{ {Gate} }} object N(Version v) => Cloner.Copy(v);")]
    [TestCase($"{Cloner} class C {{ static {Gate} }} object N(C c) => Cloner.Copy(c);")]
    [TestCase($"class C {{ {Gate} object N() => MemberwiseClone(); }}")]
    [TestCase($"[Obsolete(\"Serializable Fields\")] class C {{ {Gate} }}")]
    public async Task A_lock_that_no_copy_duplicates_is_converted(string members) => Assert.That(await Sandbox.Of(members).ReportsAsync("NSYNC101"), Has.Count.EqualTo(1));
}
