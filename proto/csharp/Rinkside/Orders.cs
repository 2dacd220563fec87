using Rinkside.Wire;

namespace Rinkside;

/// <summary>Checks what a client asks for, and writes it into that client's board.</summary>
static class Orders
{
    /// <summary>Applies all of a client's command, or throws and applies none.</summary>
    public static void Apply(this Board orders, Update update)
    {
        var vectors = new Dictionary<Rows, float[]>();
        foreach (var vector in update.Vectors)
        {
            var rows = orders.Values.FirstOrDefault(rows => rows.Channel.Id == vector.Id)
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
