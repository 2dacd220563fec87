using Kind = Rinkside.Wire.Channel.Types.Kind;

namespace Rinkside;

/// <summary>A seat's grids, entities and mask. Each starts empty, with every choice allowed.</summary>
public sealed class View
{
    internal const string Mask = "action_mask";

    readonly Dictionary<string, int> counts = new(); // of each list's entities so far
    readonly int slot;
    Seat seat = null!;

    internal View(int slot) => this.slot = slot;

    /// <summary>Gives a grid's values: row by row, cell by cell and layer by layer.</summary>
    public void SetGrid(string name, ReadOnlySpan<float> values) =>
        values.CopyTo(Cells(name, values.Length, holdsBytes: false));

    /// <summary>The same for a grid that holds bytes.</summary>
    public void SetGrid(string name, ReadOnlySpan<byte> values)
    {
        var cells = Cells(name, values.Length, holdsBytes: true);
        for (int at = 0; at < values.Length; at++) cells[at] = values[at];
    }

    /// <summary>Adds one entity to a list, with a value for each of its features.</summary>
    public void AddEntity(string name, params float[] features)
    {
        var rows = Find(Kind.Entities, name);
        var (width, most, count) = (rows.Channel.Fields.Length, rows.Channel.Shape[1], counts.GetValueOrDefault(name));
        if (features.Length != width - 1)
            throw new ArgumentException($"an entity of '{name}' has {features.Length} values for {width - 1} features");
        if (count == most) throw new InvalidOperationException($"'{name}' has room for only {most} entities");
        Own(rows)[count * width] = 1;
        features.CopyTo(Own(rows)[(count * width + 1)..]);
        counts[name] = count + 1;
    }

    /// <summary>Rules one value of a choice out for the next decision.</summary>
    public void Forbid(string action, int value)
    {
        var role = seat.Role;
        if (!role.Masked) throw new InvalidOperationException("Forbid needs Masked = true in the Game or the Role");
        int index = role.Actions.FindIndex(field => field.Name == action && field.Whole && field.Allows(value));
        if (index < 0) throw new ArgumentException($"the game has no choice {value} of an action '{action}'");
        int start = role.Actions.Take(index).Sum(field => field.Choices);
        Own(seat.Channels[Mask])[start + value - (int)role.Actions[index].Low] = 0;
    }

    internal void Clear(Seat seat)
    {
        this.seat = seat;
        counts.Clear();
        foreach (var rows in seat.Channels.Values)
            if (rows.Channel.Kind != Kind.State) Own(rows).Fill(rows.Channel.Kind == Kind.Mask ? 1 : 0);
    }

    Span<float> Cells(string name, int length, bool holdsBytes)
    {
        var rows = Find(Kind.Grid, name);
        if (holdsBytes != rows.Channel.HoldsBytes || length != Own(rows).Length)
            throw new ArgumentException(
                $"the grid '{name}' takes {Own(rows).Length} {Unit(rows.Channel.HoldsBytes)}, not {length} {Unit(holdsBytes)}");
        return Own(rows);

        static string Unit(bool bytes) => bytes ? "bytes" : "floats";
    }

    Rows Find(Kind kind, string name) => seat.Channels.TryGetValue(name, out var rows) && rows.Channel.Kind == kind
        ? rows
        : throw new ArgumentException($"the game declares no {kind} named '{name}'");

    Span<float> Own(Rows rows) => seat.Own(rows, slot);
}
