namespace NormalizedSync.Waiting;

/// <summary>The questions to a thread during one wait: where it is, and which of the awaited ordinary objects it holds.</summary>
internal sealed class StackRequest(int serial) : SelfReport
{
    private int _asked;
    private int _answered;
    private bool _wantsStack;
    private long _lastLineChecked;
    private object[]? _held;

    /// <summary>The <see cref="ThreadWaiter.Serial"/> of the wait.</summary>
    public int Serial => serial;

    public bool IsOpen => Atomic.Read(ref _asked) != Atomic.Read(ref _answered);

    /// <summary>Objects whose monitor the thread holds. It cannot exit them while it waits.</summary>
    public object[] Held => Atomic.Read(ref _held) ?? [];

    /// <summary>Whether <see cref="Held"/> covers the object of the line with this number. Read this first.</summary>
    public bool HasChecked(long line) => Atomic.Read(ref _lastLineChecked) >= line;

    public void Ask(bool forStack)
    {
        if (forStack)
        {
            _wantsStack = true;
        }

        // Pairs with the read in Write: an answer that counts this question also sees what it is for.
        Atomic.Add(ref _asked, 1);
    }

    public override void Write()
    {
        int asked = Atomic.Read(ref _asked);
        try
        {
            CheckLines();
            if (_wantsStack && Stack is null)
            {
                CaptureStack();
            }
        }
        catch (Exception e)
        {
            Ignore(e);
        }
        finally
        {
            Atomic.Write(ref _answered, asked);
        }
    }

    private bool IsKnownToHold(object gate) => Array.Exists(Held, held => held == gate);

    private void CheckLines()
    {
        long checkedBefore = _lastLineChecked;
        MonitorLine? newest = MonitorLine.Newest;
        for (MonitorLine? line = newest; line?.Number > checkedBefore; line = line.Older)
        {
            if (Monitor.IsEntered(line.Gate) && !IsKnownToHold(line.Gate))
            {
                Atomic.Write(ref _held, [.. Held, line.Gate]);
            }
        }

        Atomic.Write(ref _lastLineChecked, Math.Max(checkedBefore, newest?.Number ?? 0));
    }
}
