using System.Net;
using System.Security.Cryptography;
using System.Text;
using Google.Protobuf;
using Rinkside.Wire;
using Cause = Rinkside.Wire.Bye.Types.Cause;

namespace Rinkside;

/// <summary>A connection's address and id.</summary>
readonly record struct Peer(IPEndPoint Address, ulong Id);

/// <param name="Orders">Its newest request, holders and commands.</param>
sealed record Client(Peer Peer, Welcome Welcome, Connection Connection, Board Orders);

/// <summary>
/// Publishes a board to every client and mirrors what they answer, without a socket or a clock.
/// An address that has not returned a cookie costs no memory and never gets more bytes than it sent.
/// </summary>
sealed class HostEnd
{
    const int CookieBytes = 16, RememberedGoodbyes = 1_024;

    readonly Game game;
    readonly HostSettings settings;
    readonly Action<Datagram, IPEndPoint> transmit;
    readonly PublishedCopy[] copies;
    readonly byte[] secret = new byte[32];
    readonly List<Client> clients = new();
    readonly Dictionary<Peer, Datagram> goodbyes = new(); // so that a late copy of a Join revives nothing
    readonly Queue<Peer> goodbyeOrder = new();
    ulong frame = 1;

    public HostEnd(Game game, Board board, HostSettings settings, Action<Datagram, IPEndPoint> transmit)
    {
        (this.game, this.settings, this.transmit) = (game, settings, transmit);
        RandomNumberGenerator.Fill(secret);
        copies = board.Values.Select(rows => new PublishedCopy(rows)).ToArray();
    }

    public long Refused { get; private set; }

    /// <summary>The clients that hold seats, earliest first.</summary>
    public List<Client> Players => clients.FindAll(client => client.Welcome.Seats.Count > 0);

    /// <summary>Whether there are players and all have answered the current lockstep frame.</summary>
    public bool Answered =>
        Players is { Count: > 0 } players && players.All(player => player.Connection.Received == frame);

    /// <summary>When to call <see cref="Poll"/> if nothing arrives.</summary>
    public double Deadline => clients.Select(client => client.Connection.Deadline).Append(double.MaxValue).Min();

    /// <summary>Makes the board as it is now the next frame.</summary>
    public void Publish(bool[] started)
    {
        frame++;
        foreach (var copy in copies) copy.Refresh(frame, started);
    }

    public void Receive(ReadOnlySpan<byte> data, IPEndPoint address, double now)
    {
        var datagram = data.Length <= Limits.LoopbackDatagramBytes ? Parse(Datagram.Parser, data) : null;
        if (datagram == null || datagram.BodyCase == Datagram.BodyOneofCase.None)
        {
            Refused++;
            return;
        }
        var peer = new Peer(address, datagram.Connection);
        try
        {
            if (clients.Find(client => client.Peer == peer) is { } client) FromClient(client, datagram, now);
            else if (datagram.Bye == null) FromStranger(peer, datagram, data.Length, now);
        }
        catch (ConnectionEnded end)
        {
            if (end.Cause != Cause.Left) Refused++;
            Drop(peer, end.Cause, end.Message);
        }
    }

    /// <summary>Acts on the time, and sends the newest frame to each client that is ready for it.</summary>
    public void Poll(double now)
    {
        foreach (var client in clients.FindAll(client => now - client.Connection.HeardAt > Limits.SilenceSeconds))
            Drop(client.Peer, Cause.Left, "the client was silent for too long");
        foreach (var (_, welcome, connection, _) in clients)
        {
            if (connection.Sent < frame && !connection.Busy)
            {
                var update = new Update
                {
                    Welcome = connection.Acked == 0 ? welcome : null,
                    Vectors = { copies.SelectMany(copy => copy.Changes(since: connection.Acked)) },
                };
                connection.Send(frame, update.ToByteArray(), expendable: settings.Realtime, now);
            }
            connection.Tick(now);
        }
    }

    public void Close()
    {
        foreach (var client in clients.ToList()) Drop(client.Peer, Cause.Left, "the host shut down");
    }

    static T? Parse<T>(MessageParser<T> parser, ReadOnlySpan<byte> data) where T : class, IMessage<T>
    {
        try
        {
            return parser.ParseFrom(data);
        }
        catch (InvalidProtocolBufferException)
        {
            return null;
        }
    }

    void FromClient(Client client, Datagram datagram, double now)
    {
        var connection = client.Connection;
        if (datagram.Bye != null) throw new ConnectionEnded(Cause.Left, "");
        if (datagram.Hello != null || datagram.Join != null) return; // a repeat from the handshake
        if (!connection.IsPlausible(datagram))
        {
            Refused++;
            return;
        }
        if (connection.Receive(datagram, now) is not { } payload) return;
        if (!settings.Realtime && connection.Received > connection.Sent)
            throw ConnectionEnded.Fault("a command answers a frame that was never sent");
        client.Orders.Apply(
            Parse(Update.Parser, payload) ?? throw ConnectionEnded.Fault("an update is not a protobuf Update message"));
    }

