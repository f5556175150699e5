namespace NormalizedSync.Scenarios;

/// <summary>Runs a scenario's contenders in alternating rounds.</summary>
public static class Runner
{
    /// <summary>
    /// Each round visits every case, so a burst of noise spoils one round of a few cases instead of every round of one.
    /// The order of the contenders rotates. On cancellation the rounds finished so far are returned.
    /// </summary>
    public static IReadOnlyList<Measurement> Measure(Scenario scenario, Settings settings, Action caseFinished, CancellationToken cancellation)
    {
        try
        {
            WarmUp(scenario, settings, cancellation);
            return scenario.IsBusy
                ? [.. BusyProcesses.Beside(Run).Select(measurement => measurement with { Case = measurement.Case + Measurement.BusySuffix })]
                : Run();
        }
        catch (MeasurementException failure) when (failure.IsFromChild)
        {
            // Ctrl-C may end a child a moment before our own handler runs.
            if (cancellation.WaitHandle.WaitOne(TimeSpan.FromSeconds(1)))
            {
                return [];
            }

            throw;
        }

        IReadOnlyList<Measurement> Run() => scenario.Switch is not null ? SwitchedProcess.Measure(scenario, settings) : RunRounds(scenario, settings, caseFinished, cancellation);
    }

    private static Measurement[] RunRounds(Scenario scenario, Settings settings, Action caseFinished, CancellationToken cancellation)
    {
        foreach (Trial trial in scenario.Cases.TakeWhile(_ => scenario.IsRehearsed && !cancellation.IsCancellationRequested))
        {
            RunEachOnce(scenario, trial, first: 0);
        }

        List<Sample[]>[] rounds = [.. scenario.Cases.Select(_ => new List<Sample[]>())];
        for (int round = 0; round < (settings.Rounds ?? scenario.Rounds); round++)
        {
            for (int i = 0; i < rounds.Length && !cancellation.IsCancellationRequested; i++)
            {
                rounds[i].Add(RunRound(scenario, scenario.Cases[i], round));
                caseFinished();
            }
        }

        return [.. scenario.Cases.SelectMany((trial, i) => Collect(scenario, trial, rounds[i]))];
    }

    private static Sample[] RunRound(Scenario scenario, Trial trial, int round)
    {
        Sample[][] slices = [.. Enumerable.Range(0, scenario.Slices).Select(slice => RunEachOnce(scenario, trial, first: round + slice))];
        return [.. slices[0].Select((sample, i) =>
            new Sample([.. sample.Values.Select((value, column) => (value.Metric, slices.Select(slice => slice[i].Values[column].Value).Median()))])
            {
                Waits = [.. slices.SelectMany(slice => slice[i].Waits)],
            })];
    }

    private static Sample[] RunEachOnce(Scenario scenario, Trial trial, int first)
    {
        var samples = new Sample[trial.Contenders.Count];
        for (int turn = 0; turn < samples.Length; turn++)
        {
            int index = (first + turn) % samples.Length;
            try
            {
                samples[index] = trial.Contenders[index].Run();
            }
            catch (MeasurementException failure)
            {
                throw new MeasurementException($"{trial.Contenders[index].Name} failed {scenario.Id} ({trial.Name}). {failure.Message}", failure)
                {
                    IsFromChild = failure.IsFromChild,
                };
            }
        }

        return samples;
    }

    private static IEnumerable<Measurement> Collect(Scenario scenario, Trial trial, List<Sample[]> rounds) =>
        rounds.Count == 0 ? [] : rounds[0][0].Values.Select((value, column) =>
        {
            Series[] series = [.. trial.Contenders.Select((contender, i) =>
                new Series(contender.Name, contender.Role, [.. rounds.Select(round => round[i].Values[column].Value)])
                {
                    Waits = column == 0 && rounds[0][i].Waits.Count > 0 ? Statistics.Quantiles(rounds.SelectMany(round => round[i].Waits)) : null,
                })];
            return new Measurement(scenario.Id, trial.Name, value.Metric.Name, value.Metric.Unit, series)
            {
                Threads = trial.Threads,
                Work = trial.Work?.ToString(),
                Floor = value.Metric == Metric.Time ? trial.Floor : null,
            };
        });

    // Turning tiered compilation off would be unfair: the runtime's own types would stay on their precompiled code.
    private static void WarmUp(Scenario scenario, Settings settings, CancellationToken cancellation)
    {
        if (scenario.Switch is not null || scenario.WarmUp is not { } trial)
        {
            return;
        }

        RunEachOnce(scenario, trial, first: 0);
#if NET
        // A method moves up a tier after 30 calls, counted from 100 to 200 ms after the last new method was compiled.
        const int QuietRounds = 35;
        const double QuietTime = 220 * Clock.Millisecond;

        // Under contention some rare path is always still moving up, long after the hot ones have arrived.
        const int EnoughRounds = 3 * QuietRounds;
        double enoughTime = (settings.Quick ? 0.9 : 1.5) * Clock.Second;
        double start = Clock.Now;
        (long Methods, double Time, int Round) lastCompiled = default;
        for (int round = 0; !cancellation.IsCancellationRequested; round++)
        {
            RunEachOnce(scenario, trial, round);
            long methods = System.Runtime.JitInfo.GetCompiledMethodCount();
            if (methods != lastCompiled.Methods)
            {
                lastCompiled = (methods, Clock.Now, round);
            }

            bool isQuiet = round - lastCompiled.Round >= QuietRounds && Clock.Now - lastCompiled.Time >= QuietTime;
            if (isQuiet || (round >= EnoughRounds && Clock.Now - start >= enoughTime))
            {
                return;
            }
        }
#endif
    }
}
