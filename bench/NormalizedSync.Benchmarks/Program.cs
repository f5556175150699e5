using BenchmarkDotNet.Running;
using NormalizedSync.Benchmarks;
using NormalizedSync.Scenarios.Routed;

if (ChildCommands.TryServe(args, AllPeers.Create, () => FullCatalog.All))
{
    return 0;
}

if (args is ["search" or "targets" or "noise", ..])
{
    return Application.Run(args, (terminal, interrupt) => [new SearchCommand(terminal, interrupt), new TargetsCommand(terminal, interrupt), new NoiseCommand(terminal, interrupt)]);
}

return BenchmarkSwitcher.FromAssembly(typeof(AllPeers).Assembly).Run(args)
    .Any(summary => summary.HasCriticalValidationErrors || summary.Reports.Any(report => !report.Success)) ? 2 : 0;
