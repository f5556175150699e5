using Microsoft.CodeAnalysis;
using NormalizedSync.Analyzers.Tests.Support;

namespace NormalizedSync.Analyzers.Tests.Routing;

/// <summary>NSYNC202. A case is statements, and after a ¶ the members that they need. The cases are model-labelled.</summary>
[Parallelizable(ParallelScope.All)]
public sealed class LostTypeTests
{
    private static readonly string[][] s_refused = Snippet.Pairs("""
        -- Conversions.
        Other.Take(gate); ⇒ gate
        Other.Take((object)gate); ⇒ (object)gate
        Other.Take(gate as object); ⇒ gate as object
        Other.TakeAll(1, gate); ⇒ gate
        gate.Extension(); ⇒ gate
        gate.Block(); ⇒ gate
        Other.Take(gate ?? new object()); ⇒ gate
        Other.Take(gates.Length > 0 ? gate : new object()); ⇒ gate
        Other.Take(gates.Length switch { 0 => gate, _ => new object() }); ⇒ gate
        if (gate is object o) Other.Take(o); ⇒ object o
        if (gate is object { } o) Other.Take(o); ⇒ object { } o
        if (gates is [object o]) Other.Take(o); ⇒ object o
        switch (gate) { case object o: Other.Take(o); break; } ⇒ object o
        Task.Factory.StartNew(state => Other.Take(state), gate); ⇒ gate
        -- Variables that let it out.
        object o = gate; object p = o; Other.Take(p); ⇒ gate
        object o = null; Action later = () => Other.Take(o); o = gate; ⇒ gate
        object o = null; o ??= gate; Other.Take(o); ⇒ gate
        object o; Other.Take(o = gate); ⇒ gate
        object o = gate; if (o is { } p) Other.Take(p); ⇒ gate
        object o = gate; o?.Extension(); ⇒ gate
        object o = gate; ref object r = ref o; Other.Take(r); ⇒ gate
        object o = null; ref object r = ref o; r = gate; Other.Take(o); ⇒ gate
        object o = gate; Other.TakeGeneric(o); ⇒ gate
        object o = gate; var pair = (o, 1); Other.Take(pair.o); ⇒ gate
        ¶ public static object Shared = gate; ⇒ gate
        ¶ class C { public object SyncRoot => gate; } ⇒ gate
        ¶ class C { public object SyncRoot { get; } = gate; } ⇒ gate
        ¶ class C { readonly object _sync = gate; public object SyncRoot => _sync; } ⇒ gate
        ¶ class C { readonly object _sync = gate; class Inner { void M(C c) => Other.Take(c?._sync); } } ⇒ gate
        ¶ class C : IRooted { object IRooted.SyncRoot => gate; } ⇒ gate
        ¶ class C : Rooted { public override NormalizedLock SyncRoot => gate; } ⇒ SyncRoot
        ¶ class C : Rooted { C() { Sync = gate; } } ⇒ gate
        ¶ class C() : Rooted(gate); ⇒ gate
        Other.Take(Get()); ¶ static object Get() => gate; ⇒ gate
        Func<object> f = Get; ¶ static object Get() => gate; ⇒ gate
        Other.Take(Get().Result); ¶ static async Task<object> Get() { await Task.Yield(); return gate; } ⇒ gate
        foreach (var o in All()) Other.Take(o); ¶ static IEnumerable<object> All() { yield return gate; } ⇒ gate
        ¶ static void Get(out object o) => o = gate; ⇒ gate
        Pass(gate); ¶ static void Pass(object o) => Next(o); static void Next(object o) => Other.Take(o); ⇒ gate
        Pass(gate); void Pass(object o) => Other.Take(o); ⇒ gate
        new C().Run(gate); ¶ class C { public virtual void Run(object o) { } } ⇒ gate
        new C(gate); ¶ class C(object sync) { void Run() => Other.Take(sync); } ⇒ gate
        new C(gate); ¶ record C(object Sync); ⇒ gate
        new C { Sync = gate }; ¶ class C { public object Sync { get => field; set => field = value; } } ⇒ gate
        new C { Sync = gate }; ¶ class C { public object Sync { get; init; } } ⇒ gate
        Native(gate); ¶ [System.Runtime.InteropServices.DllImport("x")] static extern void Native(object o); ⇒ gate
        Action<object> take = Other.Take; take(gate); ⇒ gate
        ¶ static object s_sync; public static object Root => Interlocked.CompareExchange(ref s_sync, gate, null); ⇒ gate
        -- Containers.
        Other.TakeAll(gates); ⇒ gates
        Other.Take(gates); ⇒ gates
        Other.Take(Other.Gates); ⇒ Other.Gates
        Other.Take((gate, 1)); ⇒ (gate, 1)
        Other.Take(new Lazy<NormalizedLock>()); ⇒ new Lazy<NormalizedLock>()
        Other.Take(new C()); ¶ class C : List<NormalizedLock>; ⇒ new C()
        Other.Take(new Dictionary<int, NormalizedLock>().Values); ⇒ new Dictionary<int, NormalizedLock>().Values
        Array all = gates; Other.Take(all.GetValue(0)); ⇒ gates
        System.Collections.IList all = Other.Gates; Other.Take(all[0]); ⇒ Other.Gates
        Other.Take(gates.GetValue(0)); ⇒ gates.GetValue(0)
        Other.Take(gates.Clone()); ⇒ gates.Clone()
        var all = new object[1]; gates.CopyTo(all, 0); ⇒ gates
        var all = new object[1]; Array.Copy(gates, all, 1); ⇒ gates
        Other.TakeAll([gate]); ⇒ gate
        Other.TakeAll([.. gates]); ⇒ .. gates
        List<object> all = [.. Other.Gates]; all.ForEach(Other.Take); ⇒ .. Other.Gates
        var all = new List<object> { gate }; Other.Take(all[0]); ⇒ gate
        var all = new Dictionary<int, object> { [0] = gate }; all.TryGetValue(0, out var o); Other.Take(o); ⇒ gate
        var all = new List<object>(); all.Add(gate); foreach (var o in all) Other.Take(o); ⇒ gate
        var all = new System.Collections.ObjectModel.Collection<object>(Other.Objects); all.Add(gate); ⇒ gate
        var all = Other.Objects; all[0] = gate; ⇒ gate
        ReadOnlySpan<object> all = gates; Other.Take(all[0]); ⇒ gates
        IEnumerable<object> all = Other.Gates; Other.Take(all.First()); ⇒ Other.Gates
        IEnumerable<NormalizedLock> all = gates; Other.TakeAll((object[])all); ⇒ (object[])all
        IEnumerable<IEnumerable<object>> all = new List<NormalizedLock[]>(); Other.Take(all); ⇒ new List<NormalizedLock[]>()
        Other.Take(gates.Cast<object>()); ⇒ gates
        Other.Take(gates.Select(each => (object)each)); ⇒ (object)each
        Other.Take(System.Collections.Immutable.ImmutableArray.Create(gate).CastArray<object>()); ⇒ System.Collections.Immutable.ImmutableArray.Create(gate).CastArray<object>()
        Other.Take(System.Runtime.CompilerServices.Unsafe.As<NormalizedLock, object>(ref gate)); ⇒ System.Runtime.CompilerServices.Unsafe.As<NormalizedLock, object>(ref gate)
        foreach (object o in gates) Other.Take(o); ⇒ object
        foreach (object o in Other.Gates) Other.Take(o); ⇒ object
        foreach (object o in gates.AsSpan()) Other.Take(o); ⇒ object
        foreach ((int i, object o) in new Dictionary<int, NormalizedLock>()) Other.Take(o); ⇒ (int i, object o)
        (object, int) pair = (gate, 1); _ = pair; ⇒ gate
        var pair = (gate, 1); (object, int) other = pair; Other.Take(other.Item1); ⇒ pair
        var pair = (gate, 1); (object o, int i) = pair; Other.Take(o); ⇒ pair
        (object o, int i) = (gate, 1); Other.Take(o); ⇒ gate
        (object o, int i) = new C(gate, 1); Other.Take(o); ¶ record C(NormalizedLock Gate, int Count); ⇒ new C(gate, 1)
        -- Delegates.
        Action a = gate.Extension; ⇒ gate.Extension
        Func<object> f = () => gate; ⇒ gate
        Func<NormalizedLock> make = null; Func<object> f = make; Other.Take(f()); ⇒ make
        Action<object> take = null; Action<NormalizedLock> a = take; ⇒ take
        Action<object> take = null; var a = new Action<NormalizedLock>(take); ⇒ take
        Other.Gates.ForEach(Other.Take); ⇒ Other.Take
        Func<object> f = Make; ¶ static NormalizedLock Make() => gate; ⇒ Make
        unsafe { delegate*<NormalizedLock, void> p = &Other.Take; } ⇒ Other.Take
        -- Late binding.
        dynamic d = gate; Other.Take(d); ⇒ gate
        dynamic d = null; d.Run(1, gate); ⇒ gate
        dynamic d = null; d.Run(gates); ⇒ gates
        dynamic d = null; d.Gate = gate; ⇒ gate
        dynamic d = null; d[0] = gate; ⇒ gate
        dynamic d = new C(); Other.Take(d.Gate); ¶ class C { public NormalizedLock Gate = gate; } ⇒ d.Gate
        dynamic d = new Holder(); d.Run(); ⇒ new Holder()
        dynamic d = new { Gate = gate }; Other.Take(d.Gate); ⇒ new { Gate = gate }
        -- Another assembly's generics.
        Other.TakeGeneric(gate); ⇒ Other.TakeGeneric(gate)
        Other.TakeGeneric(gates); ⇒ Other.TakeGeneric(gates)
        gate.GenericBlock(); ⇒ gate.GenericBlock()
        Action<NormalizedLock> a = Other.TakeGeneric; ⇒ Other.TakeGeneric
        var guard = new Guard<NormalizedLock>(gate); _ = guard.Value; ⇒ new Guard<NormalizedLock>(gate)
        Guard<NormalizedLock>.Run(); ⇒ Guard<NormalizedLock>.Run()
        Guard<NormalizedLock>.Current = gate; ⇒ Guard<NormalizedLock>.Current
        Guard<NormalizedLock> guard = gate; ⇒ gate
        new Guard<NormalizedLock>.Nested(); ⇒ new Guard<NormalizedLock>.Nested()
        Slot<NormalizedLock> slot = default; slot.Value = gate; ⇒ slot.Value
        ¶ static void Injected(Guard<NormalizedLock> guard) => guard.Set(gate); ⇒ guard.Set(gate)
        Bag<NormalizedLock> bag = [gate]; ⇒ [gate]
        new C().Set(gate); ¶ class C() : Guard<NormalizedLock>(null); ⇒ C
        IGuarded<NormalizedLock> c = new C(); c.Run(); ¶ struct C : IGuarded<NormalizedLock> { public NormalizedLock Sync => gate; } ⇒ C
        new System.Impostor<NormalizedLock>(); ⇒ new System.Impostor<NormalizedLock>()
        -- The project's own generics.
        Own(gate); ¶ static void Own<T>(T value) => Other.Take(value); ⇒ Own(gate)
        Own(gate); ¶ static void Own<T>(T value) => Next(new[] { value }); static void Next<U>(U[] all) => Other.TakeGeneric(all[0]); ⇒ Own(gate)
        Own(gate); void Own<T>(T value) => Other.Take(value); ⇒ Own(gate)
        Own<NormalizedLock>(); ¶ static void Own<T>() where T : new() => Other.Take(new T()); ⇒ Own<NormalizedLock>()
        Own<NormalizedLock, object>(gate); ¶ static void Own<T, U>(T value) where T : U => Other.TakeGeneric<U>(value); ⇒ Own<NormalizedLock, object>(gate)
        Own(Other.Gates); ¶ static void Own<T>(T all) where T : IReadOnlyList<object> => Other.Take(all[0]); ⇒ Own(Other.Gates)
        Own(Other.Gates); ¶ static void Own<T>(T all) { if (all is System.Collections.IList list) Other.Take(list[0]); } ⇒ Own(Other.Gates)
        ¶ static void Own<T>(T all) where T : IEnumerable<NormalizedLock> => Other.Take(all); ⇒ all
        new C().Own(gate); ¶ class C { public virtual void Own<T>(T value) { } } ⇒ new C().Own(gate)
        new C<NormalizedLock>(); ¶ class C<T>() : Guard<T>(default); ⇒ new C<NormalizedLock>()
        new C<NormalizedLock>(); ¶ class C<T> : IRooted { T _value; public object SyncRoot => _value; } ⇒ new C<NormalizedLock>()
        new C<NormalizedLock>(); ¶ class C<T> { class Inner : IGuarded<T> { public T Sync => default; } } ⇒ new C<NormalizedLock>()
        new C<NormalizedLock>(); ¶ class C<T> : Rooted where T : class { public override T SyncRoot => null; } ⇒ new C<NormalizedLock>()
        -- A routed assembly that passes it on.
        Routed.Forward(gate); ⇒ gate
        Routed.ForwardGeneric(gate); ⇒ Routed.ForwardGeneric(gate)
        new Routed().Overridable(gate); ⇒ gate
        gate.RoutedBlock(); ⇒ gate
        Routed.Shared = gate; ⇒ gate
        new Forwarder<NormalizedLock>(gate); ⇒ new Forwarder<NormalizedLock>(gate)
        """);

