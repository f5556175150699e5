namespace NormalizedSync.Scenarios.Programs;

public sealed record Payment(decimal Amount, string Reference);
