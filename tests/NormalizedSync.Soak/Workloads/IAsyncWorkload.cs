namespace NormalizedSync.Soak;

/// <summary>A workload that tasks take part in, beside the threads.</summary>
internal interface IAsyncWorkload : IWorkload
{
    /// <summary>One operation. Returns false if it timed out; may be cancelled.</summary>
    Task<bool> StepAsync(Choices choices);
}