    private static readonly string[] s_harmless = Snippet.Cases("""
        lock (gate) { } lock ((object)gate) { } lock (gates) { } lock (Other.Gates) { } lock (gate ?? new object()) { }
        Monitor.Enter(gate); Monitor.Exit((object)gate); NormalizedMonitor.Pulse(gate); Other.Gates.ForEach(Monitor.Enter);
        _ = gate == null || gate != Other.Gate || gate is null || gate is object || gate is { } same || gate.Equals(Other.Gate) || (gate, 1) == (Other.Gate, 1);
        ArgumentNullException.ThrowIfNull(gate); ArgumentNullException.ThrowIfNull(gates); _ = ReferenceEquals(gate, Other.Gate); GC.KeepAlive(gate);
        _ = $"{gate}" + gate + gate.ToString(); System.Diagnostics.Debug.Assert(true, $"{gate}"); Console.WriteLine("{0} {1} {2} {3}", gate, gate, gate, gate); _ = string.Join(",", Other.Gates);
        Interlocked.CompareExchange(ref gate, new(), null); Volatile.Read(ref gate); LazyInitializer.EnsureInitialized(ref gate);
        gate ??= new(); var either = gate ?? Other.Gate; _ = nameof(gate.Name);
        new Dictionary<string, NormalizedLock>().Add("a", gate); _ = new Lazy<NormalizedLock>(() => gate); Task done = Task.FromResult(gate);
        new System.Collections.Concurrent.ConcurrentDictionary<int, NormalizedLock>().GetOrAdd(1, _ => new()); new System.Runtime.CompilerServices.ConditionalWeakTable<object, NormalizedLock>().GetOrCreateValue("");
        _ = new HashSet<NormalizedLock>(ReferenceEqualityComparer.Instance); _ = gates.OrderBy(System.Runtime.CompilerServices.RuntimeHelpers.GetHashCode);
        _ = gates.Where(each => each.IsHeldByCurrentThread).OrderBy(each => each.Name).ToList(); _ = Enumerable.Range(0, 4).Select(_ => new NormalizedLock()).ToArray();
        _ = from each in gates let name = each.Name from other in Other.Gates orderby name group other by each;
        _ = gates.Cast<NormalizedLock>().Concat(gates.OfType<NormalizedLock>()); foreach (var o in gates.Cast<object>()) lock (o) { }
        Array.Fill(gates, gate); Array.Resize(ref gates, gates.Length + 1); Array.Clear(gates); Array.Copy(gates, gates, 0); gates.CopyTo(gates, 0); gates = (NormalizedLock[])gates.Clone();
        IEnumerable<NormalizedLock> all = gates; ReadOnlySpan<NormalizedLock> span = gates; NormalizedLock[] copy = [.. all]; System.Collections.Immutable.ImmutableArray<NormalizedLock> kept = [gate];
        foreach (var each in gates) { } foreach (var each in Other.Gates) { } foreach (object o in gates) lock (o) { } foreach (var (key, each) in new Dictionary<object, NormalizedLock>()) Other.Take(key);
        using (var each = Other.Gates.GetEnumerator()) each.MoveNext(); ((IEnumerable<NormalizedLock>)gates).GetEnumerator().MoveNext();
        var (first, second) = (gate, 1); var pair = (gate, 1); (first, second) = pair; (NormalizedLock, object)? maybe = (gate, "");
        object o = null; gate = (NormalizedLock)o; gates = (NormalizedLock[])(object[])o;
        object o = new NormalizedSemaphoreSlim(1); IEnumerable<object> names = new List<string>(); Other.Take(o); Other.Take(names); Other.Take(new Holder());
        var c = (IComparer<IComparer<object>>)(object)new C(); var d = (IComparer<object>)new C(); ¶ class C : IComparer<IComparer<C>> { public int Compare(IComparer<C> a, IComparer<C> b) => 0; }
        Other.Take(new C<int>()); ¶ class C<T> : List<C<C<T>>>;
        -- Variables that are only locked.
        object o = gate; lock (o) Monitor.Pulse(o); Other.Take(o.ToString()); if (o is NormalizedLock typed) typed.Exit(); ((NormalizedLock)o).Exit();
        ¶ class C { readonly object _sync = new NormalizedLock(); void M(C other) { lock (_sync) lock (other._sync) Monitor.Wait(this._sync); } }
        ¶ class C { readonly object _sync; C(bool fast) { _sync = fast ? new NormalizedLock() : new object(); } void M() { lock (_sync) { } } }
        ¶ class C { object Sync { get; } = gate; object Same => Sync; void M() { lock (Same) { } } }
        ¶ class C { object _sync; object Sync() { Interlocked.CompareExchange(ref _sync, new NormalizedLock(), null); return _sync; } void M() { lock (Sync()) { } } }
        ¶ class C { readonly object[] _stripes = new object[4]; C() { for (var i = 0; i < _stripes.Length; i++) _stripes[i] = new NormalizedLock(); lock (_stripes[0]) { } } }
        ¶ class C { readonly Dictionary<int, object> _all = new(); void M() { if (!_all.TryGetValue(1, out var o)) _all[1] = o = new NormalizedLock(); lock (o) { } } }
        var all = new List<object> { gate }; foreach (var o in all) lock (o) { }
        dynamic d = new C(); lock (d.Gate) d.Run(); ¶ class C { public NormalizedLock Gate = gate; }
        -- Receivers in the project.
        Run(gate); Other.Gates.ForEach(Run); ¶ public static void Run(object sync) { if (sync is null) throw new ArgumentNullException(nameof(sync)); lock (sync) Run(sync); }
        Run(gate, gate); Run(gates); ¶ static void Run(params object[] all) { foreach (var o in all) Monitor.Enter(o); }
        new C(gate); new D(gate); ¶ class C(object sync) { void M() { lock (sync) { } } } class D { readonly object _sync; public D(object sync) => _sync = sync ?? throw new ArgumentNullException(); }
        Own(gate); ¶ static T Own<T>(T value) where T : class { lock (value) return value == null || value.Equals(value) ? throw new Exception($"{value}") : Own(value); }
        Other.Take(new C<NormalizedLock>()); ¶ class C<T> where T : class, new() { readonly List<T> _all = [new T()]; event EventHandler Changed; void M() { lock (_all[0]) Changed(this, null); } }
        _ = new C<NormalizedLock>().First(); ¶ class C<T> : IEnumerable<T> { public IEnumerator<T> GetEnumerator() { yield break; } System.Collections.IEnumerator System.Collections.IEnumerable.GetEnumerator() => GetEnumerator(); }
        Other.Take(new C(gate)); ¶ record C(NormalizedLock Gate);
        -- Another assembly's types that have no code.
        Handler<NormalizedLock> handler = _ => { }; handler(gate); _ = ((IHas<NormalizedLock>)new C()).Value; ¶ class C : IHas<NormalizedLock> { public NormalizedLock Value => gate; }
        -- A routed assembly.
        Routed.Run(gate); Routed.RunGeneric(gate); Routed.Facade(gate); new Routed(gate); Other.Gates.ForEach(Routed.Run);
        Keeper<NormalizedLock>.Current = gate; ¶ class C : Keeper<NormalizedLock>;
        """);

