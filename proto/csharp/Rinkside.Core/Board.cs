namespace Rinkside;

/// <summary>One channel's values, a row for each slot.</summary>
sealed class Rows
{
    readonly float[] values;

    public Rows(Channel channel, int slots)
    {
        (Channel, Width, Slots) = (channel, channel.Width, slots);
        values = new float[slots * Width];
        for (int at = 0; at < values.Length; at++) values[at] = FieldAt(at).Default;
    }

    public Channel Channel { get; }
    public int Width { get; }
    public int Slots { get; }

    public Span<float> this[int slot] => values.AsSpan(slot * Width, Width);

    public Field FieldAt(int column) => Channel.Fields[column % Channel.Fields.Length];
}

/// <summary>All the channels of one direction, by name.</summary>
sealed class Board : Dictionary<string, Rows>
{
    public Board(IEnumerable<Channel> channels, int slots)
        : base(channels.ToDictionary(channel => channel.Name, channel => new Rows(channel, slots))) { }
}
