using Microsoft.CodeAnalysis.CSharp;
using NormalizedSync.Analyzers.Tests.Support;

namespace NormalizedSync.Analyzers.Tests.Migration;

/// <summary>A locked collection, or <c>this</c>, gets a lock beside it.</summary>
public class AddedLockTests
{
    private const string Id = "NSYNC101";
    private const string Services = "System.Runtime.CompilerServices";
    private const string Items = "readonly List<int> _items = new(); void M() { lock (_items) _items.Add(1); }";
    private const string Map = """readonly Dictionary<int, int> _map = new();«→ readonly NormalizedLock _mapLock = new("Sample._mapLock");» void M() { lock («_map→_mapLock») _map[1] = 2; }""";

    internal static readonly string[] Convertible = Snippet.Cases($$"""
        private readonly List<int> _items = new List<int> { 1 };«→ private readonly NormalizedLock _itemsLock = new NormalizedLock("Sample._itemsLock");» int M() { lock («_items→_itemsLock») return _items[0]; }
        static readonly Random Dice = new();«→ static readonly NormalizedLock DiceLock = new("Sample.DiceLock");» int M() { lock (Sample.«Dice→DiceLock») return Dice.Next(); }
        readonly Queue<int> _q;«→ readonly NormalizedLock _qLock = new("Sample._qLock");» Sample() { _q = new(4); } void M() { lock («_q→_qLock») { while (_q.Count == 0) Monitor.Wait(«_q→_qLock»); Monitor.PulseAll(this.«_q→_qLock»); } }
        readonly IDictionary<int, int> _map = new Dictionary<int, int>();«→ readonly NormalizedLock _mapLock = new NormalizedLock("Sample._mapLock");» object M() { lock («_map→_mapLock») return _map.Values.ToList(); }
        readonly byte[] _buffer = new byte[4];«→ readonly NormalizedLock _bufferLock = new NormalizedLock("Sample._bufferLock");» void M() { lock («_buffer→_bufferLock») Array.Clear(_buffer, 0, _buffer.Length); }
        int _setLock; readonly HashSet<int> _set = [];«→ readonly NormalizedLock _setLock2 = new("Sample._setLock2");» void M() { lock («_set→_setLock2») _set.Add(_setLock++); }
        readonly LinkedList<int> _l = new();«→ readonly NormalizedLock _lLock = new("Sample._lLock");» void M() { lock («_l→_lLock») for (var n = _l.First; n != null; n = n.Next) Use(n.Value); }
        class Heap { int _n; public void Push() => _n++; } readonly Heap _heap = new();«→ readonly NormalizedLock _heapLock = new("Sample._heapLock");» void M() { lock («_heap→_heapLock») _heap.Push(); }
        void M() { var all = new List<int>();«→ var allLock = new NormalizedLock();» Parallel.For(0, 2, n => { lock («all→allLock») all.Add(n); }); }
        class A { readonly Random _r = new();«→ readonly NormalizedLock _rLock2 = new("Sample.A._rLock2");» void M(D d) { lock (d.«_r→_rLock2») _r.Next(); } } class D : A { public int _rLock = 1; }
        class A { static readonly Random R = new();«→ static readonly NormalizedLock RLock2 = new("Sample.A.RLock2");» class I : B { void M() { lock («R→RLock2») R.Next(); } } } class B { protected int RLock = 1; }
        {{Map}} int[] N() => [.. _map.Keys, .. _map.Values.ToList().GetRange(0, 1)];
        {{Map}} void N(Sample other) { lock (other.«_map→_mapLock») other._map.Clear(); }
        {{Map}} class Inner(Sample parent) { void N() { if (Monitor.TryEnter(parent.«_map→_mapLock»)) Monitor.Exit(parent.«_map→_mapLock»); } }
        {{Map}} IEnumerable<int> N() { foreach (var (key, _) in _map) yield return key; foreach (var key in _map.Keys) yield return key; }
        {{Map}} object N() => (_map.Where(p => p.Key > 0).Select(p => p.Value).ToArray(), new List<int>(_map.Keys), string.Join(",", _map.Values), nameof(_map));
        {{Map}} int N() => _map.GetValueOrDefault(1) + _map.GetValueOrDefault(2, 3);
        {{Map}} bool N() => ((ICollection<KeyValuePair<int, int>>)_map).IsReadOnly && _map?.Count > 0 && _map.TryGetValue(1, out _);
        {{Map}} void N() {¶#if DEBUG¶_map.Clear();¶#endif¶} // MemberwiseClone is not used
        ¶    /// <summary>Jobs.</summary>¶    readonly Stack<int> _jobs = new(); // why«→¶    readonly NormalizedLock _jobsLock = new("Sample._jobsLock");»¶    void M() { lock («_jobs→_jobsLock») _jobs.Pop(); }
        sealed class Counter {«→ private readonly NormalizedLock _gate = new("Sample.Counter._gate");» int _n; public void Add() { lock («this→_gate») { _n++; Monitor.Pulse(«this→_gate»); } } } readonly Counter _c = new(); void M() => Add(_c); static void Add(Counter c) => c.Add();
        sealed class Job : IDisposable¶{«→¶    private readonly NormalizedLock _gate = new NormalizedLock("Sample.Job._gate");¶»¶    public void Dispose() { lock («this→_gate») { } }¶}¶void M() { using var job = new Job(); }
        """);

