using Rinkside.Wire;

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

    /// <summary>Applies all of a client's command, or throws and applies none.</summary>
    public void Apply(Update update)
    {
        var vectors = new Dictionary<Rows, float[]>();
        foreach (var vector in update.Vectors)
        {
            var rows = Values.FirstOrDefault(rows => rows.Channel.Id == vector.Id)
                ?? throw ConnectionEnded.Fault($"vector id {vector.Id} is not in the channel table");
            if (!vectors.TryAdd(rows, vector.Values.ToArray()))
                throw ConnectionEnded.Fault($"vector id {vector.Id} comes twice in one update");
            Check(rows, vectors[rows]);
        }
        foreach (var (rows, values) in vectors)
            for (int at = 0; at < values.Length; at += 1 + rows.Width)
                values.AsSpan(at + 1, rows.Width).CopyTo(rows[(int)values[at]]);
    }

    static void Check(Rows rows, float[] values)
    {
        var (name, width, slot) = (rows.Channel.Name, 1 + rows.Width, Field.Choice("slot", rows.Slots));
        if (values.Length % width != 0)
            throw ConnectionEnded.Fault($"channel '{name}' has {values.Length} values, not rows of {width}");
        for (int at = 0; at < values.Length; at++)
        {
            int column = at % width;
            var field = column == 0 ? slot : rows.FieldAt(column - 1);
            if (!field.Allows(values[at]))
                throw ConnectionEnded.Fault(
                    $"{name}.{field.Name} is {values[at]} in slot {values[at - column]}, but must be a "
                    + $"{(field.Whole ? "whole " : "")}number from {field.Low} to {field.High}");
        }
    }
}
