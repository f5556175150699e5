using NormalizedSync.Analyzers.Tests.Support;

namespace NormalizedSync.Analyzers.Tests.Migration;

/// <summary>Nodes, snapshots and instances of a private class that pass through a class's own collections.</summary>
public class ConfinementTests
{
    private const string Id = "NSYNC101";

    private const string Cache = "readonly LinkedList<int> _order = new();«→ readonly NormalizedLock _orderLock = new(\"Sample._orderLock\");» "
        + "readonly ConcurrentDictionary<int, LinkedListNode<int>> _nodes = new(); public ICollection<int> Keys => _nodes.Keys; "
        + "public void Touch(int key) { var node = _nodes.GetOrAdd(key, k => new(k)); lock («_order→_orderLock») { if (node.List != null) _order.Remove(node); _order.AddLast(node); } }";

    private const string Buckets = "class Bucket {«→ private readonly NormalizedLock _gate = new(\"Sample.Bucket._gate\");» int _n; public int Add() { lock («this→_gate») { Monitor.Pulse(«this→_gate»); return ++_n; } } } "
        + "readonly Dictionary<int, Bucket> _all = new() { [0] = new Bucket() };";

    private static readonly string[] s_convertible = Snippet.Cases($$"""
        {{Cache}}
        {{Cache}} int N() { _nodes[1] = _order.AddFirst(1); return Oldest(_order.First); } static int Oldest(LinkedListNode<int> n) => n?.Value ?? 0;
        readonly LinkedList<int> _l = new();«→ readonly NormalizedLock _lLock = new("Sample._lLock");» public object N(LinkedListNode<int> other) { lock («_l→_lLock») { _ = _l.AddLast(1); Token.Register(() => _l.AddLast(2)); } return other; }
        readonly ConcurrentDictionary<int, int> _m = new();«→ readonly NormalizedLock _mLock = new("Sample._mLock");» public object N() { lock («_m→_mLock») return (_m.Keys, _m.Values); }
        {{Buckets}} public int N() => _all[0].Add() + _all.Values.Sum(b => b.Add());
        {{Buckets}} readonly Bucket[] _more = [new()]; public void N() { foreach (var b in _more) b.Add(); foreach (var (_, b) in _all) b?.Add(); if (_all.TryGetValue(1, out var c) && c != null) c.Add(); }
        """);

    private static readonly string[] s_nodeLeaks = Snippet.Cases("""
        public LinkedListNode<int> N() => _nodes[1];
        public object N() => _nodes[1];
        public object N() => _nodes;
        public object N() => _nodes[1].List;
        public object N() => _nodes[1]?.List;
        public object N() => _nodes[1] is { List: var list } ? list : null;
        public Action<LinkedListNode<int>> Touched; void N() => Touched(_nodes[1]);
        void N() => Pass(_nodes[1]); static void Pass<T>(T value) => Use(value);
        void N() { foreach (object node in _nodes.Values) Use(node); }
        void N() {¶#if DEBUG¶Use(_nodes[1].List);¶#endif¶}
        """);

    private static readonly string[] s_bucketLeaks = Snippet.Cases("""
        public object N() => _all[0];
        public object N() => _all.Values.ToList();
        public object N() => _all.GetValueOrDefault(0) ?? new object();
        public IEnumerable<object> N() => _all.Values.Cast<object>();
        public object[] N() => [.. _all.Values];
        public object N() => _all.Values.ToArray().GetValue(0);
        public object N() => _all[0] is object found ? found : null;
        public object N() => new { Bucket = _all[0] };
        public Func<int> N() => _all[0].Add;
        public object N() => Activator.CreateInstance(typeof(Bucket));
        void N() { lock (_all[0]) { } }
        void N() => Monitor.Enter(_all[0]);
        void N() => _all.Values.ToList().ForEach(Use);
        void N(dynamic sink) => sink.Take(_all[0]);
        class Box<T>(T value) { public object Value => value; } object N() => new Box<Bucket>(_all[0]).Value;
        class Big : Bucket { void N() { lock (this) { } } }
        void N() {¶#if DEBUG¶Use(_all[0]);¶#endif¶}
        """);

    [TestCaseSource(nameof(s_convertible))]
    public Task What_cannot_lead_other_code_to_the_object_is_no_obstacle(string marked) => Change.AssertAsync(Id, marked);

    [TestCaseSource(nameof(s_nodeLeaks))]
    public Task A_node_that_can_get_out_keeps_its_list(string use) => Change.AssertLeftAsync($"{Cache} {use}", "'_order' is");

    [TestCaseSource(nameof(s_bucketLeaks))]
    public Task An_instance_that_can_get_out_keeps_its_class(string use) => Change.AssertLeftAsync($"{Buckets} {use}", "'this' is a Bucket");

    [Test]
    public Task A_partial_outer_class_may_lock_an_instance_elsewhere() => Change.AssertLeftAsync(Snippet.CSharp(Change.Before(Buckets)), "which is partial");
}