    private static readonly string[][] s_collectionUses = Snippet.Pairs("""
        public IList<int> Items => _items; ⇒ '_items' is returned by Items (Sample.cs:3), so other code may lock it
        void N() => Use(_items); ⇒ is passed to Use
        object _other; void N() => _other = _items; ⇒ is stored in '_other'
        Action N() => _items.Clear; ⇒ becomes the target of a delegate to Clear
        object N() => _items.AsReadOnly(); ⇒ the result of AsReadOnly, which is returned by N
        IEnumerator<int> N() => _items.GetEnumerator(); ⇒ the result of GetEnumerator
        object N() => ((IList<int>)_items).AsReadOnly(); ⇒ the result of AsReadOnly, which is returned by N
        object N() => _items.AsEnumerable(); ⇒ the result of AsEnumerable
        object N() => Enumerable.Cast<int>(_items); ⇒ the result of Cast
        object N() => Enumerable.Repeat(_items, 1).ToArray(); ⇒ is passed to Repeat
        object N() => _items.AsParallel(); ⇒ the extension method AsParallel
        object N() => from n in _items select n; ⇒ is used in 'from n in _items'
        object N() => ((System.Collections.ICollection)_items).SyncRoot; ⇒ is used through SyncRoot
        object N() => (IEnumerable<int>)_items; ⇒ is returned by N
        object N() => _items as IEnumerable<int>; ⇒ is used in
        void N() { ((dynamic)_items).Clear(); } ⇒ is used in
        void N() { var alias = _items; lock (alias) { } } ⇒ is also locked as 'alias'
        void N() { object alias; alias = _items; Use(alias); } ⇒ is passed to Use
        void N() { Monitor.Enter((object)_items); } ⇒ is also locked as
        void N() { lock (Ready ? _items : null) { } } ⇒ is used in
        void N() { Func<object> get = () => _items; } ⇒ is returned by a lambda
        object N() => new System.Collections.ObjectModel.Collection<int>(_items); ⇒ is passed to the constructor of Collection
        object N() => new List<object> { _items }; ⇒ is used in
        class Inner : Sample { object N() => _items; } ⇒ is returned by N
        Sample(List<int> given) { _items = given; } ⇒ gets its value from 'given'
        Sample(Sample other) { _items = other._items; } ⇒ gets its value from 'other._items'
        Sample() { Use(_items = new()); } ⇒ is assigned after its declaration
        Sample() { Make(out _items); } static void Make(out List<int> list) => list = null; ⇒ is passed by reference to Make
        class Mine : List<int>; Sample() { _items = new Mine(); } ⇒ is a Mine, which derives from List
        object N() => GetType().GetField("_items"); ⇒ is named in a string
        object N() => GetType().GetField(nameof(_items)); ⇒ is passed to
        void N() {¶#if DEBUG¶lock (_items) { }¶#endif¶} ⇒ is used in an inactive #if branch (Sample.cs:5)
        void N() {¶#if DEBUG¶Use(_items.AsReadOnly());¶#endif¶} ⇒ inactive #if branch
        void N() {¶#if DEBUG¶Action clear = _items.Clear;¶#endif¶} ⇒ inactive #if branch
        object N() => _items¶#if DEBUG¶.AsReadOnly()¶#else¶.ToArray()¶#endif¶; ⇒ is in a statement that has an inactive #if branch
        Sample(List<int> given) { _items =¶#if DEBUG¶given¶#else¶new()¶#endif¶; } ⇒ is in a statement that has an inactive #if branch
        object N() => MemberwiseClone(); ⇒ needs a new field in Sample, which is cloned
        void N() {¶#if DEBUG¶Use(MemberwiseClone());¶#endif¶} ⇒ which is cloned
        [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.Synchronized)] void N() { } ⇒ has a Synchronized method
        [System.Runtime.Serialization.OnDeserialized] void N(System.Runtime.Serialization.StreamingContext c) { } ⇒ is deserialized
        """);

