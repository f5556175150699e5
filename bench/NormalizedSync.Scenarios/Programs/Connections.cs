namespace NormalizedSync.Scenarios.Programs;

/// <summary>A semaphore admits as many threads as there are connections, and a lock guards the idle ones.</summary>
internal sealed class Connections : SmallProgram, IDisposable
{
    private const int Size = 3;

    private readonly SemaphoreSlim _available = new(Size);
    private readonly LockObject _gate = new();
    private readonly Stack<Connection> _idle = new(Enumerable.Range(0, Size).Select(_ => new Connection()));

    public override long Run(Worker worker)
    {
        var random = new Random(worker.Index);
        long bytes = 0;
        while (worker.Next())
        {
            string query = Text.Sentence(random, words: 8);
            Connection connection = Open();
            try
            {
                connection.Send(query);
            }
            finally
            {
                Close(connection);
            }

            bytes += query.Length;
        }

        return bytes;
    }

    public override void Check(long total)
    {
        Expect(Size, _available.CurrentCount, "Permits");
        Expect(total, _idle.Sum(connection => connection.BytesSent), "Bytes sent");
    }

    public void Dispose() => _available.Dispose();

    private Connection Open()
    {
        _available.Wait();
        lock (_gate)
        {
            return _idle.Pop();
        }
    }

    private void Close(Connection connection)
    {
        lock (_gate)
        {
            _idle.Push(connection);
        }

        _available.Release();
    }
}
