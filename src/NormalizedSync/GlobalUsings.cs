global using System.Runtime.CompilerServices;
global using NormalizedSync.Diagnostics;
global using NormalizedSync.Platform;
global using NormalizedSync.Waiting;
