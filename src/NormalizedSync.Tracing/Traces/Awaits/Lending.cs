using System.Text.RegularExpressions;

namespace NormalizedSync.Tracing.Traces;

/// <summary>
/// Tells an await for something that is lent, and so is contention, from one for a signal or for work. A semaphore, an empty channel
/// and a <c>TaskCompletionSource</c> each serve for both. What is lent is given back: in a finally block, or by a method made for that.
/// </summary>
internal static partial class Lending
{
    public static bool IsChannelWrite(Member call) => call.TypeStarts("System.Threading.Channels.ChannelWriter") && call.NameHas("Write");

    public static bool IsChannelRead(Member call) => call.TypeStarts("System.Threading.Channels.ChannelReader") && call.NameHas("Read") && call.NameHas("Async");

    /// <summary>A channel's field, also behind its <c>Reader</c> and <c>Writer</c>.</summary>
    public static Field? FieldOf(Call call) => call.Receiver is { } field && field.DeclaringType.StartsWith("System.", StringComparison.Ordinal) ? field.Owner : call.Receiver;

    /// <summary>Whether the call may end a hold that began with <paramref name="take"/>.</summary>
    public static bool Ends(Call take, Call call) =>
        take.Callee.Acquires != WaitType.None ? call.Callee.Releases == take.Callee.Acquires && (take.Field is null || call.Field is null || take.Field == call.Field)
        : IsChannelRead(take.Callee) ? IsChannelWrite(call.Callee) && FieldOf(take)?.Name == FieldOf(call)?.Name
        : call.Callee.Releases == WaitType.None && (GiveBack().IsMatch(call.Callee.Name) || call.Callee.Name is "Dispose" or "DisposeAsync" or "Close" or "CloseAsync");

    /// <summary>Whether the class of <paramref name="type"/> gives back what <paramref name="take"/> got, in calls that pass the test.</summary>
    public static bool IsGivenBack(ModuleCode module, string type, Call? take, Func<Member, bool> gives) => module.MethodsOf(ClassOf(type)).Any(method => method.Calls.Any(call =>
        gives(call.Callee) && (IsMadeToGiveBack(method.Member) || (take is not null && method.IsInFinally(call.Offset) && FieldOf(call)?.Name == FieldOf(take)?.Name))));

    /// <summary>Whether an async method returns what its caller disposes to end a hold: a bare <see cref="IDisposable"/>, or the lock itself.</summary>
    public static bool ReturnsScope(MethodCode method) => method.Calls.Any(call =>
        call.Callee.Name == "SetResult" && (call.Result is "System.IDisposable" or "System.IAsyncDisposable" || call.Result == ClassOf(method.Member.Type)));

    /// <summary>What a method lends, by the names that .NET's libraries agree on. This is all there is to go by where its IL is not at hand.</summary>
    public static WaitType ByName(Member method)
    {
        string[] parts = method.Readable.Split('.');
        string type = MethodName.Readable(ClassOf(method.Type), "")[..^1];
        return !parts.Skip(1).Any(name => Take().IsMatch(name) || (name is "WaitAsync" or "GetAsync" or "TakeAsync" && Lender().IsMatch(type))) ? WaitType.None
            : type.Contains("Pool", StringComparison.Ordinal) || parts.Any(name => name.StartsWith("Rent", StringComparison.Ordinal)) ? WaitType.Pool
            : Counted().IsMatch(type) ? WaitType.Semaphore
            : WaitType.AsyncLock;
    }

    /// <summary>Without the types that the compiler nests in it.</summary>
    public static string ClassOf(string type) => type.Split("+<")[0];

    // A class's own Dispose may signal its worker to stop. That of a nested scope ends a hold.
    private static bool IsMadeToGiveBack(Member method) =>
        method.Readable.Split('.') is [.., var name] parts && (GiveBack().IsMatch(name) || (parts.Length > 2 && name is "Dispose" or "DisposeAsync"));

    [GeneratedRegex("^(Release|Return|Exit|Unlock|Leave|CheckIn|Recycle)([A-Z]|$)")]
    private static partial Regex GiveBack();

    [GeneratedRegex("^(Try)?((Acquire|Enter|Rent|Lease|Borrow|CheckOut)([A-Z]|$)|(Upgradeable)?(Read|Write|Reader|Writer)?Lock(Async|OrNullAsync)?$)")]
    private static partial Regex Take();

    [GeneratedRegex("(Lock|Locker|Mutex|Semaphore|Limiter|Throttle|Throttler|Pool)$")]
    private static partial Regex Lender();

    [GeneratedRegex("Semaphore|Limit|Throttl")]
    private static partial Regex Counted();
}
