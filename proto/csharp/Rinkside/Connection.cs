using Google.Protobuf;
using Rinkside.Wire;

namespace Rinkside;

/// <summary>
/// Carries numbered updates over datagrams that may be lost, repeated or reordered, by the rules
/// under "Parts" in docs/link.md. It has neither a socket nor a clock.
/// </summary>
sealed class Connection
{
    readonly ulong id;
    readonly int datagramBytes;
    readonly Inbox inbox;
    readonly Action<Datagram> transmit;
    byte[][] parts = Array.Empty<byte[]>(); // of the update that awaits confirmation
    ulong round, burstRound;
    uint firstMissing;
    int tries; // how many bursts have started with that part
    double wait;

    public Connection(ulong id, int datagramBytes, long maxUpdateBytes, Action<Datagram> transmit, double now)
    {
        (this.id, this.datagramBytes, this.transmit) = (id, datagramBytes, transmit);
        inbox = new Inbox(maxUpdateBytes);
        HeardAt = now;
        Rest(now);
    }

    /// <summary>Our newest update.</summary>
    public ulong Sent { get; private set; }

    /// <summary>Our newest update that the peer has whole.</summary>
    public ulong Acked { get; private set; }

    /// <summary>The peer's newest update that we have whole.</summary>
    public ulong Received { get; private set; }

    public double HeardAt { get; private set; }

    /// <summary>When <see cref="Tick"/> next has something to send.</summary>
    public double Deadline { get; private set; }

    /// <summary>Whether an update still awaits confirmation, so that no other may start.</summary>
    public bool Busy => parts.Length > 0;

    /// <summary>Starts an update. An expendable one that fits one part is sent once and forgotten.</summary>
    public void Send(ulong number, byte[] payload, bool expendable, double now)
    {
        int size = datagramBytes - Limits.PartHeaderBytes;
        Sent = number;
        if (expendable && payload.Length <= size)
        {
            Emit(new() { Part = new() { Update = number, Count = 1, Data = ByteString.CopyFrom(payload) } });
            Rest(now);
            return;
        }
        parts = payload.Length <= size ? new[] { payload } : Cut(payload, size).ToArray();
        tries = 0;
        Burst(Enumerable.Range(0, parts.Length).Select(index => (uint)index), now);
    }

    /// <summary>Whether a peer that keeps the rules could have sent this.</summary>
    public bool IsPlausible(Datagram datagram) => datagram.Ack <= Sent && datagram switch
    {
        { Part: { } part } => inbox.Fits(part),
        { Probe: { } probe } => probe.Count is > 0 and <= Limits.MaxParts,
        { Receipt: { } receipt } => receipt.Round <= round,
        _ => datagram.Heartbeat != null,
    };

    /// <summary>Takes in a plausible datagram, and returns the update that it completes.</summary>
    public byte[]? Receive(Datagram datagram, double now)
    {
        HeardAt = now;
        Acked = Math.Max(Acked, datagram.Ack);
        if (Busy && Acked == Sent)
        {
            parts = Array.Empty<byte[]>();
            Rest(now);
        }
        if (datagram.Part is { } part) return Take(part);
        if (datagram.Probe is { } probe) Answer(probe.Update, probe.Count, probe.Round);
        if (datagram.Receipt is { } receipt && Busy && receipt.Round >= burstRound) Burst(receipt.Missing, now);
        return null;
    }

    public void Tick(double now)
    {
        if (now < Deadline) return;
        if (Busy)
        {
            Emit(new() { Probe = new() { Update = Sent, Count = (uint)parts.Length, Round = ++round } });
            wait = Math.Min(2 * wait, Limits.LastProbeSeconds);
            Deadline = now + wait;
        }
        else
        {
            Emit(new() { Heartbeat = new() });
            Rest(now);
        }
    }

    static IEnumerable<byte[]> Cut(byte[] payload, int size)
    {
        for (int at = 0; at < payload.Length; at += size) yield return payload[at..Math.Min(at + size, payload.Length)];
    }

    byte[]? Take(Part part)
    {
        if (part.Update > Received && inbox.Add(part) is { } payload)
        {
            Received = part.Update;
            return payload;
        }
        if (part.Round != 0) Answer(part.Update, part.Count, part.Round);
        return null;
    }

    void Answer(ulong update, uint count, ulong asked)
    {
        var missing = update > Received ? inbox.Missing(update, count) : Enumerable.Empty<uint>();
        Emit(new() { Receipt = new() { Round = asked, Missing = { missing } } });
    }

    void Burst(IEnumerable<uint> wanted, double now)
    {
        var indices = wanted.Take(Limits.WindowBytes / datagramBytes).Where(index => index < parts.Length).ToList();
        if (indices.Count == 0) return;
        tries = indices[0] == firstMissing ? tries + 1 : 1;
        firstMissing = indices[0];
        if (tries > Limits.MaxTries)
            throw new ConnectionEnded(
                Bye.Types.Cause.Left, $"a datagram did not get through in {Limits.MaxTries} tries");
        burstRound = ++round;
        foreach (uint index in indices)
            Emit(new()
            {
                Part = new()
                {
                    Update = Sent,
                    Count = (uint)parts.Length,
                    Index = index,
                    Round = index == indices[^1] ? round : 0,
                    Data = ByteString.CopyFrom(parts[index]),
                },
            });
        wait = Limits.FirstProbeSeconds;
        Deadline = now + wait;
    }

    void Rest(double now) => Deadline = now + Limits.HeartbeatSeconds;

    void Emit(Datagram datagram)
    {
        (datagram.Connection, datagram.Ack) = (id, Received);
        transmit(datagram);
    }
}

/// <summary>The parts of the one update that is being put together.</summary>
sealed class Inbox
{
    readonly long maxBytes;
    readonly Dictionary<uint, ByteString> parts = new();
    (ulong Number, uint Count) update;

    public Inbox(long maxBytes) => this.maxBytes = maxBytes;

    /// <summary>All parts but the last are of one size, so each of them tells the size of the whole.</summary>
    public bool Fits(Part part) =>
        part.Index < part.Count && part.Count <= Limits.MaxParts && part.Update <= Limits.MaxUpdate
        && (part.Index == part.Count - 1 ? 1L : part.Count - 1) * part.Data.Length <= maxBytes;

    public byte[]? Add(Part part)
    {
        if (part.Count == 1) return part.Data.ToByteArray();
        if (update != (part.Update, part.Count)) parts.Clear();
        update = (part.Update, part.Count);
        parts[part.Index] = part.Data;
        if (parts.Count < part.Count) return null;
        using var whole = new MemoryStream();
        for (uint index = 0; index < part.Count; index++) parts[index].WriteTo(whole);
        parts.Clear();
        return whole.ToArray();
    }

    public IEnumerable<uint> Missing(ulong number, uint count) => Enumerable.Range(0, (int)count)
        .Select(index => (uint)index)
        .Where(index => update != (number, count) || !parts.ContainsKey(index))
        .Take(Limits.MaxReceiptParts);
}
