using NormalizedSync.Analyzers.Tests.Migration;
using NormalizedSync.Analyzers.Tests.Support;

namespace NormalizedSync.Analyzers.Tests;

public class PrimitiveTests
{
    private const string Id = "NSYNC102";

    internal static readonly string[] Convertible = Snippet.Cases("""
        readonly «SemaphoreSlim» _slots = new «SemaphoreSlim»(1, 1); async Task M() { await _slots.WaitAsync(Token); _slots.Release(); }
        static «System.Threading.SemaphoreSlim» s_slots = new(initialCount: 4); bool M() => s_slots.CurrentCount > 0 && s_slots.Wait(TimeSpan.Zero, Token);
        «SemaphoreSlim» _slots; Sample() { _slots = new «SemaphoreSlim»(0); } void M() { _slots?.Dispose(); _slots = null; }
        void M() { using var slots = new «SemaphoreSlim»(0); Task.Run(() => slots.Release()); slots.AvailableWaitHandle.WaitOne(); }
        void M() { using («ManualResetEventSlim» done = new «ManualResetEventSlim»(false, 10)) { Token.Register(done.Set); done.Wait(); } }
        «ManualResetEventSlim» Done { get; } = new(); void M() { using (Done) { Done?.WaitHandle.WaitOne(); } }
        void M() { var spinner = new «SpinWait»(); while (!spinner.NextSpinWillYield) spinner.SpinOnce(-1); }
        void M() { var spinner = default(«SpinWait»); while (!Ready) spinner.SpinOnce(); spinner = default; }
        async Task M() { for («SpinWait» spinner = default; !Ready; spinner.SpinOnce()) await Work; }
        void M() { var done = Ready ? new «ManualResetEventSlim»(true) : null; done?.Wait(); }
        void M() { using var slots = Ready ? new «SemaphoreSlim»(1) : new «SemaphoreSlim»(2); slots.Wait(); }
        readonly «ReaderWriterLockSlim» _rw = new «ReaderWriterLockSlim»(LockRecursionPolicy.SupportsRecursion); void M() { _rw.EnterReadLock(); if (_rw.IsReadLockHeld) _rw.ExitReadLock(); _rw.Dispose(); }
        readonly «SemaphoreSlim» _slots = new(2); class Lease(«SemaphoreSlim» slots) : IDisposable { public void Dispose() => slots.Release(); } IDisposable M() { _slots.Wait(); return new Lease(_slots); }
        readonly «SemaphoreSlim»[] _slots = { new «SemaphoreSlim»(1), new(2) }; void M() { _slots[State].Wait(); foreach (var slot in _slots) slot.Dispose(); }
        «SpinWait» _spinner; void M() { while (!Ready) _spinner.SpinOnce(); _spinner.Reset(); }
        «SpinLock» _lock = new «SpinLock»(enableThreadOwnerTracking: false); void M() { var taken = false; _lock.Enter(ref taken); _lock.Exit(false); }
        bool M() => «SpinWait».SpinUntil(() => Ready, 5) && «System.Threading.SpinWait».SpinUntil(() => Ready, TimeSpan.Zero);
        void M() => «SpinWait».SpinUntil(() => «SpinWait».SpinUntil(() => Ready, 1));
        """);

    internal static readonly string[] NotConvertible = Snippet.Cases("""
        public readonly SemaphoreSlim Slots = new(1);
        protected ManualResetEventSlim Done { get; } = new();
        readonly SemaphoreSlim _slots = new(1); SemaphoreSlim M() => _slots;
        readonly SemaphoreSlim _slots; Sample(SemaphoreSlim slots) { _slots = slots; }
        readonly SemaphoreSlim _slots = new(1); void M(List<IDisposable> all) => all.Add(_slots);
        readonly SemaphoreSlim _slots = new(1); void M() => ThreadPool.QueueUserWorkItem(s => ((SemaphoreSlim)s).Release(), _slots);
        class Counting() : SemaphoreSlim(1); readonly SemaphoreSlim _slots = new Counting();
        readonly SemaphoreSlim _slots = new(1); string M() => _slots.ToString();
        readonly ManualResetEventSlim _done = new(false, default);
        void M() { var spinner = new SpinWait(); Pause(ref spinner); } static void Pause(ref SpinWait spinner) => spinner.SpinOnce();
        void M(SpinWait given) { SpinWait spinner = given; while (!Ready) spinner.SpinOnce(); }
        private partial SpinWait S { get; } private partial SpinWait S => default;
        void M(SemaphoreSlim given) { var slots = Ready ? new SemaphoreSlim(1) : given; slots.Wait(); }
        void M(SemaphoreSlim given) { var slots = given ?? new SemaphoreSlim(1); slots.Wait(); }
        SemaphoreSlim _slots; void M() { LazyInitializer.EnsureInitialized(ref _slots, () => new SemaphoreSlim(1)); _slots.Wait(); }
        readonly SemaphoreSlim _slots = new(1); void M() { var (a, _) = (_slots, 1); SemaphoreSlim b = a; }
        readonly SemaphoreSlim _slots = new(1); bool M() => _slots is SemaphoreSlim { CurrentCount: 0 };
        readonly ReaderWriterLockSlim _rw = new(); public ReaderWriterLockSlim Shared => _rw;
        SpinLock _lock; ref SpinLock M() => ref _lock;
        [System.Runtime.InteropServices.StructLayout(System.Runtime.InteropServices.LayoutKind.Sequential)] class Padded { SpinLock _lock; }
        static class SpinWait { public static void SpinUntil(Func<bool> c) { } } void M() => SpinWait.SpinUntil(() => Ready);
        """);

    [TestCaseSource(nameof(Convertible))]
    public Task A_primitive_whose_uses_are_all_visible_is_converted(string marked) =>
        Change.AssertRetypesAsync(Id, marked, name => "Normalized" + name.Split('.')[^1]);

    [TestCaseSource(nameof(NotConvertible))]
    public async Task A_primitive_is_left_alone_in_doubt(string members) => Assert.That(await Sandbox.Of(members).ReportsAsync(Id), Is.Empty);

    [TestCase("ref SpinWait", "var spinner = new SpinWait(); spinner.Go();")]
    [TestCase("SemaphoreSlim", "var slots = new SemaphoreSlim(1); slots?.Go();")]
    public async Task An_extension_method_keeps_the_old_type(string receiver, string use) => Assert.That(
        await Sandbox.Of(Snippet.File($$"""static class E { static void Go(this {{receiver}} self) { } static void M() { {{use}} } }""")).ReportsAsync(Id), Is.Empty);

    [TestCase("delegate { return Ready; }")]
    [TestCase("Test")]
    public async Task A_condition_that_could_take_a_state_is_not_ambiguous(string condition)
    {
        var result = await Sandbox.Of($"bool Test() => Ready; bool Test(int n) => false; void M() => SpinWait.SpinUntil({condition}, 5);").FixAllAsync(Id);

        Assert.That(result.Members(), Does.EndWith($"NormalizedSpinWait.SpinUntil({condition}, 5);"));
    }

    [TestCase("_slots.Release();", true)]
    [TestCase("_slots.SomeExtension();", false)]
    [TestCase("Use(_slots);", false)]
    public async Task Inactive_code_may_only_use_its_own_members(string inactive, bool isOffered) => Assert.That(
        await Sandbox.Of($"SemaphoreSlim _slots = new(1); void M() {{\n#if DEBUG\n{inactive}\n#endif\n}}").ReportsAsync(Id), Has.Count.EqualTo(isOffered ? 1 : 0));
}
