using NormalizedSync.Scenarios.Routed;
using NormalizedSync.Tool;

return ChildCommands.TryServe(args, RoutedLineup.Create, () => Catalog.All) ? ExitCode.Fine : Application.Run(args, Application.ToolCommands);
