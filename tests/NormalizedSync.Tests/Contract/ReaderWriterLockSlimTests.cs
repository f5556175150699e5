using static System.Threading.LockRecursionPolicy;
using static NormalizedSync.Tests.ReaderWriterLocks;

namespace NormalizedSync.Tests;

/// <summary>Modes are written by their initials: R to read, U to read with the right to upgrade, W to write.</summary>
[TestFixture(ReaderWriterKind.Bcl)]
[TestFixture(ReaderWriterKind.Ours)]
[TestFixture(ReaderWriterKind.OursWarmed)]
internal sealed partial class ReaderWriterLockSlimTests(ReaderWriterKind kind)
{
    private Side Implementer => kind == ReaderWriterKind.Bcl ? Side.Bcl : Side.Ours;

    [TestCase(NoRecursion, NoRecursion)]
    [TestCase(SupportsRecursion, SupportsRecursion)]
    [TestCase((LockRecursionPolicy)2, NoRecursion)]
    [TestCase((LockRecursionPolicy)3, NoRecursion)]
    [TestCase((LockRecursionPolicy)(-1), NoRecursion)]
    public void An_undefined_policy_means_no_recursion(LockRecursionPolicy given, LockRecursionPolicy taken) =>
        Assert.That(kind.NewLock(given).RecursionPolicy, Is.EqualTo(taken));

    [Test]
    public void The_default_policy_is_no_recursion() => Assert.That(
        kind == ReaderWriterKind.Bcl ? new ReaderWriterLockSlim().RecursionPolicy : new NormalizedReaderWriterLockSlim().RecursionPolicy,
        Is.EqualTo(NoRecursion));

    [TestCase(NoRecursion, "R", "")]
    [TestCase(NoRecursion, "U", "RW")]
    [TestCase(NoRecursion, "UR", "")]
    [TestCase(NoRecursion, "W", "")]
    [TestCase(NoRecursion, "UW", "")]
    [TestCase(SupportsRecursion, "R", "R")]
    [TestCase(SupportsRecursion, "U", "RUW")]
    [TestCase(SupportsRecursion, "UR", "RUW")]
    [TestCase(SupportsRecursion, "W", "RUW")]
    [TestCase(SupportsRecursion, "UW", "RUW")]
    [TestCase(SupportsRecursion, "WR", "RUW")]
    public void A_holder_enters_these_modes_at_once_and_the_others_throw(LockRecursionPolicy policy, string held, string allowed)
    {
        foreach (var mode in AllModes)
        {
            var gate = kind.NewLock(policy);
            gate.Enter(held);
            if (Modes(allowed).Contains(mode))
            {
                Assert.That(gate.TryEnter(mode, 0), $"{mode}");
                Assert.That(gate.Held(), Is.EquivalentTo(held + (char)mode));
                gate.Exit(mode);
            }
            else
            {
                Array.ForEach(Overloads(gate, mode), enter => Expect.Throws<LockRecursionException>(enter, $"{mode}"));
            }

            Assert.That(gate.Held(), Is.EquivalentTo(held));
            gate.Exit(held);
            AssertFree(gate);
        }
    }

    [TestCase("R", "RU", 1)]
    [TestCase("U", "R", 0)]
    [TestCase("UR", "R", 1)]
    [TestCase("W", "", 0)]
    [TestCase("UW", "", 0)]
    [TestCase("WR", "", 1)]
    [TestCase("RRR", "RU", 1)]
    [TestCase("UU", "R", 0)]
    public void Another_threads_holds_leave_these_modes_and_count_as_so_many_readers(string held, string available, int readers)
    {
        var gate = kind.NewLock(SupportsRecursion);
        var holder = Holder.Inside(gate, held);

        Assert.That((gate.CurrentReadCount, gate.Held(), gate.Available()), Is.EqualTo((readers, "", available)));
        Array.ForEach(AllModes, mode => Expect.Throws<SynchronizationLockException>(() => gate.Exit(mode)));

        holder.Leave();
        AssertFree(gate);
    }

    [Test]
    public void Many_readers_share_the_lock_with_one_upgrader_and_the_last_of_them_frees_it()
    {
        var gate = kind.NewLock();
        var upgrader = Holder.Inside(gate, "U");
        var readers = Enumerable.Range(0, 20).Select(_ => Holder.Inside(gate, "R")).ToList();
        upgrader.Leave();

        for (int left = readers.Count; left > 0; left--)
        {
            Assert.That(gate.CurrentReadCount, Is.EqualTo(left));
            readers[left * 7 % readers.Count].Leave();
            Assert.That(left > 2 || gate.TryEnterWriteLock(0) == (left == 1));
        }

        gate.ExitWriteLock();
        AssertFree(gate);
    }

    [Test]
    public void Only_a_mode_that_the_caller_holds_can_be_exited([Values] LockRecursionPolicy policy, [Values("", "R", "U", "W", "UR", "UW")] string held)
    {
        var gate = kind.NewLock(policy);
        gate.Enter(held);

        foreach (var mode in AllModes.Except(Modes(held)))
        {
            Expect.Throws<SynchronizationLockException>(() => gate.Exit(mode));
        }

        gate.Exit(held);
        Array.ForEach(AllModes, mode => Expect.Throws<SynchronizationLockException>(() => gate.Exit(mode)));
        AssertFree(gate);
    }

