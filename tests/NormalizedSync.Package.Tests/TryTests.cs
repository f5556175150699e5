namespace NormalizedSync.Package.Tests;

/// <summary>The programs print a figure that says which build they are, so no verdict here depends on a clock.</summary>
[Parallelizable(ParallelScope.Children)]
public sealed class TryTests
{
    private const string Program = "<PropertyGroup><OutputType>Exe</OutputType><ImplicitUsings>true</ImplicitUsings></PropertyGroup>";

    private const string Shop = """
        public class Shop
        {
            private readonly object _gate = new object();
            private readonly object _other = new object();

            // 5 if the statements are routed to the generator's Monitor and the source was swapped, and 10 as it is.
            public int Cost()
            {
                lock (_gate)
                lock (_other)
                {
                    var assembly = System.Reflection.Assembly.GetExecutingAssembly();
                    var isRouted = System.Array.Exists(assembly.GetTypes(), type => type.Name == "Monitor");
                    var isSwapped = System.Text.Encoding.ASCII.GetString(System.IO.File.ReadAllBytes(System.IO.Path.ChangeExtension(assembly.Location, "pdb"))).Contains("mirror");
                    return isRouted && isSwapped ? 5 : 10;
                }
            }
        }
        """;

    [Test]
    public void A_library_is_tried_through_its_driver_with_no_feed_and_no_change()
    {
        var checkout = new Checkout()
            .Write("nuget.config", """
                <configuration>
                  <config><add key="globalPackagesFolder" value="obj/packages" /></config>
                  <packageSources><clear /></packageSources>
                </configuration>
                """)
            .Write("The Shop/Shop.csproj", Checkout.Project("net45;netstandard2.0"))
            .Write("The Shop/Shop.cs", Shop)
            .Write("Jo's Driver/Driver.csproj", Checkout.Project("net10.0", Program + """<ItemGroup><ProjectReference Include="../The Shop/Shop.csproj" /></ItemGroup>"""))
            .Write("Jo's Driver/Program.cs", """Console.WriteLine($"{args[0]} {new Shop().Cost()}");""");
        var before = checkout.Snapshot();

        var run = Try(checkout, "Jo's Driver", "--only", "Shop._gate", "--figure", @"cost (\d+)", "--", "cost").Succeeded();

        Assert.That(run.Output, Does.Match(@"your figure +10 +5 +0\.50").And.Contain("1 of 2").And.Contain("NormalizedSync is: better").And.Match(@"migrate .The Shop.Shop\.csproj. --only Shop\._gate"));
        Assert.That(checkout.Snapshot(), Is.EqualTo(before));
        Assert.That(Directory.GetFileSystemEntries(checkout.Folder, "normalized*", new EnumerationOptions { RecurseSubdirectories = true, MatchCasing = MatchCasing.CaseInsensitive }), Is.Empty);
        Assert.That(Command.Run(Child.Dotnet, checkout.Folder, "Jo's Driver/bin/Release/net10.0/Driver.dll", "cost").Lines, Is.EqualTo(["cost 10"]));
    }

    [Test]
    [Platform(Exclude = "Win")]
    public void A_server_is_judged_by_what_its_load_prints()
    {
        Depth.RequireFull();
        var checkout = new Checkout().Write("Server.csproj", Checkout.Project("net10.0", Program)).Write("Shop.cs", Shop).Write("Program.cs", """
            File.WriteAllText("bin/answer", $"rate {new Shop().Cost()}");
            var listener = new System.Net.Sockets.TcpListener(System.Net.IPAddress.Loopback, 0);
            listener.Start();
            Console.ReadLine();
            GC.KeepAlive(listener);
            """);

        // The file is there only while a server runs that has not been measured yet.
        const string Load = "cat bin/answer && if [ -e bin/warm ]; then rm bin/warm bin/answer; else touch bin/warm; fi";
        var run = Try(checkout, ".", "--only", "_gate", "--load", Load, "--figure", @"rate (\d+)", "--higher-is-better");

        Assert.That(run.ExitCode, Is.EqualTo(1), run.Output);
        Assert.That(run.Output, Does.Match(@"your figure +10 +5 +2\.00").And.Contain("CPU time of the server").And.Contain("NormalizedSync is: worse"));
    }

    private static Command Try(Checkout checkout, params string[] arguments) => Command.Run(InstalledTool.Program, checkout.Folder, ["try", "--budget", "400", .. arguments]);
}
