using System.Net;

namespace Rinkside;

public sealed class HostSettings
{
    /// <summary>Any but a loopback address needs a <see cref="Token"/>.</summary>
    public IPAddress Address { get; init; } = IPAddress.Loopback;

    /// <summary>0 lets the system pick.</summary>
    public int Port { get; init; }

    /// <summary>How many matches run side by side.</summary>
    public int Matches { get; init; } = 1;

    /// <summary>Whether the game keeps its own clock, rather than wait for each command.</summary>
    public bool Realtime { get; init; }

    /// <summary>The secret that clients must know; by default the variable RINKSIDE_TOKEN.</summary>
    public string Token { get; init; } = Environment.GetEnvironmentVariable("RINKSIDE_TOKEN")?.Trim() ?? "";

    /// <summary>Whether the process exits when its standard input closes.</summary>
    public bool ExitWithInput { get; init; }

    /// <summary>What Rinkside asks for when it launches the game, or null if it did not launch it.</summary>
    public static HostSettings? FromEnvironment()
    {
        if (Environment.GetEnvironmentVariable("RINKSIDE_MATCHES") is not { } matches) return null;
        bool realtime = Environment.GetEnvironmentVariable("RINKSIDE_REALTIME") == "1";
        return new() { Matches = int.Parse(matches), Realtime = realtime, ExitWithInput = true };
    }

    internal void Check()
    {
        if (Matches is < 1 or > Limits.MaxMatches)
            throw new ArgumentException(
                $"the number of matches is {Matches}, but must be from 1 to {Limits.MaxMatches}");
        if (Token == "" && !IPAddress.IsLoopback(Address))
            throw new ArgumentException(
                $"listening on {Address} lets other machines in; set RINKSIDE_TOKEN to a long random secret, "
                + "here and for each client");
    }
}
