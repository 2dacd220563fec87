using System.Diagnostics;
using System.Net;
using System.Net.Sockets;
using Google.Protobuf;

namespace Rinkside;

/// <summary>Serves a game's matches to bots and trainers over UDP. Use it from one thread.</summary>
public sealed class Host : IDisposable
{
    const double MaxCatchUpSeconds = 0.25; // a host that falls further behind lets its clock slip
    const double IdleSeconds = 1;
    const int DrainDatagrams = 512; // more than a socket buffer holds; a flood cannot starve the game

    readonly Stopwatch clock = Stopwatch.StartNew();
    readonly byte[] buffer = new byte[65_536];
    readonly double tickSeconds;
    readonly bool realtime;
    readonly Referee referee;
    readonly HostEnd end;
    readonly Socket socket;
    double due; // of the next tick, in real time
    bool isInTick;

    /// <summary>Starts a match in each slot, then listens and prints where.</summary>
    /// <param name="newMatch">Makes the rules for the slot with this index.</param>
    public Host(Game game, Func<int, Match> newMatch, HostSettings settings)
    {
        settings.Check();
        if (settings.ExitWithInput) new Thread(ExitWithInput) { IsBackground = true }.Start();
        (tickSeconds, realtime) = (1 / game.TickRate, settings.Realtime);
        referee = new Referee(game, newMatch, settings);
        end = new HostEnd(game, referee.Board, settings, Send);
        socket = new Socket(settings.Address.AddressFamily, SocketType.Dgram, ProtocolType.Udp)
        {
            Blocking = false,
            SendBufferSize = 4 * Limits.WindowBytes,
            ReceiveBufferSize = 4 * Limits.WindowBytes,
        };
        socket.Bind(new IPEndPoint(settings.Address, settings.Port));
        Address = (IPEndPoint)socket.LocalEndPoint!;
        Console.WriteLine($"listening on {Address}");
    }

    public IPEndPoint Address { get; }

    /// <summary>How many datagrams and commands were malformed, foreign or out of range.</summary>
    public long Refused => end.Refused;

    double Now => clock.Elapsed.TotalSeconds;

    /// <summary>
    /// Plays one tick of every match. An engine calls it once a physics frame. In real time it never
    /// waits; in lockstep the first tick of a step waits for the players' commands.
    /// </summary>
    public void Tick()
    {
        BeginTick();
        EndTick();
    }

    /// <summary>The first half of <see cref="Tick"/>: takes the commands, and calls each match's own tick.</summary>
    public void BeginTick()
    {
        EndTick();
        if (referee.IsBetweenSteps)
        {
            Exchange(until: Now);
            while (!realtime && !end.Answered) Exchange(until: Now + IdleSeconds);
            referee.BeginStep(end.Players);
        }
        referee.BeginTick();
        isInTick = true;
    }

    /// <summary>
    /// The second half, if one is due: observes and publishes. An engine's physics may run between the two.
    /// </summary>
    public void EndTick()
    {
        if (!isInTick) return;
        isInTick = false;
        referee.EndTick();
        if (!referee.IsBetweenSteps) return;
        end.Publish(referee.Started);
        Exchange(until: Now); // reads first, or a slow step would make the clients seem silent
    }

    /// <summary>In real time, waits until the next tick is due. It is for a loop that has no clock of its own.</summary>
    public void WaitForTick()
    {
        while (realtime && Now < due) Exchange(until: due);
        due = Math.Max(due + tickSeconds, Now - MaxCatchUpSeconds);
    }

    /// <summary>The loop for a game without an engine: ticks for ever, in real time at the game's rate.</summary>
    public void Run()
    {
        try
        {
            for (due = Now; ;)
            {
                WaitForTick();
                Tick();
            }
        }
        catch
        {
            end.Close(); // an unhandled exception may end the process before any Dispose
            throw;
        }
    }

    /// <summary>Tells the clients that the host is leaving, and stops listening.</summary>
    public void Dispose()
    {
        end.Close();
        socket.Dispose();
    }

    static void ExitWithInput()
    {
        Console.OpenStandardInput().CopyTo(Stream.Null);
        Environment.Exit(0);
    }

    /// <summary>Waits for a datagram or a deadline, then takes in all that has arrived and answers.</summary>
    void Exchange(double until)
    {
        // Poll rounds down to milliseconds, and would spin through the last one.
        int microseconds = 1_000 * (int)Math.Ceiling(1_000 * Math.Max(Math.Min(until, end.Deadline) - Now, 0));
        for (int count = 0; count < DrainDatagrams && socket.Poll(microseconds, SelectMode.SelectRead); count++)
        {
            Receive();
            microseconds = 0;
        }
        end.Poll(Now);
    }

    void Receive()
    {
        EndPoint sender = Address;
        try
        {
            int length = socket.ReceiveFrom(buffer, ref sender);
            end.Receive(buffer.AsSpan(0, length), (IPEndPoint)sender, Now);
        }
        catch (SocketException)
        {
            // Windows reports here that an earlier datagram met a closed port.
        }
    }

    void Send(Wire.Datagram datagram, IPEndPoint address)
    {
        try
        {
            socket.SendTo(datagram.ToByteArray(), address);
        }
        catch (SocketException)
        {
            // A full buffer, or a route that is down: the link treats it as loss.
        }
    }
}
