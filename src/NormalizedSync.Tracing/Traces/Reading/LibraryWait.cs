using System.Globalization;
using System.Text.RegularExpressions;
using Microsoft.Diagnostics.Tracing;

namespace NormalizedSync.Tracing.Traces;

/// <summary>A WaitEnded event of the library. A dispatcher thread writes it later, so only its payload means anything.</summary>
internal sealed partial record LibraryWait(WaitType Type, string? Name, int Instance, bool IsTask, int Thread, int Owner, double From, double To, CodeLocation? HeldAt)
{
    public const string Provider = "NormalizedSync";

    /// <summary>Version 0.1.0 lacks the fields from <c>instance</c> on.</summary>
    public static LibraryWait Read(TraceEvent ended, double time)
    {
        double to = Math.Max(0, time - Field<double>("endedMsAgo"));
        return new(
            Field<string>("kind") switch
            {
                "Lock" => WaitType.Lock,
                "ReaderWriterLock" => WaitType.ReaderWriterLock,
                "Semaphore" => WaitType.Semaphore,
                "AsyncLock" => WaitType.AsyncLock,
                "SpinUntil" => WaitType.SpinUntil,
                "SpinLock" => WaitType.Spin,
                _ => WaitType.Idle,
            },
            Field<string>("name") is { } name && !Unnamed().IsMatch(name) ? name : null,
            Field<int>("instance"),
            IsTask: Field<int>("threadId") == 0,
            (int)Field<long>("osThreadId"),
            (int)Field<long>("ownerOsThreadId"),
            Math.Clamp(to - Field<double>("durationMs"), 0, to),
            to,
            Site().Match(Field<string>("heldAt") ?? "") switch
            {
                { Success: true } site => new(site.Groups["member"].Value, site.Groups["file"].Value, int.Parse(site.Groups["line"].Value, CultureInfo.InvariantCulture)),
                _ => null,
            });

        T? Field<T>(string field) => ended.PayloadByName(field) is T value ? value : default;
    }

    [GeneratedRegex(@"^(#[0-9a-f]+|\(others\))?$")]
    private static partial Regex Unnamed();

    [GeneratedRegex(@"^(?<member>\S+) at (?<file>.+):(?<line>[0-9]{1,9})$")]
    private static partial Regex Site();
}
