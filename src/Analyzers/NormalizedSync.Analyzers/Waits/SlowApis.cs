using Microsoft.CodeAnalysis;

namespace NormalizedSync.Analyzers.Waits;

/// <summary>The families of APIs that mean a long wait. The most specific entry wins: member, type, base type, interface, namespace.</summary>
internal static class SlowApis
{
    // A null kind marks a part of a slow family that only touches memory.
    private static readonly Dictionary<string, WaitKind?> s_names = Table(
        (WaitKind.File, "System.IO.", "File Directory FileSystemInfo DriveInfo FileStream RandomAccess FileSystemWatcher Path.Exists Path.GetTempFileName"),
        (WaitKind.File, "System.IO.", "IsolatedStorage Abstractions Enumeration Compression.ZipFile"),
        (WaitKind.File, "System.IO.MemoryMappedFiles.MemoryMappedFile.", "OpenExisting CreateFromFile"),
        (WaitKind.File, "System.Xml.", "XmlDocument.Load Linq.XDocument.Load Linq.XElement.Load"),
        (WaitKind.File, "Microsoft.", "Extensions.FileProviders VisualBasic.FileIO VisualBasic.FileSystem VisualBasic.MyServices"),
        (null, "System.IO.", "FileSystemInfo.Name FileSystemInfo.FullName FileSystemInfo.Extension FileInfo.Name FileInfo.DirectoryName DirectoryInfo.Name"),
        (WaitKind.Stream, "System.IO.", "Stream TextReader TextWriter BinaryReader BinaryWriter"),
        (null, "System.IO.", "MemoryStream UnmanagedMemoryStream StringReader StringWriter"),
        (WaitKind.Pipe, "System.IO.", "Pipes Pipes.PipeStream Ports"),
        (WaitKind.Pipe, "System.", "Device"),
        (WaitKind.Console, "System.", "Console"),

        (WaitKind.Network, "System.", "Net Net.Sockets.NetworkStream ServiceModel Messaging DirectoryServices"),
        (null, "System.Net.", "IPAddress IPNetwork EndPoint WebUtility Cookie CookieContainer NetworkCredential Http.Headers Http.HttpMethod Mime"),
        (WaitKind.Network, "", "Grpc RabbitMQ.Client Confluent.Kafka NetMQ MQTTnet NATS.Client Renci.SshNet RestSharp Flurl.Http WebSocketSharp WebSocket4Net"),
        (WaitKind.Network, "", "Azure Amazon Google.Cloud Docker.DotNet k8s Microsoft.Azure Microsoft.AspNetCore.SignalR.Client Microsoft.AspNet.SignalR.Client"),
        (WaitKind.Network, "Microsoft.VisualBasic.Devices.", "Network"),

        (WaitKind.Database, "System.Data.", "IDbConnection IDbCommand IDbTransaction IDataReader IDataAdapter Entity Linq SqlClient"),
        (WaitKind.Database, "System.Linq.", "IQueryable"),
        (WaitKind.Database, "Microsoft.", "EntityFrameworkCore EntityFrameworkCore.DbContext Data Extensions.Caching.Distributed"),
        (WaitKind.Database, "", "System.Data.Entity.DbContext Dapper NHibernate Npgsql MySqlConnector StackExchange.Redis MongoDB.Driver LiteDB Raven.Client Cassandra"),

        (WaitKind.Process, "System.Diagnostics.", "Process ProcessThread Debugger.IsAttached EventLog PerformanceCounter PerformanceCounterCategory"),
        (null, "System.Diagnostics.Process.", "Id StartInfo GetCurrentProcess"),
        (WaitKind.Process, "System.", "ServiceProcess.ServiceController Management Windows.Automation Windows.Clipboard Windows.Forms.Clipboard"),
        (WaitKind.Process, "System.Threading.", "Mutex.TryOpenExisting Mutex.OpenExisting Semaphore.TryOpenExisting Semaphore.OpenExisting"),
        (WaitKind.Process, "System.Threading.EventWaitHandle.", "TryOpenExisting OpenExisting"),
        (WaitKind.Process, "", "Microsoft.Win32.Registry Microsoft.Win32.RegistryKey OpenQA.Selenium FlaUI Microsoft.Playwright"),

        (WaitKind.Thread, "System.", "Threading.Thread.IsAlive Threading.Thread.ThreadState Threading.Thread.Join ComponentModel.BackgroundWorker.IsBusy"),
        (WaitKind.Task, "System.Threading.Tasks.Task.", "IsCompleted IsCompletedSuccessfully IsFaulted IsCanceled Status Exception Wait WaitAll WaitAny"),
        (WaitKind.Task, "System.Threading.Tasks.ValueTask.", "IsCompleted IsCompletedSuccessfully IsFaulted IsCanceled"),
        (WaitKind.Task, "System.Threading.ThreadPool.", "PendingWorkItemCount CompletedWorkItemCount ThreadCount GetAvailableThreads"),
        (WaitKind.Task, "System.", "IAsyncResult.IsCompleted Runtime.CompilerServices.INotifyCompletion.IsCompleted"),
        (WaitKind.Blocking, "System.Threading.Tasks.", "Task.Result Task.RunSynchronously ValueTask.Result"),
        (WaitKind.Blocking, "System.", "Runtime.CompilerServices.INotifyCompletion.GetResult Windows.Forms.Application.DoEvents"),
        (WaitKind.Blocking, "System.", "Windows.Forms.Control.Invoke Windows.Threading.Dispatcher.Invoke"),
        (WaitKind.Collection, "System.GC.", "Collect WaitForPendingFinalizers WaitForFullGCComplete WaitForFullGCApproach CollectionCount GetTotalMemory"),
        (WaitKind.Collection, "System.", "WeakReference.IsAlive"),

        (WaitKind.Clock, "System.", "DateTime.Now DateTime.UtcNow DateTime.Today DateTimeOffset.Now DateTimeOffset.UtcNow Environment.TickCount Environment.TickCount64"),
        (WaitKind.Clock, "System.Diagnostics.Stopwatch.", "Elapsed ElapsedMilliseconds ElapsedTicks GetTimestamp GetElapsedTime"),
        (WaitKind.Clock, "System.TimeProvider.", "GetUtcNow GetLocalNow GetTimestamp GetElapsedTime"),
        (WaitKind.Clock, "Microsoft.VisualBasic.DateAndTime.", "Now Today Timer TimeOfDay"),
        (WaitKind.Clock, "", "NodaTime.IClock UnityEngine.Time Microsoft.Extensions.Internal.ISystemClock"));

