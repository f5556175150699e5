namespace NormalizedSync.Package.Tests;

public sealed class StandardLibraryTests
{
    // Compiled against the netstandard2.0 build in that target's own C# 7.3, and run against the net10.0 build.
    private static readonly Consumer Library = new("StandardLibrary", "Store.cs", """
        using System;
        using System.Threading;
        using System.Threading.Tasks;
        using NormalizedSync;

        public static class Store
        {
            public static async Task<string> UseAsync(CancellationToken token)
            {
                var gate = new NormalizedAsyncLock("store");
                Task<NormalizedAsyncLock.Scope> queued;
                bool timedOut;
                using (await gate.EnterScopeAsync(token))
                {
                    timedOut = !(await gate.TryEnterScopeAsync(TimeSpan.FromMilliseconds(1)).ConfigureAwait(false)).IsEntered;
                    queued = gate.EnterScopeAsync().AsTask();
                }

                (await queued).Dispose();
                var table = new NormalizedReaderWriterLockSlim("table");
                using (gate.EnterScope())
                {
                    return $"{timedOut} {gate.IsHeld} {Write(table, token)} {table.IsWriteLockHeld}";
                }
            }

            private static bool Write(NormalizedReaderWriterLockSlim table, CancellationToken token)
            {
                var scope = table.EnterWriteScope(token);
                bool held = table.IsWriteLockHeld;
                scope.Dispose();
                return held;
            }
        }
        """)
    { Framework = "netstandard2.0" };

    private static readonly Consumer Application = new("Application", "Program.cs", """
        using System.Reflection;

        System.Console.WriteLine(await Store.UseAsync(new System.Threading.CancellationTokenSource().Token));
        System.Console.WriteLine(typeof(NormalizedSync.NormalizedAsyncLock).Assembly.GetCustomAttribute<System.Runtime.Versioning.TargetFrameworkAttribute>().FrameworkName);
        """)
    { Through = Library, Properties = Consumer.Program };

    [Test]
    public void A_netstandard_library_that_uses_the_async_and_the_reader_writer_lock_runs_on_the_NET_10_build() =>
        Assert.That(Build.Of(Library, Application).Run(Application), Is.EqualTo(new[] { "True True True False", ".NETCoreApp,Version=v10.0" }));
}