    private static readonly Lazy<MetadataReference> s_routed = new(() => (Sample.Of("""
        public class Routed(object sync = null)
        {
            public static object Shared { get; set; }
            public void Enter() => Monitor.Enter(sync);
            public virtual void Overridable(object sync) { }
            public static void Run(object sync) { lock (sync) Other.Take("other"); }
            public static void RunGeneric<T>(T sync) where T : class { lock (sync) { } }
            public static void Facade(object sync) => Run(sync);
            public static void Forward(object sync) => Other.Take(sync);
            public static void ForwardGeneric<T>(T sync) => Other.TakeGeneric(sync);
        }
        public static class Blocks { extension(object sync) { public void RoutedBlock() => Other.Take(sync); } }
        public class Keeper<T> where T : class { public static T Current { get; set; } public void Run() { lock (Current) { } } }
        public class Forwarder<T>(T sync) : Guard<T>(sync);
        """) with
    { Name = "Routed", Direct = true }).ToReference(withCode: false));

    [TestCaseSource(nameof(s_refused))]
    public void A_way_to_unrouted_code_is_one_error(string code, string marked) => Assert.That(Program(code).Errors().Marks(), Is.EqualTo(new[] { $"NSYNC202 {marked}" }));

    [TestCaseSource(nameof(s_harmless))]
    public void A_harmless_loss_builds_clean(string code) => Assert.That(Program(code).Errors().Marks(), Is.Empty);

