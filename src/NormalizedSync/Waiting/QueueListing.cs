namespace NormalizedSync.Waiting;

/// <summary>Shows a primitive to watches for as long as tasks wait for it, since no thread leads to those.</summary>
/// <remarks>
/// Only the primitive keeps its listing alive, so tasks that were abandoned are collected with it. A weak reference costs more than
/// a short-lived semaphore does, so listings are reused.
/// </remarks>
internal sealed class QueueListing
{
    private static WeakList<QueueListing> s_all;
    private static Spares<QueueListing> s_spares;

    private readonly WeakReference _entry;
    private IWaitable? _target;

    private QueueListing() => _entry = s_all.Add(this);

    public static List<QueueListing> All => s_all.ToList();

    public IWaitable? Target => Atomic.Read(ref _target);

    public static QueueListing Take() => s_spares.TryTake() ?? new();

    public void Show(IWaitable? target) => Atomic.Write(ref _target, target);

    /// <summary>For one that shows nothing. It allocates nothing.</summary>
    public void Return()
    {
        if (!s_spares.TryKeep(this))
        {
            s_all.Remove(_entry);
        }
    }
}
