global using System.Runtime.CompilerServices;
global using System.Runtime.InteropServices;
global using NormalizedSync.Diagnostics;
global using NormalizedSync.Platform;
global using NormalizedSync.Waiting;
