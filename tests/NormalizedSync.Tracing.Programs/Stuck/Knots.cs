using System.Runtime.CompilerServices;

namespace NormalizedSync.Tracing.Target.Hang;

/// <summary>Every way of being stuck that one process can have at once. Most are kept in statics, so that only their own mechanism explains them.</summary>
internal static class Knots
{
    private static readonly List<object> s_kept = [];

    public static void Run(string[] _)
    {
        Tie();
        Stage.Serve();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Tie()
    {
        Editor.Start();
        Gauge.Start();
        Actor.Start();
        Tariffs.Start();
        Upload.Start();
        Wire.Start();
        Warmup.Start();
        Telemetry.Start();
        Vault.Start();
        Logbook.Start();
        s_kept.AddRange([new Poller().Start(), Inventory.RestockAllAsync(), Quota.Start(), Tokens.Start()]);
        Stage.Block("caller", () => new Peer().AskAsync("time").GetAwaiter().GetResult());
        Stage.Block("gatherer", () => new Batch().Gather());
        Stage.Block("drainer", Sweeper.Drain);
        Texture.Leak();
    }
}
