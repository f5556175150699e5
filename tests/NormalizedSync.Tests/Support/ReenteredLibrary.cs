#if NET
using System.Diagnostics;
using System.Reflection;
using System.Runtime.Loader;

namespace NormalizedSync.Tests;

/// <summary>A fresh copy of the library, whose loader takes a lock while the settings are read, as an application's logger might.</summary>
internal sealed class ReenteredLibrary : AssemblyLoadContext
{
    private readonly Type _lock;

    public ReenteredLibrary() => _lock = LoadFromAssemblyPath(typeof(NormalizedLock).Assembly.Location).GetType(typeof(NormalizedLock).FullName!)!;

    public bool WasReentered { get; private set; }

    public object EnterNewLock()
    {
        object gate = Activator.CreateInstance(_lock)!;
        Call(gate, nameof(NormalizedLock.Enter));
        return gate;
    }

    protected override Assembly? Load(AssemblyName assemblyName)
    {
        if (!WasReentered && new StackTrace().GetFrames().Any(frame => frame.GetMethod() is { Name: ".ctor", DeclaringType.Name: "Settings" }))
        {
            WasReentered = true;
            Call(EnterNewLock(), nameof(NormalizedLock.Exit));
        }

        return null;
    }

    private void Call(object gate, string method) => _lock.GetMethod(method, Type.EmptyTypes)!.Invoke(gate, null);
}
#endif
