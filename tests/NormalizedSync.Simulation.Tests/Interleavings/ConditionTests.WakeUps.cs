using NormalizedSync.Platform;
using NormalizedSync.Waiting;

namespace NormalizedSync.Simulation.Interleavings;

// What a Wait does to keep the processors busy: it wakes more than one from the line, and spins for its pulse.
public partial class ConditionTests
{
    [Test]
    public void A_wait_wakes_a_few_from_the_line_and_the_rest_follow() => Exhaust(
        () =>
        {
            const int Woken = 1 + WaitPolicy.ExtraWakeUpsInWait;
            var monitor = new Monitor();
            monitor.Lock(() =>
            {
                SimulatedThread[] line = StartMany(Woken + 1, "in line", index => monitor.Lock(index == Woken ? monitor.Gate.Pulse : () => { }));
                Settle();
                bool isCounted = false;
                Array.ForEach(line, thread => Freeze(thread, () => isCounted));
                Prepare(() =>
                {
                    Start("counter", () =>
                    {
                        Check(line.Count(thread => StatusOf(thread) == WaiterStatus.Awake) == Woken, "extra wake-ups");
                        isCounted = true;
                    });
                    Check(monitor.Wait() == Outcome.Succeeded);
                });
            });
            JoinAndCheckQueues(monitor.Gate);
        });

    [Test]
    public void A_wait_reaches_a_pulser_behind_a_woken_thread_that_never_answers() => Exhaust(
        () =>
        {
            var monitor = new Monitor();
            monitor.Lock(() =>
            {
                SimulatedThread first = Start("first", () => monitor.Lock(() => { })), pulser = Start("pulser", () => monitor.Lock(monitor.Gate.Pulse));
                Settle();
                Freeze(first, () => pulser.Activity == Activity.Done);
                Check(monitor.Wait() == Outcome.Succeeded);
            });
            JoinAndCheckQueues(monitor.Gate);
        },
        preemptions: 2);

    [Test]
    public void A_pulse_that_comes_during_the_spin_saves_the_sleep() => Exhaust(() => Prepare(() =>
    {
        var monitor = new Monitor();
        monitor.Lock(() =>
        {
            SimulatedThread waiter = Me, pulser = Start("pulser", () => monitor.Lock(monitor.Gate.Pulse));
            Cpu.AfterPause = () => WaitFor(() => pulser.Activity == Activity.Done);
            Check(monitor.Wait() == Outcome.Succeeded);
            Check((waiter.Meter.Parks == 0) == (Machine.Processors > 1), "a spin wherever the pulser can run meanwhile");
        });
        JoinAndCheckQueues(monitor.Gate);
    }));

    [Test]
    public void A_wait_spins_unless_a_thread_that_was_woken_long_ago_has_yet_to_run([Values] bool longAgo) => Exhaust(() => Prepare(() =>
    {
        var monitor = new Monitor();
        monitor.Lock(() =>
        {
            Start("pulser", () => monitor.Lock(monitor.Gate.Pulse));
            Settle();
        });
        monitor.Lock(() =>
        {
            Work(longAgo ? Millisecond : 50 * Microsecond);
            long pauses = Me.Meter.Pauses;
            Check(monitor.Wait() == Outcome.Succeeded && (Me.Meter.Pauses == pauses) == (longAgo || Machine.Processors == 1), "a spin only behind a recent wake-up");
        });
        JoinAndCheckQueues(monitor.Gate);
    }));
}
