using System.Globalization;
using System.Text;

namespace NormalizedSync.Scenarios.Programs;

/// <summary>Each line is numbered, encoded and flushed under the lock. The log is in memory, so that no disk is measured.</summary>
internal sealed class Logger : SmallProgram, IDisposable
{
    private const int RollOverBytes = 64 * 1024;
    private const int PrefixLength = 11;

    private readonly LockObject _gate = new();
    private readonly StreamWriter _writer = new(new MemoryStream(), new UTF8Encoding(encoderShouldEmitUTF8Identifier: false)) { AutoFlush = true };
    private long _lines;
    private long _rolledBytes;

    public override long Run(Worker worker)
    {
        var random = new Random(worker.Index);
        long bytes = 0;
        while (worker.Next())
        {
            string message = FormattableString.Invariant($"{DateTime.UtcNow:O} [{worker.Index}] GET /{Text.Word(random)} took {random.Next(500)} ms\n");
            Write(message);
            bytes += PrefixLength + message.Length;
        }

        return bytes;
    }

    public override void Check(long total) => Expect(total, _rolledBytes + _writer.BaseStream.Length, "Bytes logged");

    public void Dispose() => _writer.Dispose();

    private void Write(string message)
    {
        lock (_gate)
        {
            _writer.Write((++_lines).ToString("D10", CultureInfo.InvariantCulture) + " " + message);
            if (_writer.BaseStream.Length > RollOverBytes)
            {
                _rolledBytes += _writer.BaseStream.Length;
                _writer.BaseStream.SetLength(0);
            }
        }
    }
}
