using System.Reflection;
using System.Reflection.Emit;

namespace NormalizedSync.Tracing.Target.Hang;

/// <summary>A thread blocks in a NormalizedLock that has none of the private fields of this version. Two others deadlock.</summary>
internal static class OtherVersionHang
{
    private static object? s_gate;

    public static void Run(string[] _)
    {
        TypeBuilder type = AssemblyBuilder.DefineDynamicAssembly(new("NormalizedSync"), AssemblyBuilderAccess.Run).DefineDynamicModule("NormalizedSync")
            .DefineType("NormalizedSync.NormalizedLock", TypeAttributes.Public);
        ILGenerator enter = type.DefineMethod("Enter", MethodAttributes.Public).GetILGenerator();
        enter.Emit(OpCodes.Ldc_I4_M1);
        enter.Emit(OpCodes.Call, typeof(Thread).GetMethod(nameof(Thread.Sleep), [typeof(int)])!);
        enter.Emit(OpCodes.Ldarg_0);
        enter.Emit(OpCodes.Call, typeof(GC).GetMethod(nameof(GC.KeepAlive))!);
        enter.Emit(OpCodes.Ret);
        s_gate = Activator.CreateInstance(type.CreateType())!;
        Stage.Block("stranger", s_gate.GetType().GetMethod("Enter")!.CreateDelegate<ThreadStart>(s_gate));

        var bank = new Bank();
        Stage.Together(("transfer", bank.Transfer), ("audit", bank.Audit));
        Stage.Serve();
    }
}
