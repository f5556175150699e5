using System.Text;

namespace NormalizedSync.Scenarios.Programs;

public sealed class Connection
{
    private readonly List<byte[]> _frames = [];

    public long BytesSent { get; private set; }

    public void Send(string query)
    {
        _frames.Clear();
        _frames.AddRange(query.Split(' ').Select(Encoding.UTF8.GetBytes));
        BytesSent += _frames.Sum(frame => frame.Length + 1) - 1;
    }
}
