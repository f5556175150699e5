namespace NormalizedSync.Diagnostics;

/// <summary>The event source or the meter. Waiters know only this interface, so they never load the assemblies behind it.</summary>
internal interface IWaitSink : IDisposable
{
    /// <summary>Whether the dispatcher is needed. Runs no foreign code.</summary>
    bool HasListeners { get; }

    /// <summary>Called by the dispatcher's thread.</summary>
    void Deliver(WaitBatch batch);
}

/// <summary>The event source, which also runs a watch for its sessions.</summary>
internal interface IWatchingSink : IWaitSink
{
    /// <summary>Called by the dispatcher's thread once in every interval, and before it ends.</summary>
    void Tick();

    /// <summary>Called when the dispatcher has failed, so that no tick will come again.</summary>
    void StopWatch();
}
