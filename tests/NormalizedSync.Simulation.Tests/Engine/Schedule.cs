namespace NormalizedSync.Simulation;

/// <summary>
/// The steps at which an execution departs from the default choice. As text, "12:1 30:2t 41:1s" runs thread 1 at step 12,
/// times out thread 2 at step 30 and wakes thread 1 spuriously at step 41. "7:1m" fails the allocation that thread 1 makes
/// at step 7, and "9:1h" runs its handler for the exception that it throws at step 9.
/// </summary>
internal sealed class Schedule : List<(int Step, Choice Choice)>
{
    private static readonly string[] s_suffixes = ["", "t", "s", "m", "h"];

    public static Schedule Parse(string text)
    {
        var schedule = new Schedule();
        foreach (string entry in text.Split(' ', StringSplitOptions.RemoveEmptyEntries).Where(entry => entry != "default"))
        {
            var cause = (Cause)Array.FindLastIndex(s_suffixes, suffix => entry.EndsWith(suffix, StringComparison.Ordinal));
            if (entry[..^s_suffixes[(int)cause].Length].Split(':') is not [var left, var right] || !int.TryParse(left, out int step) || !int.TryParse(right, out int thread))
            {
                throw new FormatException($"'{entry}' is not part of a schedule. Expected STEP:THREAD, with an optional t, s, m or h.");
            }

            schedule.Add((step, new Choice(thread, cause)));
        }

        return schedule;
    }

    public override string ToString() =>
        Count == 0 ? "default" : string.Join(' ', this.Select(entry => $"{entry.Step}:{entry.Choice.Thread}{s_suffixes[(int)entry.Choice.Cause]}"));
}