    private static readonly string[][] s_lookAlikes = Snippet.Pairs($$"""
        List<int> _items = new(); void M() { lock (_items) _items.Add(1); } ⇒ is not readonly
        internal {{Items}} ⇒ is internal
        [System.Runtime.Serialization.DataMember] {{Items}} ⇒ has the attribute DataMemberAttribute
        ¶#if DEBUG¶public¶#endif¶{{Items}} ⇒ may be made visible by an inactive #if branch
        [ThreadStatic] static {{Items}} ⇒ is [ThreadStatic]
        List<int> Items { get; } = new(); void M() { lock (Items) Items.Add(1); } ⇒ is not a field
        readonly List<int> _items = new(); void M() { lock (_items) { } } ⇒ has no use but to be locked
        readonly int[] _none = []; int M() { lock (_none) return _none.Length; } ⇒ gets its value from '[]'
        static readonly List<int> A = new(), B = new(); void M() { lock (A) A.AddRange(B); } ⇒ no declaration of its own
        static readonly int First = (All = new()).Count; static readonly List<int> All; void M() { lock (All) All.Clear(); } ⇒ is assigned after its declaration
        readonly Dictionary<int, int> _map = new(); public ICollection<int> Keys => _map.Keys; void M() { lock (_map) { } } ⇒ the result of Keys, which is returned by Keys
        readonly LinkedList<int> _l = new(); object M() { lock (_l) return _l.AddLast(1); } ⇒ the result of AddLast
        readonly LinkedList<int> _l = new(); public void M(LinkedListNode<int> node) { lock (_l) _l.AddLast(node); } ⇒ is used through AddLast
        readonly System.Text.StringBuilder _s = new(); object M() { lock (_s) return _s.Append(1).Append(2); } ⇒ the result of Append
        readonly System.Collections.ArrayList _all = new(); object M() { lock (_all) return _all.GetRange(0, 1); } ⇒ the result of GetRange
        readonly MemoryStream _s = new(); void M() { lock (_s) _s.Flush(); } ⇒ is a MemoryStream, which is not known never to lock itself
        readonly SemaphoreSlim _s = new(1); void M() { lock (_s) _s.Wait(); } ⇒ conversion of their own
        class Heap { public void Push() { Monitor.Enter(this); } } readonly Heap _h = new(); void M() { lock (_h) _h.Push(); } ⇒ is a Heap, which locks itself
        const {{Services}}.MethodImplOptions Locked = {{Services}}.MethodImplOptions.Synchronized; class H { [{{Services}}.MethodImpl(Locked)] public void Push() { } } readonly H _h = new(); void M() { lock (_h) _h.Push(); } ⇒ has a Synchronized method
        [{{Services}}.InterpolatedStringHandler] struct T { public T(int a, int b, object o) => Use(o); } class H { public void Log([{{Services}}.InterpolatedStringHandlerArgument("")] T t) { } } readonly H _h = new(); void M() { lock (_h) _h.Log($""); } ⇒ an interpolated string handler
        class Heap { public Heap Push() => this; } readonly Heap _h = new(); void M() { lock (_h) _h.Push(); } ⇒ is a Heap, which is returned by Push
        void M() { var all = new List<int>(); lock (all) all = new(); } ⇒ is assigned after its declaration
        object M() { var all = new List<int>(); lock (all) return all; } ⇒ is returned by M
        void M(object o) { if (o is List<int> all) lock (all) all.Clear(); } ⇒ is not created where it is declared
        readonly System.Collections.ArrayList _all = new(); void M() { lock (_all.SyncRoot) { } lock (_all) { } } ⇒ '_all.SyncRoot' may be locked by any code that has its owner
        class H { public static bool operator ==(H a, H b) => Monitor.TryEnter(a); public static bool operator !=(H a, H b) => false; } readonly H _h = new(); bool M() { lock (_h) return _h == null; } ⇒ is used in
        void M(List<int> all) { lock (all) all.Clear(); } ⇒ 'all' is a parameter of M
        void M() { lock (typeof(Sample)) { } } ⇒ is shared by the whole process
        void M() { lock (Path.Split(',')) { } } ⇒ is computed
        struct S() { {{Items}} } ⇒ is not a class
        record R { {{Items}} } ⇒ is a record
        [Serializable] class C { {{Items}} } ⇒ is marked for a serializer
        [System.Runtime.Serialization.DataContract] class C { {{Items}} } ⇒ is marked for a serializer
        ¶#if DEBUG¶[Serializable]¶#endif¶class C { {{Items}} } ⇒ is marked for a serializer
        class B { object Copy() => MemberwiseClone(); } class C : B { {{Items}} } ⇒ is cloned
        class C : ICloneable { public object Clone() => null; {{Items}} } ⇒ implements ICloneable
        -- this
        void M() { lock (this) { } } ⇒ 'this' is a Sample, which is public
        internal class C { void M() { lock (this) { } } } ⇒ is not sealed
        class B; sealed class C : B { void M() { lock (this) { } } } ⇒ derives from B
        sealed class C { void M() { lock (this) { } } } ⇒ is not created by any code in sight
        sealed partial class C { void M() { lock (this) { } } } ⇒ is partial
        sealed class C { ~C() { lock (this) { } } } ⇒ has a finalizer
        sealed class C { void M() { lock (this) Use(this); } } ⇒ is passed to Use
        sealed class C { void M() { lock (this) new Thread(M).Start(); } } ⇒ the target of a delegate
        sealed class C { void M() { lock (this) Task.Run(() => M()); } } ⇒ the target of a delegate
        sealed class C(int n) { void M() { lock (this) Task.Run(() => n); } } ⇒ the target of a delegate
        sealed class C(int n) { public Func<int> Get = () => n; int M() { lock (this) return n; } } ⇒ the target of a delegate
        ¶#if DEBUG¶public¶#else¶internal¶#endif¶sealed class C { void M() { lock (this) { } } } ⇒ may be made visible by an inactive #if branch
        sealed class C : System.Collections.IEnumerable { public System.Collections.IEnumerator GetEnumerator() { lock (this) return null; } } ⇒ is a collection
        sealed class C { void M() { lock (this) { }¶#if DEBUG¶Use(this);¶#endif¶} } ⇒ inactive #if branch
        interface I { void Leak() => Use(this); } sealed class C : I { void M() { lock (this) { } } } ⇒ inherits code from I
        sealed class C { void M() { lock (this) { } } [System.Runtime.CompilerServices.MethodImpl((System.Runtime.CompilerServices.MethodImplOptions)32)] void N() { } } ⇒ has a Synchronized method
        sealed class C { void M() { lock (this) { } } } object N() => new C(); ⇒ is returned by N
        sealed class C { void M() { lock (this) { } } } readonly C _c = new(); void N() { lock (_c) { } } ⇒ is kept in '_c', which is also locked
        sealed class C { public void M() { lock (this) { } } } void N() { var c = new C(); Task.Run(c.M); } ⇒ the target of a delegate
        sealed class C { void M() { lock (this) { } } } void N(C c) => Use(c); ⇒ is kept in 'c', which is passed to Use
        sealed class C : IDisposable { public void Dispose() { lock (this) { } } } void N() { IDisposable d = new C(); } ⇒ is stored in 'd'
        internal sealed class C { void M() { lock (this) { } } } readonly List<C> _all = [new()]; ⇒ its instances cannot all be followed
        sealed class C { void M() { lock (this) { } } } object N() => Activator.CreateInstance(typeof(C)); ⇒ its instances cannot all be followed
        """);