    // These block unless their timeout is zero.
    private static readonly Dictionary<string, WaitKind?> s_waits = Table(
        (WaitKind.Blocking, "System.Threading.", "Thread.Sleep Thread.Join WaitHandle.WaitOne WaitHandle.WaitAny WaitHandle.WaitAll WaitHandle.SignalAndWait"),
        (WaitKind.Blocking, "System.Threading.", "Monitor.Wait SemaphoreSlim.Wait ManualResetEventSlim.Wait CountdownEvent.Wait Barrier.SignalAndWait"),
        (WaitKind.Blocking, "System.Threading.Tasks.Task.", "Wait WaitAll WaitAny Delay"),
        (WaitKind.Blocking, "System.Collections.Concurrent.BlockingCollection.", "Take TakeFromAny"),
        (WaitKind.Blocking, "NormalizedSync.", "NormalizedMonitor.Wait NormalizedLock.Wait NormalizedSemaphoreSlim.Wait NormalizedManualResetEventSlim.Wait Poll.Until"));

    // What a finished exchange leaves in memory.
    private static readonly HashSet<string> s_replies =
        ["HttpResponseMessage", "HttpRequestMessage", "PingReply", "IPHostEntry", "UdpReceiveResult", "WebSocketReceiveResult", "ValueWebSocketReceiveResult"];

    /// <summary>Whether a value of a network type is only data, which shows I/O where it is fetched and not where it is read.</summary>
    public static bool IsReply(ITypeSymbol type) => s_replies.Contains(type.Name);

    /// <summary>The family of a member that is used on a value of type <paramref name="receiver"/>, if it has a slow one.</summary>
    public static WaitKind? Classify(ISymbol member, ITypeSymbol receiver)
    {
        if (member.ContainingType.SpecialType == SpecialType.System_Object || IsPlainData(receiver))
        {
            return null;
        }

        var kind = NamesOf(member, receiver).Where(s_names.ContainsKey).Select(name => s_names[name]).FirstOrDefault();
        if (member is not IMethodSymbol { MethodKind: MethodKind.Constructor } constructor)
        {
            return kind;
        }

        // Making an object is no I/O, unless it opens a path or connects to a host.
        var opens = constructor.Parameters.Any(parameter => parameter.Name is "path" or "hostname") && kind is WaitKind.File or WaitKind.Stream or WaitKind.Network;
        return !opens || receiver.Name is nameof(DirectoryInfo) ? null : kind is WaitKind.Stream ? WaitKind.File : kind;
    }

    /// <summary>Whether the method blocks if its timeout is missing or not zero. A <c>Try</c> method blocks only if it is given one.</summary>
    public static bool CanBlock(IMethodSymbol method, bool hasTimeout) =>
        s_waits.ContainsKey($"{method.ContainingType.FullName()}.{method.Name}")
        || (hasTimeout && method.Name.StartsWith("Try", StringComparison.Ordinal)
            && (method.ContainingType.IsIn(Symbols.Threading) || method.ContainingType.IsIn("System.Collections.Concurrent") || method.ContainingType.IsIn(Symbols.Library)));

    /// <summary>Every name under which a member can be listed, the most specific first.</summary>
    public static IEnumerable<string> NamesOf(ISymbol member, ITypeSymbol receiver)
    {
        var types = receiver.Lineage().Concat(receiver.AllInterfaces).Append(member.ContainingType).Select(Symbols.FullName).ToList();
        foreach (var name in types.Select(type => $"{type}.{member.Name}").Concat(types))
        {
            yield return name;
        }

        for (var container = member.ContainingNamespace; container is { IsGlobalNamespace: false }; container = container.ContainingNamespace)
        {
            yield return container.FullName();
        }
    }

    private static bool IsPlainData(ITypeSymbol type) =>
        type.TypeKind == TypeKind.Enum || type.Lineage().Any(level => level.Is("System", nameof(Exception)) || level.Is("System", nameof(EventArgs)));

    private static Dictionary<string, WaitKind?> Table(params (WaitKind? Kind, string Prefix, string Names)[] rows) =>
        rows.SelectMany(row => row.Names.Split(' '), (row, name) => (Name: row.Prefix + name, row.Kind)).ToDictionary(entry => entry.Name, entry => entry.Kind);
}
