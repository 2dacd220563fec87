using Kind = Rinkside.Wire.Channel.Types.Kind;

namespace Rinkside;

/// <summary>A seat's grids, entities and mask. Each starts empty, with every choice allowed.</summary>
public sealed class View
{
    internal const string Mask = "action_mask";

    readonly Game game;
    readonly Dictionary<string, Rows> groups;
    readonly Dictionary<string, int> counts = new(); // of each list's entities so far
    readonly int slot;
    int seat;

    internal View(Game game, Board board, int slot)
    {
        (this.game, this.slot) = (game, slot);
        groups = board.Where(pair => pair.Value.Channel.Kind != Kind.State).ToDictionary(p => p.Key, p => p.Value);
    }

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
        if (!game.Masked) throw new InvalidOperationException("Forbid needs Masked = true in the Game");
        int index = game.Actions.FindIndex(field => field.Name == action && field.Whole && field.Allows(value));
        if (index < 0) throw new ArgumentException($"the game has no choice {value} of an action '{action}'");
        int start = game.Actions.Take(index).Sum(field => field.Choices);
        Own(groups[Mask])[start + value - (int)game.Actions[index].Low] = 0;
    }

    internal void Clear(int seat)
    {
        this.seat = seat;
        counts.Clear();
        foreach (var rows in groups.Values) Own(rows).Fill(rows.Channel.Kind == Kind.Mask ? 1 : 0);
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

    Rows Find(Kind kind, string name) => groups.TryGetValue(name, out var rows) && rows.Channel.Kind == kind
        ? rows
        : throw new ArgumentException($"the game declares no {kind} named '{name}'");

    Span<float> Own(Rows rows) => rows[slot].Slice(seat * rows.Width / game.Seats, rows.Width / game.Seats);
}
