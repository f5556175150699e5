using BenchmarkDotNet.Running;
using NormalizedSync.Benchmarks;
using NormalizedSync.Tool;

if (BusyProcesses.TryServe(args) || PortableProcess.TryServe(args, AllPeers.Create))
{
    return 0;
}

// `targets` is the tool's `compare` with every peer taking part. Anything else is for BenchmarkDotNet.
if (args is ["targets", .. string[] options])
{
    return Application.Run(["compare", "--markdown", .. options], AllPeers.Create);
}

// `noise` runs the programs with the runtime's build on both sides.
if (args is ["noise", .. string[] rest])
{
    return Application.Run(["compare", "--markdown", .. rest.Contains("--scenario") ? rest : ["--scenario", "program-*", .. rest]], settings =>
    {
        Lineup lineup = AllPeers.Create(settings);
        lineup.Builds[0] = lineup.Builds[1] with { Name = "Runtime again", Role = Role.Ours };
        return lineup;
    });
}

return BenchmarkSwitcher.FromAssembly(typeof(AllPeers).Assembly).Run(args)
    .Any(summary => summary.HasCriticalValidationErrors || summary.Reports.Any(report => !report.Success)) ? 2 : 0;