    [TestCase("Own(gate); ¶ static void Own<T>(T value) where T : class { lock (value) { } }", "Own(gate)")]
    [TestCase("Own(gate); ¶ static void Own<T>(T value) => Monitor.Enter(value);", "Own(gate)")]
    [TestCase("object o = gate; lock (o) { }", "gate")]
    [TestCase("object o = gate; Monitor.Enter(o);", "gate")]
    public void Without_routing_the_projects_own_code_is_as_unsafe_as_anyones(string code, string marked) =>
        Assert.That((Program(code) with { Route = "false" }).Errors().Marks(), Is.EqualTo(new[] { $"NSYNC202 {marked}" }));

    [TestCase("\n#pragma warning disable NSYNC202\nOther.Take(gate);", "")]
    [TestCase("¶ [System.Diagnostics.CodeAnalysis.SuppressMessage(\"Reliability\", \"NSYNC202\")] static void M() => Other.Take(gate);", "")]
    [TestCase("Other.Take(gate);", "dotnet_diagnostic.NSYNC202.severity = none")]
    public void A_suppression_holds_with_and_without_analyzers(string code, string config) => Assert.That((Program(code) with { Config = config }).Errors(), Is.Empty);

    [Test]
    public void Top_level_statements_and_other_parts_of_a_type_are_followed() => Assert.That(
        new Target(("Program.cs", "object o = Other.Gate; Other.Take(o); partial class C { object _sync = new NormalizedSync.NormalizedLock(); }"))
        {
            References = Sample.Of("").References,
        }.And("partial class C { void M() => Other.Take(_sync); }").Errors().Marks(),
        Is.EqualTo(new[] { "NSYNC202 Other.Gate", "NSYNC202 new NormalizedSync.NormalizedLock()" }));