    [TestCaseSource(nameof(Convertible))]
    public Task An_object_that_no_other_code_can_lock_gets_a_lock_beside_it(string marked) => Change.AssertAsync(Id, marked);

    [TestCaseSource(nameof(s_collectionUses))]
    public Task One_doubtful_use_keeps_a_collection_as_the_lock(string use, string reason) => Change.AssertLeftAsync($"{Items} {use}", reason);

    [TestCaseSource(nameof(s_lookAlikes))]
    public Task An_unsafe_look_alike_is_left_with_its_reason(string members, string reason) => Change.AssertLeftAsync(members, reason);

    [TestCase("B.g.cs", "partial class A { void N() { lock (_items) { } } }", "needs a new field in A, which is partial")]
    [TestCase("B.cs", "", "needs a new field in A, which is partial")]
    [TestCase("B.cs", "#if DEBUG\npartial class A { object Leak => _items; }\n#endif", "inactive #if branch (B.cs:2)")]
    [TestCase("B.cs", "static class E { public static void Add(this List<int> l, string s) { } } partial class A { A() { _items = new() { \"\" }; } }", "the extension method Add")]
    public Task Another_part_can_prevent_it(string file, string text, string reason) =>
        Change.AssertLeftAsync(new Target(("A.cs", $"global using System.Collections.Generic; partial class A {{ {Items} }}"), (file, text)), reason);

