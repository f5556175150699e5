using System.Diagnostics;
using Shop;

switch (args[0])
{
    case "shop":
        Idlers.Start();
        Truth.Measure(seconds: double.Parse(args[1]), [
            Catalog.Reload, Catalog.Find, Catalog.Find, Catalog.Find, Catalog.Count,
            Prices.Update, Prices.Quote, Prices.Quote,
            Database.Query, Database.Query, Database.Query,
            Reports.Fetch, Pipeline.Run, Pipeline.Run]);
        break;
    case "convoy":
        Truth.Measure(seconds: double.Parse(args[1]), [.. Enumerable.Repeat(Orders.Serve, 6)]);
        break;
    case "turnstiles":
        Truth.Measure(seconds: double.Parse(args[1]), [.. Enumerable.Repeat(Turnstiles.TakePermit, 3), .. Enumerable.Repeat(Turnstiles.Write, 3), Turnstiles.Block]);
        break;
    case "free":
        Truth.Measure(seconds: double.Parse(args[1]), [Turnstiles.PassFreely]);
        break;
    case "awaits":
        Awaits.Run(seconds: double.Parse(args[1]));
        break;
    case "flood":
        Flood.Run(seconds: double.Parse(args[1]));
        break;
    case "moving":
        Moving.Run();
        break;
    case "calm":
        Listeners.Start();
        Troubles.Search();
        Serve();
        break;
    case "starved":
        Troubles.Starve();
        Serve();
        break;
    case "mixed":
        Troubles.Mixed();
        Serve();
        break;
    case "busy":
        Busy.Run(idleThreads: int.Parse(args[1]));
        break;
    case "inlined":
        Tallies.Run();
        break;
    case "stuck":
        Stuck.Start();
        Serve();
        break;
    case "parent":
        _ = Console.ReadLine();
        using (Process child = Process.Start(args[1], args[2..]))
        {
            child.WaitForExit();
        }

        break;
}

static void Serve()
{
    Console.WriteLine("ready");
    while (Console.ReadLine() is { } line and not "exit")
    {
        if (line == "stall")
        {
            Troubles.Rebuild();
        }

        Console.WriteLine("echo " + line);
    }
}