    [TestCase("Other.Take(Made.Gate);", "static class Made { public static NormalizedLock Gate; }")]
    [TestCase("Other.Take(new Gate());", "global using Gate = NormalizedSync.NormalizedLock;")]
    [TestCase("Other.Take(Made.Get()[0]);", "static class Made { public static Late Get() => null; } class Late : Early; class Early { public NormalizedLock this[int i] => null; }")]
    [TestCase("foreach (var each in new Made()) Other.Take(each);", "class Made : System.Collections.Generic.List<NormalizedLock>;")]
    [TestCase("new Made(each => Other.Take(each));", "delegate void Visit(NormalizedLock gate); class Made { public Made(Visit visit) { } }")]
    [TestCase("Other.Take(sync);", "partial class C(NormalizedLock sync);")]
    public void A_file_that_never_names_the_lock_gets_it(string body, string elsewhere) => Assert.That(
        Sample.Of($"partial class C {{ void M() {{ {body} }} }}").And("global using NormalizedSync;").And(elsewhere).Errors().Select(error => error.Id),
        Is.EqualTo(new[] { "NSYNC202" }));

    [TestCase("lock (value) { }", 0)]
    [TestCase("", 1)]
    public void Of_a_large_routed_librarys_generics_only_those_that_lock_are_known_to_be_harmless(string body, int errors)
    {
        var large = Sample.Of($"public class Large<T> {{ /*{new string(' ', 60_000)}*/ }} public class Lib {{ public static void Run<T>(T value) where T : class {{ {body} }} }}");
        var library = (large with { Name = "Large", Direct = true }).ToReference(withCode: false);

        Assert.That((Sample.Running("Lib.Run(gate); return 0;") with { References = [library] }).Errors(), Has.Length.EqualTo(errors));
    }

