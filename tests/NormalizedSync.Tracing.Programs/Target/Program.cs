using System.Reflection;

// The first argument names a class of this program, whose Run method gets the others.
Type scenario = Assembly.GetExecutingAssembly().GetTypes().Single(type => type.Name == args[0]);
scenario.GetMethod("Run")!.CreateDelegate<Action<string[]>>()(args[1..]);
