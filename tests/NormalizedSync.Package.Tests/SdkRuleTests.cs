using System.Text.RegularExpressions;

namespace NormalizedSync.Package.Tests;

/// <summary>The same code on the runtime's types and on ours, under all of the SDK's rules and with the browser as a platform.</summary>
public sealed partial class SdkRuleTests
{
    private static readonly Consumer Runtime = new("Runtime", "Code.cs", """
        using System;
        using System.Threading;
        using System.Threading.Tasks;
        using NormalizedSync;

        internal static class Code
        {
            public static async Task Enter(Lock gate, ReaderWriterLockSlim table, object plain, CancellationToken token)
            {
                await Task.Delay(1, token).ConfigureAwait(false);
                using (gate.EnterScope()) { }
                gate.Enter();
                _ = gate.TryEnter(5);
                _ = Monitor.Wait(plain, 5);
                table.EnterReadLock();
                table?.EnterWriteLock();
                _ = table.TryEnterUpgradeableReadLock(TimeSpan.Zero);
                _ = SpinWait.SpinUntil(() => gate.IsHeldByCurrentThread, 5);
            }

            public static async Task Try(SemaphoreSlim slots)
            {
                await Task.Yield();
                _ = slots.Wait(0);
                _ = slots.Wait(TimeSpan.Zero);
                _ = slots.Wait(0, CancellationToken.None);
                _ = slots.Wait(5);
                slots.Wait();
            }

            public static async Task Wait(SemaphoreSlim slots, ManualResetEventSlim ready, CancellationToken token)
            {
                await slots.WaitAsync().ConfigureAwait(false);
                _ = slots.Wait(0);
                ready.Wait();
                _ = ready.Wait(0, token);
            }
        }
        """)
    { Properties = Consumer.WarningsAllowed + "<AnalysisMode>All</AnalysisMode>", Items = """<SupportedPlatform Include="browser" />""" };

    private static readonly Consumer Converted = Runtime with { Name = "Converted", Source = RuntimeType().Replace(Runtime.Source, "Normalized$0") };

    // What the fix of NSYNC001 writes, and the call of the async lock that stands for a semaphore's.
    private static readonly Consumer Replacements = Runtime with
    {
        Name = "Replacements",
        Items = "",
        Source = """
            using System.Threading;
            using System.Threading.Tasks;
            using NormalizedSync;

            internal static class Code
            {
                public static async Task Polls(object plain, CancellationToken token)
                {
                    await Poll.UntilAsync(() => token.CanBeCanceled).ConfigureAwait(false);
                    lock (plain) _ = Poll.Until(() => token.CanBeCanceled, 5);
                }

                public static async Task Blocks() { await Task.Yield(); _ = Poll.Until(() => true, 5); }

                public static async Task Tries(NormalizedAsyncLock gate) { await Task.Yield(); using var scope = gate.TryEnterScope(0); _ = scope.IsEntered; }
            }
            """,
    };

    private Build _build;

    [OneTimeSetUp]
    public void BuildAll() => _build = Build.Of(Runtime, Converted, Replacements);

    [Test]
    public void A_conversion_neither_adds_a_warning_nor_loses_one()
    {
        Assert.That(Warnings(Runtime), Is.SupersetOf(["27 CA1416", "27 CA1849", "33 CA2016", "35 CA1416"]));
        Assert.That(Warnings(Converted), Is.EquivalentTo(Warnings(Runtime)));
    }

    [Test]
    public void Types_that_the_runtime_lacks_draw_only_the_advice_that_applies() =>
        Assert.That(Warnings(Replacements), Is.EquivalentTo(["13 CA1849"]));

    [Test]
    public void Dotnet_format_passes_a_token_only_where_it_would_on_the_runtimes_types()
    {
        Command.Run(Child.Dotnet, _build.Folder, "format", "analyzers", Converted.ProjectFile, "--no-restore", "--severity", "info", "--diagnostics", "CA2016").Succeeded();

        var changed = File.ReadLines(Path.Combine(_build.Folder, Converted.Name, Converted.FileName)).Except(Converted.Source.ReplaceLineEndings("\n").Split('\n'));

        Assert.That(changed.Select(line => line.Trim()), Is.EqualTo(["await slots.WaitAsync(token).ConfigureAwait(false);", "_ = slots.Wait(0, token);", "ready.Wait(token);"]));
    }

    private string[] Warnings(Consumer consumer) => [.. _build.Messages(consumer).Select(line => LineAndCode().Match(line).Result("$1 $2"))];

    [GeneratedRegex(@"\b(Lock|ReaderWriterLockSlim|SpinWait|SemaphoreSlim|ManualResetEventSlim)\b")]
    private static partial Regex RuntimeType();

    [GeneratedRegex(@"\((\d+),\d+\): \w+ (\w+):")]
    private static partial Regex LineAndCode();
}