    [Test]
    public void A_type_of_the_same_name_is_not_the_lock() =>
        Assert.That(Sample.Of("namespace Mine { class NormalizedLock { public object o = new NormalizedLock(); } }").Errors(), Is.Empty);

    [Test]
    public void A_project_whose_only_reference_is_the_library_gets_it() =>
        Assert.That((Sample.Running("return gate;") with { References = [] }).Errors().Marks(), Is.EqualTo(new[] { "NSYNC202 gate" }));

    // The rules skip a project that neither names the lock nor references another user of the library.
    [Test]
    public void The_library_never_hands_out_a_lock_to_code_that_has_not_named_one()
    {
        var results = typeof(NormalizedLock).Assembly.GetExportedTypes().SelectMany(type => type.GetMethods()).Select(method => method.ReturnType.ToString());

        Assert.That(results, Has.None.Match(@"NormalizedLock\b(?!\+)"));
    }

    [Test]
    public void Generated_code_gets_it() =>
        Assert.That(Sample.Of("").Generate().Beside("class Made { public object o = Other.Gate; }").Analyze().Marks(), Is.EqualTo(new[] { "NSYNC202 Other.Gate" }));

    [TestCase("ordinary = gate\nSyncLock ordinary\nEnd SyncLock", "gate")]
    [TestCase("Dim o As Object = gate\nOther.Take(o)", "gate")]
    [TestCase("Other.Take(If(gate, ordinary))", "gate")]
    [TestCase("ordinary.Run(gate)", "gate")]
    [TestCase("Other.TakeGeneric(gate)", "Other.TakeGeneric(gate)")]
    [TestCase("gate.GenericExtension()", "gate.GenericExtension()")]
    [TestCase("gate.Extension()", "gate")]
    [TestCase("Dim a As Action = AddressOf gate.Extension", "AddressOf gate.Extension")]
    [TestCase("Other.Gates.ForEach(Sub(o As Object) Other.Take(o))", "Sub(o As Object) Other.Take(o)")]
    [TestCase("For Each each1 As Object In Other.Gates\nOther.Take(each1)\nNext", "each1 As Object")]
    [TestCase("Own(gate)\nEnd Sub\nSub Own(Of T As Class)(value As T)\nSyncLock value\nEnd SyncLock", "Own(gate)")]
    [TestCase("Fill(ordinary)\nOther.Take(ordinary)\nEnd Sub\nSub Fill(ByRef gate As NormalizedLock)", "ordinary")]
    [TestCase("Other.Take(Make())\nEnd Sub\nPrivate Function Make() As Object\nMake = Other.Gate\nEnd Function\nSub Last()", "Other.Gate")]
    public void Visual_Basic_gets_it(string body, string marked) => Assert.That(Sample.VisualBasic(body).Errors().Marks(), Is.EqualTo(new[] { $"NSYNC202 {marked}" }));