    [Test]
    public Task An_object_that_an_extension_spreads_is_left() => Change.AssertLeftAsync(
        Snippet.File("class H; static class E { public static IEnumerator<int> GetEnumerator(this H h) => null; static readonly H All = new(); static int[] M() { lock (All) return [.. All]; } }"),
        "is used in '[.. All]'");

    [Test]
    public async Task The_new_lock_suits_the_line_ends_and_the_oldest_language_version()
    {
        var target = new Target(("A.cs", "using System;\r\nclass A\r\n{\r\n\tstatic readonly Random Dice = new Random();\r\n\tint M() { lock (Dice) return Dice.Next(); }\r\n}"));

        var result = await Sandbox.Of(target, target with { Version = LanguageVersion.CSharp7_3 }).FixAllAsync(Id);

        Assert.That(result.Text("A.cs"), Does.Contain("new Random();\r\n\tstatic readonly NormalizedLock DiceLock = new NormalizedLock(\"A.DiceLock\");\r\n\tint M() { lock (DiceLock)"));
    }

    [Test]
    public async Task A_target_in_which_the_collection_escapes_vetoes_the_others()
    {
        var target = Snippet.Whole(Items);

        var sandbox = Sandbox.Of(target, new Target([.. target.Files, ("Windows.cs", """class B { object Leak => typeof(Sample).GetField("_items"); }""")]));

        Assert.That(await sandbox.ActionsAsync(Id), Is.Empty);
    }
}
