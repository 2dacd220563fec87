namespace Rinkside;

/// <summary>What some seats see, do and earn. Each role gets a network of its own.</summary>
public class Role
{
    public Role(string name) => Name = name;

    public string Name { get; }

    /// <summary>The names of the values that <see cref="Match.Observe(int)"/> returns.</summary>
    public List<string> Observations { get; } = new();

    public List<Grid> Grids { get; } = new();

    public List<Entities> Entities { get; } = new();

    public List<Field> Actions { get; } = new();

    /// <summary>Whether a match may call <see cref="View.Forbid"/>.</summary>
    public bool Masked { get; init; }

    /// <summary>The names of the reward terms. The experiment gives their weights.</summary>
    public List<string> Rewards { get; } = new();

    /// <summary>With a record for each of so many seats, and no ids yet.</summary>
    internal IEnumerable<Channel> OwnChannels(int seats)
    {
        if (Observations.Count > 0) yield return Group(Kind.State, "observations", Observations, false);
        if (Rewards.Count > 0) yield return Group(Kind.State, "rewards", Rewards, false);
        foreach (var grid in Grids)
            yield return Group(Kind.Grid, grid.Name, grid.Layers, grid.HoldsBytes, grid.Height, grid.Width);
        foreach (var list in Entities)
            yield return Group(Kind.Entities, list.Name, list.Features.Prepend("is present"), false, list.Most);
        if (Masked)
            yield return Group(Kind.Mask, View.Mask, new[] { "allowed" }, true, Actions.Sum(field => field.Choices));

        Channel Group(Kind kind, string name, IEnumerable<string> fields, bool holdsBytes, params int[] shape) =>
            new(0, name, fields.Select(field => new Field(field)).ToArray())
            {
                Shape = shape.Prepend(seats).ToArray(),
                Kind = kind,
                HoldsBytes = holdsBytes,
            };
    }
}
