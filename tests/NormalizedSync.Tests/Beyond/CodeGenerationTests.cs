using System.Diagnostics;
using System.Reflection;

namespace NormalizedSync.Tests;

internal sealed class CodeGenerationTests
{
    // One statement too many in NormalizedLock.Exit makes the JIT call the finally block instead, which slows every lock by a third.
    // The check for a type initializer is such a statement.
    [Test]
    public void The_JIT_copies_the_exit_of_a_lock_statement_into_the_normal_path_before_any_first_use()
    {
        Applies.Only(Host.IsLinux && Mechanisms.LibraryTarget == ".NETCoreApp,Version=v10.0", "the limit is that of .NET 10's JIT");
        Applies.Only(typeof(NormalizedLock).Assembly.GetCustomAttribute<DebuggableAttribute>()?.IsJITOptimizerDisabled != true, "the build is not optimized");
        string listing = Path.GetTempFileName();
        try
        {
            ChildProcess.Run(
                nameof(ChildScenarios.CompileALockStatement),
                ("DOTNET_TieredCompilation", "0"),
                ("DOTNET_JitDisasm", nameof(ChildScenarios.LockStatement)),
                ("DOTNET_JitStdOutFile", listing));

            // Once in the normal path, and once in the block that an exception runs.
            string[] code = File.ReadAllLines(listing);
            Assert.That(code, Has.Exactly(2).Contains("NormalizedLock:ExitSlowly"));
            Assert.That(code, Has.None.Contains("GET_NONGCSTATIC_BASE"));
        }
        finally
        {
            File.Delete(listing);
        }
    }
}
