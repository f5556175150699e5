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
        Truth.Measure(seconds: double.Parse(args[1]), [.. Enumerable.Repeat(Turnstiles.TakePermit, 3), .. Enumerable.Repeat(Turnstiles.Write, 3), Turnstiles.Block, Turnstiles.PassFreely]);
        break;
    case "busy":
        Busy.Run(idleThreads: int.Parse(args[1]));
        break;
    case "inlined":
        Tallies.Run();
        break;
    case "stuck":
        Stuck.Start();
        Console.WriteLine("ready");
        while (Console.ReadLine() is { } line and not "exit")
        {
            Console.WriteLine("echo " + line);
        }

        break;
    case "parent":
        _ = Console.ReadLine();
        using (Process child = Process.Start(args[1], args[2..]))
        {
            child.WaitForExit();
        }

        break;
}
