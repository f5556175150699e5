using System.Runtime.CompilerServices;
using NormalizedSync.Platform;
using NormalizedSync.Waiting;

namespace NormalizedSync.Simulation.Interleavings;

[TestFixtureSource(nameof(ReaderWriterMachines))]
public partial class ReaderWriterTests(Machine machine) : InterleavingFixture(machine)
{
    public enum Mode
    {
        Read,
        Upgradeable,
        Write,
    }

    /// <summary>Where a read was counted.</summary>
    private enum Route
    {
        FirstReader,
        Word,
        Slot,
    }

    /// <summary>The fast paths also run on one processor, where nothing spins.</summary>
    public static Machine[] ReaderWriterMachines => [.. ParkingMachines, Machines[2]];

    [Test]
    public void A_reader_a_writer_and_an_upgrader_exclude_each_other() => Exhaust(
        () =>
        {
            var gate = new Gate();
            Start("reader", gate.Read);
            Start("upgrader", gate.Upgrade);
            gate.Write();
            gate.CheckFree();
        },
        preemptions: 2);

    [Test]
    public void Two_upgraders_exclude_each_other() => Exhaust(() =>
    {
        var gate = new Gate();
        Start("upgrader", gate.Upgrade);
        gate.Upgrade();
        gate.CheckFree();
    });

    [Test]
    public void Readers_that_race_to_be_the_first_each_know_their_own_hold_and_keep_a_writer_out()
    {
        HashSet<Route> seen = [];
        Exhaust(
            () =>
            {
                var gate = new Gate { Routes = seen };
                Start("reader", gate.Read);
                Start("writer", () => gate.TryVisit(Mode.Write, 0));
                gate.Read();
                gate.CheckFree();
            },
            preemptions: 2);
        AssertSeen(seen, Route.Word, Machine.IsFramework ? Route.Word : Route.FirstReader);
    }

    [Test]
    public void A_first_reader_that_reads_again_keeps_a_writer_out_until_its_last_exit() => Exhaust(() =>
    {
        var gate = new Gate(LockRecursionPolicy.SupportsRecursion);
        Start("writer", gate.Write);
        gate.Enter(Mode.Read);
        gate.Read();
        gate.Exit(Mode.Read);
        gate.CheckFree();
    });

    [Test]
    public void A_reader_that_comes_after_a_parked_writer_waits_for_it([Values] bool biased) => Exhaust(() =>
    {
        Gate gate = biased ? Gate.Biased() : new Gate();
        gate.Enter(Mode.Read);
        Start("writer", gate.Write);
        Settle();
        Check(gate.TryVisitOnAnotherThread(Mode.Read) == Outcome.TimedOut, "that a reader does not pass a writer");
        Start("reader", gate.Read);
        gate.Exit(Mode.Read);
        gate.CheckFree();
    });

    [Test]
    public void A_write_that_ends_lets_all_parked_readers_in_together() => Exhaust(
        () =>
        {
            var gate = new Gate();
            int entered = 0;
            gate.Enter(Mode.Write);
            StartMany(2, "reader", _ =>
            {
                gate.Enter(Mode.Read);
                entered++;
                WaitFor(() => entered == 2);
                gate.Exit(Mode.Read);
            });
            Settle();
            gate.Exit(Mode.Write);
            gate.CheckFree();
        },
        preemptions: 2);

    [Test]
    public void An_upgrade_passes_a_writer_that_waits_for_its_thread([Values] bool biased) => Exhaust(
        () =>
        {
            Gate gate = biased ? Gate.Biased() : new Gate();
            gate.Enter(Mode.Upgradeable);
            Action endRead = gate.HoldOnAnotherThread(Mode.Read);
            Start("writer", gate.Write);
            Settle();
            endRead();
            gate.Write();
            gate.Exit(Mode.Upgradeable);
            gate.CheckFree();
        },
        preemptions: 2);

    [Test]
    public void A_downgrade_lets_a_reader_in_and_keeps_a_writer_out([Values(Mode.Upgradeable, Mode.Write)] Mode from, [Values(Mode.Read, Mode.Upgradeable)] Mode to) => Exhaust(
        () =>
        {
            var gate = new Gate(LockRecursionPolicy.SupportsRecursion);
            gate.Enter(from);
            SimulatedThread reader = Start("reader", gate.Read);
            Settle();
            Start("writer", () => gate.TryVisit(Mode.Write, 0));
            gate.Enter(to);
            gate.Exit(from);
            WaitFor(() => reader.Activity == Activity.Done);
            gate.Exit(to);
            gate.CheckFree();
        },
        preemptions: 2);