    void FromStranger(Peer peer, Datagram datagram, int size, double now)
    {
        if (goodbyes.TryGetValue(peer, out var goodbye))
        {
            transmit(goodbye, peer.Address); // it has returned a cookie
            return;
        }
        if (datagram.Join is { } join && IsProven(peer, join.Cookie, now))
        {
            Admit(peer, join, now);
            return;
        }
        var reply = new Datagram { Connection = peer.Id, Bye = new() }; // the client of an earlier host starts over
        if (datagram.Hello == null && datagram.Join == null) Refused++;
        else reply.Challenge = new() { Version = Limits.Version, Cookie = ByteString.CopyFrom(Cookie(peer, now)) };
        if (reply.CalculateSize() <= size) transmit(reply, peer.Address);
    }

    byte[] Cookie(Peer peer, double now)
    {
        string subject = $"{peer.Address} {peer.Id} {Math.Floor(now / Limits.CookieSeconds)}";
        return Sign(secret, Encoding.UTF8.GetBytes(subject))[..CookieBytes];
    }

    static byte[] Sign(byte[] key, byte[] message)
    {
        using var hmac = new HMACSHA256(key);
        return hmac.ComputeHash(message);
    }

    bool IsProven(Peer peer, ByteString cookie, double now) => new[] { now, now - Limits.CookieSeconds }
        .Any(issued => CryptographicOperations.FixedTimeEquals(cookie.Span, Cookie(peer, issued)));

    bool KnowsToken(Join join) => settings.Token == "" || CryptographicOperations.FixedTimeEquals(
        join.Proof.Span, Sign(Encoding.UTF8.GetBytes(settings.Token), join.Cookie.ToByteArray()));

    void Admit(Peer peer, Join join, double now)
    {
        var taken = clients.SelectMany(client => client.Welcome.Seats);
        var free = Enumerable.Range(0, game.Seats).Select(seat => (uint)seat).Except(taken).ToList();
        int wanted = (int)Math.Min(join.Seats, game.Seats);
        if (join.WholeTeam)
        {
            var teams = Enumerable.Range(0, game.Seats).GroupBy(game.TeamOf, seat => (uint)seat).OrderBy(team => team.Key);
            free = teams.FirstOrDefault(team => team.All(free.Contains))?.ToList() ?? new();
            wanted = free.Count;
        }
        if (!KnowsToken(join))
            throw new ConnectionEnded(Cause.Refused, "the token is wrong or missing; set RINKSIDE_TOKEN to the host's");
        if (clients.Count >= Limits.MaxClients)
            throw new ConnectionEnded(Cause.Full, $"it has {Limits.MaxClients} clients, the limit");
        if (join.WholeTeam && free.Count == 0)
            throw new ConnectionEnded(Cause.Full, "none of its teams has all its seats free");
        if (free.Count < wanted)
            throw new ConnectionEnded(Cause.Full, $"{free.Count} of its {game.Seats} seats are free, not {wanted}");

        int largest = IPAddress.IsLoopback(peer.Address.Address)
            ? Limits.LoopbackDatagramBytes
            : Limits.NetworkDatagramBytes;
        int size = (int)Math.Clamp((long)join.DatagramBytes, Limits.NetworkDatagramBytes, largest);
        var welcome = new Welcome
        {
            Game = game.ToMessage(),
            Matches = (uint)settings.Matches,
            Realtime = settings.Realtime,
            Seats = { free.Take(wanted) },
            DatagramBytes = (uint)size,
        };
        var orders = new Board(game.CommandChannels(), settings.Matches);
        long floats = orders.Values.Sum(rows => rows.Slots * rows.Width);
        long maxBytes = 3 * sizeof(float) * floats + Limits.PartHeaderBytes;
        var connection = new Connection(peer.Id, size, maxBytes, datagram => transmit(datagram, peer.Address), now);
        clients.Add(new Client(peer, welcome, connection, orders));
    }

    void Drop(Peer peer, Cause cause, string reason)
    {
        clients.RemoveAll(client => client.Peer == peer);
        var bye = new Bye { Cause = cause, Reason = reason[..Math.Min(reason.Length, Limits.MaxReasonLength)] };
        transmit(goodbyes[peer] = new Datagram { Connection = peer.Id, Bye = bye }, peer.Address);
        goodbyeOrder.Enqueue(peer);
        if (goodbyeOrder.Count > RememberedGoodbyes) goodbyes.Remove(goodbyeOrder.Dequeue());
    }
}
