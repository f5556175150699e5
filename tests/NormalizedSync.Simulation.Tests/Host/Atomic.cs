using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;
using NormalizedSync.Simulation;

namespace NormalizedSync.Platform;

/// <summary>Each access is a scheduling point. Memory is sequentially consistent, so a fence changes nothing.</summary>
internal static class Atomic
{
    public static T Read<T>(ref T location, [CallerMemberName] string caller = "")
    {
        World.Current.Access(ref location, writes: false, caller: caller);
        return location;
    }

    public static void Write<T>(ref T location, T value, [CallerMemberName] string caller = "")
    {
        World.Current.Access(ref location, writes: true, caller: caller);
        location = value;
    }

    public static T Exchange<T>(ref T location, T value, [CallerMemberName] string caller = "")
    {
        World.Current.Access(ref location, writes: true, caller: caller);
        (T before, location) = (location, value);
        return before;
    }

    public static T CompareExchange<T>([NotNullIfNotNull(nameof(value))] ref T location, T value, T comparand, [CallerMemberName] string caller = "")
    {
        World.Current.Step(nameof(CompareExchange), caller);
        T before = location;
        bool matches = typeof(T).IsValueType ? EqualityComparer<T>.Default.Equals(before, comparand) : ReferenceEquals(before, comparand);
        World.Current.Touch(ref location, writes: matches);
        location = matches ? value : before;
        return before;
    }

    public static T Publish<T>([NotNull] ref T? location, T value, [CallerMemberName] string caller = "")
        where T : class
    {
        if (!World.IsInside)
        {
            return location ??= value;
        }

        World.Current.Allocate(typeof(T).Name);
        return CompareExchange(ref location, value, null, caller) ?? value;
    }

    public static bool ReplaceZero(ref nint location, nint value, ref bool replaced, [CallerMemberName] string caller = "") =>
        replaced = CompareExchange(ref location, value, 0, caller) == 0;

    public static T Add<T>(ref T location, T value, [CallerMemberName] string caller = "")
        where T : System.Numerics.IAdditionOperators<T, T, T>
    {
        World.Current.Access(ref location, writes: true, caller: caller);
        return location += value;
    }

    public static void Fence([CallerMemberName] string caller = "") => World.Current.Step(nameof(Fence), caller);
}