    [Test]
    public void A_writer_that_gives_up_lets_the_reader_behind_it_in([ValueSource(nameof(Failures))] Outcome way, [Values] bool upgrades) => Exhaust(
        () =>
        {
            var gate = new Gate();
            var quitter = new Quitter(way, timeout: 60_000);
            gate.Enter(Mode.Read);
            SimulatedThread reader = null!, writer = Start("quitter", () =>
            {
                if (upgrades)
                {
                    gate.Enter(Mode.Upgradeable);
                }

                Check(gate.TryVisit(Mode.Write, quitter.Timeout, quitter.Token) == way);
                WaitFor(() => reader.Activity == Activity.Done);
                if (upgrades)
                {
                    gate.Exit(Mode.Upgradeable);
                }
            });
            Settle();
            reader = Start("reader", gate.Read);
            quitter.Provoke(writer);
            WaitFor(() => reader.Activity == Activity.Done);
            gate.Exit(Mode.Read);
            gate.CheckFree();
        },
        Quitter.TimeoutsFor(way),
        preemptions: 2);

    [Test]
    public void A_writer_that_gives_up_as_the_last_reader_leaves_takes_nothing_with_it([ValueSource(nameof(Failures))] Outcome way, [Values] bool upgrades)
    {
        HashSet<bool> seen = [];
        Exhaust(
            () =>
            {
                var gate = new Gate();

                // It has to end within the first park.
                var quitter = new Quitter(way, timeout: 3);
                gate.Enter(Mode.Read);
                SimulatedThread writer = Start("quitter", () => seen.Add(quitter.Succeeded(
                    upgrades ? gate.TryUpgrade(quitter.Timeout, quitter.Token) : gate.TryVisit(Mode.Write, quitter.Timeout, quitter.Token))));
                Start("reader", gate.Read);
                Settle();
                quitter.Provoke(writer);
                gate.Exit(Mode.Read);
                gate.CheckFree();
            },
            Quitter.TimeoutsFor(way),
            preemptions: 2);
        AssertSeen(seen, true, false);
    }

    [Test]
    public void A_reader_passes_a_thread_that_waits_for_the_upgradeable_mode([Values] bool afterAWrite) => Exhaust(
        () =>
        {
            var gate = new Gate();
            gate.Enter(Mode.Upgradeable);
            if (afterAWrite)
            {
                gate.Enter(Mode.Write);
            }

            Start("upgradeable", () => gate.Visit(Mode.Upgradeable));
            Settle();
            SimulatedThread reader = Start("reader", gate.Read);
            if (afterAWrite)
            {
                gate.Exit(Mode.Write);
            }

            WaitFor(() => reader.Activity == Activity.Done);
            gate.Exit(Mode.Upgradeable);
            gate.CheckFree();
        },
        preemptions: 2);

    [Test]
    public void Seven_threads_of_all_kinds_keep_to_their_modes()
    {
        HashSet<Route> seen = [];
        Sample(() =>
        {
            Gate gate = Gate.Biased(seen);
            StartMany(2, "reader", _ =>
            {
                gate.Read();
                gate.BiasAtTheNextOverlap();
                gate.Read();
                gate.Read();
            });
            StartPumping("pumping", gate.Write).Post(gate.Read);
            foreach (Outcome way in Failures)
            {
                var quitter = new Quitter(way);
                quitter.Provoke(Start($"{way}", () =>
                {
                    quitter.Succeeded(gate.TryUpgrade(quitter.Timeout, quitter.Token));
                    quitter.Succeeded(gate.TryVisit(way == Outcome.Canceled ? Mode.Read : Mode.Write, quitter.Timeout, quitter.Token));
                }));
            }

            gate.Enter(Mode.Upgradeable);
            gate.Enter(Mode.Read);
            gate.Exit(Mode.Upgradeable);
            Work(Millisecond);
            gate.Exit(Mode.Read);
            gate.CheckFree();
        });
        AssertSeen(seen, Route.Word, Route.Slot);
    }

    /// <summary>A lock that checks who is inside together, and notes the route of each read.</summary>
    [System.Diagnostics.CodeAnalysis.SuppressMessage("Design", "CA1001", Justification = "The lock holds nothing.")]
    private sealed class Gate(LockRecursionPolicy recursion = LockRecursionPolicy.NoRecursion)
    {
        private const int BiasedBit = 16;

        private readonly NormalizedReaderWriterLockSlim _lock = new(recursion);
        private readonly List<(SimulatedThread Thread, Mode Mode)> _inside = [];
        private int _room;

        public HashSet<Route>? Routes { get; set; }

        public bool IsBiased => (((IWaitable)_lock).State & BiasedBit) != 0;

