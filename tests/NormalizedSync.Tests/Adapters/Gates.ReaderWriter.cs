namespace NormalizedSync.Tests;

internal static partial class Gates
{
    /// <summary>The three modes and the upgrade. Those that wait for a reader come again on a warmed lock, where it reads by the other path.</summary>
    private static IEnumerable<GateKind<T>> ReaderWriterCalls<T>(string suffix, Func<ReaderWriterCall, T> close) =>
        from kind in new[] { ReaderWriterKind.Bcl, ReaderWriterKind.Ours, ReaderWriterKind.OursWarmed }
        from call in new (string Name, Mode Held, Mode Wanted, bool Upgrades)[]
        {
            ("EnterRead", Mode.Write, Mode.Read, false),
            ("EnterUpgradeable", Mode.Upgradeable, Mode.Upgradeable, false),
            ("EnterWrite", Mode.Read, Mode.Write, false),
            ("UpgradeToWrite", Mode.Read, Mode.Write, true),
        }
        where kind != ReaderWriterKind.OursWarmed || call.Held == Mode.Read
        select Kind(
            $"{kind}ReaderWriter.{call.Name}{suffix}",
            kind == ReaderWriterKind.Bcl ? Side.Bcl : Side.Ours,
            () => close(new ReaderWriterCall(kind, call.Held, call.Wanted, call.Upgrades)));

    private static Gate Entering(ReaderWriterCall call) => new(
        () => call.Pass(0, static (gate, mode, _) =>
        {
            gate.Enter(mode);
            return true;
        }),
        time => call.Pass(time, static (gate, mode, time) => gate.TryEnter(mode, time)),
        time => call.Pass(time, static (gate, mode, time) => gate.TryEnter(mode, time)),
        call.Open);

    private static CancellableGate EnteringWithToken(ReaderWriterCall call) => new(
        token => call.Pass(token, static (gate, mode, token) =>
        {
            ((OurReaderWriterLock)gate).Enter(mode, token);
            return true;
        }),
        (time, token) => call.Pass((time, token), static (gate, mode, limit) => ((OurReaderWriterLock)gate).TryEnter(mode, limit.time, limit.token)),
        (time, token) => call.Pass((time, token), static (gate, mode, limit) => ((OurReaderWriterLock)gate).TryEnter(mode, limit.time, limit.token)),
        call.Open);

    private sealed class ReaderWriterCall
    {
        private readonly IReaderWriterLock _gate;
        private readonly Mode _held;
        private readonly Mode _wanted;
        private readonly bool _upgrades;

        public ReaderWriterCall(ReaderWriterKind kind, Mode held, Mode wanted, bool upgrades)
        {
            // A wait inside a wait to upgrade enters the upgradeable mode a second time.
            _gate = kind.NewLock(upgrades ? LockRecursionPolicy.SupportsRecursion : LockRecursionPolicy.NoRecursion);
            (_held, _wanted, _upgrades) = (held, wanted, upgrades);
            _gate.Enter(held);
        }

        public void Open() => _gate.Exit(_held);

        public bool Pass<TLimit>(TLimit limit, Func<IReaderWriterLock, Mode, TLimit, bool> enter)
        {
            if (_upgrades && !enter(_gate, Mode.Upgradeable, limit))
            {
                return false;
            }

            try
            {
                return _gate.ExitIf(_wanted, enter(_gate, _wanted, limit));
            }
            finally
            {
                _gate.ExitIf(Mode.Upgradeable, _upgrades);
            }
        }
    }
}
