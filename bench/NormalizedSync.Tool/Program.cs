using NormalizedSync.Scenarios.Routed;
using NormalizedSync.Tool;

return ChildCommands.TryServe(args, RoutedLineup.Create) ? ExitCode.Fine : Application.Run(args, Application.ToolCommands);