        /// <summary>A free lock whose readers count themselves in slots. They all prefer the same one.</summary>
        public static Gate Biased(HashSet<Route>? routes = null)
        {
            var gate = new Gate();
            Prepare(() =>
            {
                gate.Enter(Mode.Read);
                gate.BiasAtTheNextOverlap();
                gate.TryVisitOnAnotherThread(Mode.Read);
                gate.Exit(Mode.Read);
                Check(gate.IsBiased);
            });
            gate.Routes = routes;
            return gate;
        }

        public void BiasAtTheNextOverlap() => SharedReadsOf(_lock) = byte.MaxValue / 2;

        public bool TryEnter(Mode mode, int timeout, CancellationToken token = default)
        {
            bool entered = mode switch
            {
                Mode.Read => _lock.TryEnterReadLock(timeout, token),
                Mode.Upgradeable => _lock.TryEnterUpgradeableReadLock(timeout, token),
                _ => _lock.TryEnterWriteLock(timeout, token),
            };
            if (entered)
            {
                World.Current.Touch(ref _room, writes: true);
                Check(_inside.TrueForAll(other => other.Thread == Me || MayShare(mode, other.Mode)), "mutual exclusion");
                _inside.Add((Me, mode));
                if (mode == Mode.Read)
                {
                    ref ReadHolds reads = ref ThreadRecord.Current.Reads;
                    int index = reads.Find(IdOf(_lock));
                    bool isInSlot = CurrentThread.OnlyRead == IdOf(_lock) || (index >= 0 && reads.At(index).CountedIn >= 0);
                    Routes?.Add(isInSlot ? Route.Slot : index >= 0 ? Route.Word : Route.FirstReader);
                }
            }

            return entered;
        }

        public void Enter(Mode mode) => Succeed(() => TryEnter(mode, Timeout.Infinite));

        public void Exit(Mode mode)
        {
            World.Current.Access(ref _room, writes: true);
            int depth = mode == Mode.Read ? _lock.RecursiveReadCount : mode == Mode.Write ? _lock.RecursiveWriteCount : _lock.RecursiveUpgradeCount;
            Check(depth == _inside.Count(hold => hold == (Me, mode)), "that a thread knows its own holds");
            _inside.Remove((Me, mode));
            Check(OnFullHeap(mode == Mode.Read ? _lock.ExitReadLock : mode == Mode.Write ? _lock.ExitWriteLock : _lock.ExitUpgradeableReadLock), "an exit that allocates nothing");
        }

        public Outcome TryVisit(Mode mode, int timeout, CancellationToken token = default)
        {
            Outcome outcome = Attempt(() => TryEnter(mode, timeout, token));
            if (outcome == Outcome.Succeeded)
            {
                Exit(mode);
            }

            return outcome;
        }

        public Outcome TryVisitOnAnotherThread(Mode mode)
        {
            Outcome? outcome = null;
            Start("visitor", () => outcome = TryVisit(mode, 0));
            Settle();
            return outcome!.Value;
        }

        public Outcome TryUpgrade(int timeout, CancellationToken token)
        {
            Outcome outcome = Attempt(() => TryEnter(Mode.Upgradeable, timeout, token));
            if (outcome == Outcome.Succeeded)
            {
                outcome = TryVisit(Mode.Write, timeout, token);
                Exit(Mode.Upgradeable);
            }

            return outcome;
        }

        public void Visit(Mode mode) => Check(TryVisit(mode, Timeout.Infinite) == Outcome.Succeeded);

        public void Read() => Visit(Mode.Read);

        public void Write() => Visit(Mode.Write);

        public void Upgrade() => Check(TryUpgrade(Timeout.Infinite, default) == Outcome.Succeeded);

        /// <summary>Returns the way to let that thread exit.</summary>
        public Action HoldOnAnotherThread(Mode mode)
        {
            bool mayExit = false;
            Start("holder", () =>
            {
                Enter(mode);
                WaitFor(() => mayExit);
                Exit(mode);
            });
            Settle();
            return () => mayExit = true;
        }

        public void CheckFree()
        {
            JoinAndCheckQueues(_lock);
            Prepare(() => Check(_lock.CurrentReadCount == 0 && _lock.TryEnterWriteLock(0), "free at the end"));
        }

        private static bool MayShare(Mode a, Mode b) => (a, b) is (Mode.Read, not Mode.Write) or (not Mode.Write, Mode.Read);

        [UnsafeAccessor(UnsafeAccessorKind.Field, Name = "_sharedReads")]
        private static extern ref byte SharedReadsOf(NormalizedReaderWriterLockSlim gate);

        [UnsafeAccessor(UnsafeAccessorKind.Field, Name = "_id")]
        private static extern ref long IdOf(NormalizedReaderWriterLockSlim gate);
    }
}
