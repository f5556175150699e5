using NormalizedSync.Scenarios.Routed;
using NormalizedSync.Tool;

#if NET
if (args.Length == 0 && NormalizedSync.Tracing.Traces.HeapWatch.TryServe())
{
    return ExitCode.Fine;
}
#endif

return ChildCommands.TryServe(args, RoutedLineup.Create, () => Catalog.All) ? ExitCode.Fine : Application.Run(args, Application.ToolCommands);