    [Test]
    public void Modes_can_be_exited_in_any_order([Values("UWR", "URW", "WUR", "WRU")] string entries)
    {
        foreach (string exits in new[] { "RUW", "RWU", "URW", "UWR", "WRU", "WUR" })
        {
            var gate = kind.NewLock(SupportsRecursion);
            gate.Enter(entries);
            for (int i = 0; i < exits.Length; i++)
            {
                gate.Exit((Mode)exits[i]);
                string left = exits.Remove(0, i + 1);
                Assert.That(gate.Held(), Is.EquivalentTo(left), exits);
                Assert.That(gate.Available(), Is.EqualTo(left.Contains('W') ? "" : left.Contains('U') ? "R" : left.Contains('R') ? "RU" : "RUW"), exits);
            }
        }
    }

    [Test]
    public void A_thread_that_has_downgraded_is_a_plain_reader([Values] LockRecursionPolicy policy)
    {
        var gate = kind.NewLock(policy);
        gate.Enter("UR");

        gate.ExitUpgradeableReadLock();

        Assert.That((gate.Held(), gate.CurrentReadCount, gate.Available()), Is.EqualTo(("R", 1, "RU")));
        Expect.Throws<LockRecursionException>(gate.EnterUpgradeableReadLock);
        Expect.Throws<LockRecursionException>(gate.EnterWriteLock);
    }

    [Test]
    public void Recursion_goes_deeper_than_sixteen_bits_can_count([Values] Mode mode)
    {
        var gate = kind.NewLock(SupportsRecursion);
        string levels = new((char)mode, 70_000);

        gate.Enter(levels);
        Assert.That(gate.Held(), Has.Length.EqualTo(levels.Length));
        gate.Exit(levels.Remove(0, 1));
        Assert.That(gate.Available(), Does.Not.Contain("W"));
        gate.Exit(mode);

        AssertFree(gate);
    }

    [Test]
    public void The_timeout_is_checked_first_then_disposal_then_recursion([Values] Mode mode)
    {
        var gate = kind.NewLock();
        gate.Enter(mode);
        Worker.Run(gate.Dispose);

        Expect.OutOfRange("millisecondsTimeout", () => gate.TryEnter(mode, -2));
        Expect.OutOfRange("timeout", () => gate.TryEnter(mode, Time.Ms(-2)));
        Expect.OutOfRange("timeout", () => gate.TryEnter(mode, Time.Ms(int.MaxValue + 1.0)));
        Assert.That(Overloads(gate, mode).Select(Expect.Thrown), Is.All.TypeOf<ObjectDisposedException>());
    }

    [Test]
    public void A_disposed_lock_refuses_entries_but_answers_questions([Values] LockRecursionPolicy policy, [Values] Mode mode)
    {
        var gate = kind.NewLock(policy);

        gate.Dispose();
        gate.Dispose();

        Assert.That(Overloads(gate, mode).Select(Expect.Thrown), Is.All.TypeOf<ObjectDisposedException>());
        Assert.That((gate.Held(), gate.Waiting(), gate.CurrentReadCount, gate.RecursionPolicy), Is.EqualTo(("", "", 0, policy)));
        Expect.Throws<SynchronizationLockException>(() => gate.Exit(mode));
    }

    [Test]
    public void A_disposed_lock_names_its_most_derived_type([Values] Mode mode)
    {
        Applies.ToBclFrom(8, Implementer);
        var gate = kind.NewLock();

        gate.Dispose();

        Assert.That(Expect.Thrown(() => gate.Enter(mode)), Has.Property("ObjectName").EqualTo(gate.GetType().FullName));
    }

    [Test]
    public void A_holder_cannot_dispose_the_lock([Values] Mode mode)
    {
        var gate = kind.NewLock();
        gate.Enter(mode);

        Expect.Throws<SynchronizationLockException>(gate.Dispose);

        gate.Exit(mode);
        AssertFree(gate);
    }

    [Test]
    public void Dispose_overlooks_another_threads_hold_which_can_be_exited_but_not_deepened([Values] LockRecursionPolicy policy, [Values] Mode mode)
    {
        var gate = kind.NewLock(policy);
        gate.Enter(mode);

        Worker.Run(gate.Dispose);

        Assert.That(AllModes.Select(other => Expect.Thrown(() => gate.Enter(other))), Is.All.TypeOf<ObjectDisposedException>());
        Assert.That((gate.Held(), gate.CurrentReadCount), Is.EqualTo(($"{(char)mode}", mode == Mode.Read ? 1 : 0)));
        gate.Exit(mode);
        Assert.That((gate.Held(), gate.CurrentReadCount), Is.EqualTo(("", 0)));
    }

    [Test]
    public void A_second_Dispose_does_nothing_even_for_a_holder([Values] Mode mode)
    {
        var gate = kind.NewLock();
        gate.Enter(mode);
        Worker.Run(gate.Dispose);

        gate.Dispose();

        gate.Exit(mode);
    }

    private static Action[] Overloads(IReaderWriterLock gate, Mode mode) =>
        [() => gate.TryEnter(mode, 0), () => gate.TryEnter(mode, TimeSpan.Zero), () => gate.Enter(mode)];

    private static void AssertFree(IReaderWriterLock gate) =>
        Assert.That((gate.Held(), gate.Waiting(), gate.CurrentReadCount, gate.Available()), Is.EqualTo(("", "", 0, "RUW")));
}
