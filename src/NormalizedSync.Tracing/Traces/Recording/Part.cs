using Microsoft.Win32.SafeHandles;

namespace NormalizedSync.Tracing.Traces;

/// <summary>What a session records. The names are written to kept recordings.</summary>
internal enum Role
{
    /// <summary>The waits of threads, the pool's counters and new code, without a break. A plain .nettrace may have samples too.</summary>
    Events,
    Samples,
    Awaits,

    /// <summary>A rundown, which names the code.</summary>
    Names,

    /// <summary>No session, but a series of <see cref="HeapLook"/>.</summary>
    Looks,
}

/// <summary>The .nettrace of one session, or the looks of one recording, as a range of a file.</summary>
internal sealed class Part(Role role, SafeFileHandle file, long offset, long length)
{
    public Role Role => role;

    public long Length => length;

    /// <summary>Any number may be open at once, and none closes the file.</summary>
    public Stream Open() => new BufferedStream(new View(file, offset, length), 1 << 16);

    private sealed class View(SafeFileHandle file, long offset, long length) : Stream
    {
        public override bool CanRead => true;

        public override bool CanSeek => true;

        public override bool CanWrite => false;

        public override long Length => length;

        public override long Position { get; set; }

        public override int Read(byte[] buffer, int start, int count)
        {
            int read = RandomAccess.Read(file, buffer.AsSpan(start, (int)Math.Clamp(length - Position, 0, count)), offset + Position);
            Position += read;
            return read;
        }

        public override long Seek(long to, SeekOrigin origin) => Position = to + (origin switch { SeekOrigin.Begin => 0, SeekOrigin.Current => Position, _ => length });

        public override void Flush()
        {
        }

        public override void SetLength(long value) => throw new NotSupportedException();

        public override void Write(byte[] buffer, int start, int count) => throw new NotSupportedException();
    }
}
