using System.Reflection;
using System.Reflection.Emit;

namespace Shop;

/// <summary>A lock that is never released, and a waiter from before any trace. Both threads, and a method, have hostile names.</summary>
public static class Stuck
{
    private static readonly object s_gate = new();

    public static void Start()
    {
        TypeBuilder type = AssemblyBuilder.DefineDynamicAssembly(new("Plugin"), AssemblyBuilderAccess.Run).DefineDynamicModule("Plugin").DefineType("Plugin");
        MethodBuilder method = type.DefineMethod("<script>\u001B[2J\u202E", MethodAttributes.Public | MethodAttributes.Static);
        ILGenerator il = method.GetILGenerator();
        il.Emit(OpCodes.Ldc_I4_M1);
        il.Emit(OpCodes.Call, typeof(Thread).GetMethod(nameof(Thread.Sleep), [typeof(int)]));
        il.Emit(OpCodes.Ldnull);
        il.Emit(OpCodes.Throw);
        Action plugin = type.CreateType().GetMethod(method.Name).CreateDelegate<Action>();

        Block(() => Hold(plugin));
        Block(Enter);
    }

    private static void Block(ThreadStart start)
    {
        var thread = new Thread(start) { IsBackground = true, Name = "<b>\u001B]0;\u202E" };
        thread.Start();
        while (!thread.ThreadState.HasFlag(ThreadState.WaitSleepJoin))
        {
            Thread.Yield();
        }
    }

    private static void Hold(Action plugin)
    {
        lock (s_gate)
        {
            plugin();
        }
    }

    private static void Enter()
    {
        lock (s_gate)
        {
            Console.WriteLine("entered");
        }
    }
}
