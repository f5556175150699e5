using System.Globalization;

namespace NormalizedSync.Diagnostics;

/// <summary>Names what is waited for, without keeping it alive. With neither a name nor an id, it stands for all others of its kind.</summary>
internal readonly record struct WaitSubject(WaitKind Kind, string? Name = null, string? TypeName = null, int? Id = null)
{
    public string Label =>
        Name is null ? Id is { } id ? $"{TypeName?.Split('`')[0]}#{id.ToString("x", CultureInfo.InvariantCulture)}" : "(others)"
        : TypeName is null ? Name
        : $"{WithoutGeneratedPart(TypeName)}.{Name}";

    /// <summary>Whether it is of a kind that a thread can own.</summary>
    public bool IsOwnable => Kind is WaitKind.Lock or WaitKind.ReaderWriterLock;

    public static WaitSubject Of(IWaitable target) =>
        target is MonitorLine { Gate: var gate } ? new(WaitKind.Lock, TypeName: gate.GetType().Name, Id: RuntimeHelpers.GetHashCode(gate))
        : target.Name is { } name ? new(target.Kind, name)
        : new(target.Kind, Id: RuntimeHelpers.GetHashCode(target));

    /// <summary>A polling wait without a condition is for a spin lock.</summary>
    public static WaitSubject Of(Delegate? condition) =>
        condition is null ? new(WaitKind.SpinLock) : new(WaitKind.SpinUntil, MethodNames.Of(condition, out string? typeName), typeName);

    // Spelt out because a lock's new owner runs them, and the generated ones go through a comparer for each field.
    public bool Equals(WaitSubject other) => Id == other.Id && Kind == other.Kind && Name == other.Name && TypeName == other.TypeName;

    public override int GetHashCode() => Id ?? Name?.GetHashCode() ?? 0;

    public override string ToString()
    {
        string label = Name is null ? Label : $"\"{Label}\"";
        return Kind switch
        {
            WaitKind.Lock => $"lock {label}",
            WaitKind.ReaderWriterLock => $"reader-writer lock {label}",
            WaitKind.AsyncLock => $"async lock {label}",
            WaitKind.Semaphore => $"semaphore {label}",
            WaitKind.Event => $"event {label}",
            WaitKind.Pulse => $"a pulse of lock {label}",
            WaitKind.SpinUntil => $"SpinUntil({Label})",
            _ => "spin locks",
        };
    }

    /// <summary>Drops the class that the compiler makes for lambdas, and type arguments.</summary>
    private static string WithoutGeneratedPart(string typeName) => typeName.Split(["+<", "["], StringSplitOptions.None)[0];
}
