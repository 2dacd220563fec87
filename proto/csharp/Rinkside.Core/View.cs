namespace Rinkside;

/// <summary>A seat's grids, entities and mask. Each starts empty, with every choice allowed.</summary>
public sealed class View
{
    internal const string Mask = "action_mask";

    readonly Role role;
    readonly bool checksUnits;
    readonly int[] counts; // of each list's entities so far

    /// <param name="checksUnits">Whether the role knows which grids hold bytes. A policy's file does not say.</param>
    internal View(Role role, bool checksUnits = true)
    {
        (this.role, this.checksUnits) = (role, checksUnits);
        Cells = role.Grids.Select(grid => new float[grid.Height * grid.Width * grid.Layers.Length]).ToArray();
        Lists = role.Entities.Select(list => new float[list.Most * RowWidth(list)]).ToArray();
        Allowed = new float[role.Masked ? role.Actions.Sum(field => field.Choices) : 0];
        counts = new int[Lists.Length];
        Clear();
    }

    internal float[][] Cells { get; }

    /// <summary>For each list a row for each entity: 1 if it is present, and then its features.</summary>
    internal float[][] Lists { get; }

    /// <summary>1 or 0 for each choice of each action. It is empty without a mask.</summary>
    internal float[] Allowed { get; }

    /// <summary>Gives a grid's values: row by row, cell by cell and layer by layer.</summary>
    public void SetGrid(string name, ReadOnlySpan<float> values) =>
        values.CopyTo(CellsOf(name, values.Length, holdsBytes: false));

    /// <summary>The same for a grid that holds bytes.</summary>
    public void SetGrid(string name, ReadOnlySpan<byte> values)
    {
        var cells = CellsOf(name, values.Length, holdsBytes: true);
        for (int at = 0; at < values.Length; at++) cells[at] = values[at];
    }

    /// <summary>Adds one entity to a list, with a value for each of its features.</summary>
    public void AddEntity(string name, params float[] features) => AddEntity(name, (ReadOnlySpan<float>)features);

    /// <summary>The same, with no array to allocate.</summary>
    public void AddEntity(string name, ReadOnlySpan<float> features)
    {
        int index = Names.IndexOf("list of entities", name, role.Entities, list => list.Name);
        var (width, most) = (RowWidth(role.Entities[index]), role.Entities[index].Most);
        if (features.Length != width - 1)
            throw new ArgumentException($"an entity of '{name}' has {features.Length} values for {width - 1} features");
        if (counts[index] == most) throw new InvalidOperationException($"'{name}' has room for only {most} entities");
        var row = Lists[index].AsSpan(counts[index]++ * width, width);
        row[0] = 1;
        features.CopyTo(row[1..]);
    }

    /// <summary>Rules one value of a choice out for the next decision.</summary>
    public void Forbid(string action, int value)
    {
        if (!role.Masked) throw new InvalidOperationException("Forbid needs Masked = true in the Game or the Role");
        int start = 0;
        foreach (var field in role.Actions)
        {
            if (field.Name == action && field.Whole && field.Allows(value))
            {
                Allowed[start + value - (int)field.Low] = 0;
                return;
            }
            start += field.Choices;
        }
        throw new ArgumentException($"the game has no choice {value} of an action '{action}'");
    }

    /// <summary>The rows of the entities that are present.</summary>
    internal Span<float> Present(int list) => Lists[list].AsSpan(0, counts[list] * RowWidth(role.Entities[list]));

    internal void Clear()
    {
        foreach (var cells in Cells) cells.AsSpan().Clear();
        for (int list = 0; list < counts.Length; list++) Present(list).Clear();
        counts.AsSpan().Clear();
        Allowed.AsSpan().Fill(1);
    }

    static int RowWidth(Entities list) => 1 + list.Features.Length;

    float[] CellsOf(string name, int length, bool holdsBytes)
    {
        int index = Names.IndexOf("grid", name, role.Grids, grid => grid.Name);
        bool wantsBytes = checksUnits ? role.Grids[index].HoldsBytes : holdsBytes;
        if (holdsBytes != wantsBytes || length != Cells[index].Length)
            throw new ArgumentException(
                $"the grid '{name}' takes {Cells[index].Length} {Unit(wantsBytes)}, not {length} {Unit(holdsBytes)}");
        return Cells[index];

        static string Unit(bool bytes) => bytes ? "bytes" : "floats";
    }
}