    [Test]
    public void Visual_Basic_can_use_locks_in_harmless_ways() => Assert.That(
        (Sample.VisualBasic("""
            Routed.Run(gate)
            If gate Is Nothing OrElse Other.Gates.Any(Function(g) g IsNot gate) Then Return
            GC.KeepAlive(gate)
            Dim o As Object = gate
            NormalizedMonitor.Enter(o)
            Dim names = From g In Other.Gates Where g.IsHeldByCurrentThread Select g.Name
            For Each each1 In Other.Gates
            Console.WriteLine($"{each1}")
            Next
            """) with
        { References = Program("").References }).Errors(),
        Is.Empty);

    [TestCase("Other.TakeAll(gates);", "conversion to 'object[]'")]
    [TestCase("Other.TakeGeneric(gate);", "type argument of 'TakeGeneric' in assembly 'Other'")]
    public void The_message_says_how_the_type_is_lost(string code, string how) => Assert.That(Program(code).Errors().Single().GetMessage(), Does.Contain(how));

    private static Target Program(string code)
    {
        var parts = code.Split('¶');
        var program = Sample.Running(parts[0] + " return 0;", "static NormalizedLock[] gates = [gate];" + parts.ElementAtOrDefault(1));
        return program with { References = [.. program.References, s_routed.Value] };
    }
}
