using NUnit.Framework;

namespace NormalizedSync.Tracing.HungTest;

public class ReplyTests
{
    [Test]
    [Explicit("It never ends.")]
    public async Task The_reply_never_comes() => Assert.That(await new TaskCompletionSource<bool>().Task);
}
