namespace NormalizedSync.Scenarios.Programs;

/// <summary>In each step all threads put their particles in one grid, then meet at the runtime's barrier. A thread that is held back delays all.</summary>
internal sealed class Simulation(int threads) : SmallProgram, IDisposable
{
    private const int Particles = 20;

    private readonly Barrier _step = new(threads);
    private readonly LockObject _gate = new();
    private readonly Dictionary<int, int> _visits = [];

    public override long Run(Worker worker)
    {
        var random = new Random(worker.Index);
        long placed = 0;
        for (; worker.Next(); placed += Particles)
        {
            List<int> cells = Cells.Scatter(random, Particles);
            foreach (int cell in cells)
            {
                lock (_gate)
                {
                    _visits.TryGetValue(cell, out int count);
                    _visits[cell] = count + 1;
                }
            }

            _step.SignalAndWait();
        }

        _step.RemoveParticipant();
        return placed;
    }

    public override void Check(long total) => Expect(total, _visits.Values.Sum(count => (long)count), "Particles");

    public void Dispose() => _step.Dispose();
}
