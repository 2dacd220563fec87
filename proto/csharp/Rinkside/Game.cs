using Kind = Rinkside.Wire.Channel.Types.Kind;

namespace Rinkside;

/// <summary>One named float. The receiver refuses a value outside its range.</summary>
public sealed record Field(
    string Name, float Low = -float.MaxValue, float High = float.MaxValue, bool Whole = false, float Default = 0)
{
    /// <summary>An action that is one of 0, 1, …, count − 1.</summary>
    public static Field Choice(string name, int count) => new(name, 0, count - 1, Whole: true);

    /// <summary>An action that is any number from low to high.</summary>
    public static Field Amount(string name, float low, float high) =>
        new(name, low, high, Default: Math.Clamp(0, low, high));

    /// <summary>A whole number from zero up.</summary>
    public static Field Counter(string name) => new(name, 0, Limits.MaxWholeNumber, Whole: true);

    internal int Choices => Whole ? (int)(High - Low) + 1 : 0;

    internal bool Allows(float value) => Low <= value && value <= High && !(Whole && value % 1 != 0);

    internal Wire.Field ToMessage() =>
        new() { Name = Name, Low = Low, High = High, Whole = Whole, Default = Default };
}

/// <summary>Raw state: an array of records for each match. Ids start at 8.</summary>
public sealed record Channel(uint Id, string Name, params Field[] Fields)
{
    public int[] Shape { get; init; } = Array.Empty<int>();

    /// <summary>A value is sent once it has moved further than this.</summary>
    public float Threshold { get; init; }

    /// <summary>Makes a channel with one field sparse: it sends single changed values under this id.</summary>
    public uint CellId { get; init; }

    internal Kind Kind { get; init; }

    internal bool HoldsBytes { get; init; }

    internal int Width => Shape.Aggregate(Fields.Length, (product, size) => product * size);

    internal Wire.Channel ToMessage() => new()
    {
        Id = Id,
        Name = Name,
        Fields = { Fields.Select(field => field.ToMessage()) },
        Shape = { Shape.Select(size => (uint)size) },
        Threshold = Threshold,
        CellId = CellId,
        Kind = Kind,
        HoldsBytes = HoldsBytes,
    };
}

/// <summary>Tiles or pixels that a seat sees, with these layers in each cell.</summary>
public sealed record Grid(string Name, int Width, int Height, params string[] Layers)
{
    /// <summary>Whether it is given, and sent, as bytes.</summary>
    public bool HoldsBytes { get; init; }
}

/// <summary>Up to <paramref name="Most"/> things that a seat sees, in any order.</summary>
public sealed record Entities(string Name, int Most, params string[] Features);

/// <summary>What a game tells its clients about itself. Clients check it and name any mistake.</summary>
public sealed class Game
{
    public Game(string name) => Name = name;

    public string Name { get; }

    /// <summary>Raise it when old policies no longer fit the game.</summary>
    public uint RulesVersion { get; init; } = 1;

    /// <summary>Ticks a second.</summary>
    public double TickRate { get; init; } = 60;

    /// <summary>Ticks from one decision to the next.</summary>
    public int DecisionTicks { get; init; } = 6;

    public int Seats { get; init; } = 1;

    /// <summary>The names of the values that <see cref="Match.Observe(int)"/> returns.</summary>
    public List<string> Observations { get; } = new();

    public List<Grid> Grids { get; } = new();

    public List<Entities> Entities { get; } = new();

    public List<Field> Actions { get; } = new();

    /// <summary>Whether a match may call <see cref="View.Forbid"/>.</summary>
    public bool Masked { get; init; }

    /// <summary>The names of the reward terms. The experiment gives their weights.</summary>
    public List<string> Rewards { get; } = new();

    /// <summary>The names of the game's own bots, weakest first.</summary>
    public List<string> Bots { get; } = new();

    /// <summary>What a client may choose for each match.</summary>
    public List<Field> Options { get; } = new();

    public List<Channel> Channels { get; } = new();

    internal Channel[] StateChannels() => new Channel[]
    {
        new(1, "match", Setup.Append(Field.Choice("end", 3)).ToArray()),
        PerSeat(2, "seats", new[] { Holder, Field.Choice("acting", 2), new("result", -1, 1, Whole: true) }),
    }.Concat(OwnChannels()).ToArray();

    internal Channel[] CommandChannels() => new[]
    {
        new(1, "request", Setup.ToArray()), PerSeat(2, "holders", new[] { Holder }), PerSeat(3, "commands", Actions),
    };

    internal Wire.Game ToMessage() => new()
    {
        Name = Name,
        RulesVersion = RulesVersion,
        TickRate = TickRate,
        DecisionTicks = (uint)DecisionTicks,
        Seats = (uint)Seats,
        Bots = { Bots },
        Channels = { OwnChannels().Select(channel => channel.ToMessage()) },
        Commands = { Actions.Select(field => field.ToMessage()) },
        Options = { Options.Select(field => field.ToMessage()) },
    };

    IEnumerable<Field> Setup =>
        new[] { Field.Counter("number"), Field.Counter("seed"), Field.Choice("delay", DecisionTicks + 1) }
            .Concat(Options);

    Field Holder => Field.Choice("holder", Bots.Count + 1);

    IEnumerable<Channel> OwnChannels()
    {
        uint last = Channels.Select(channel => Math.Max(channel.Id, channel.CellId))
            .Append(Limits.FirstGameChannel - 1).Max();
        var observations = PerSeat(last + 1, "observations", Observations.Select(name => new Field(name)));
        var rewards = PerSeat(last + 2, "rewards", Rewards.Select(name => new Field(name)));
        var groups = GroupChannels().Select((channel, index) => channel with { Id = last + 3 + (uint)index });
        return Channels.Concat(new[] { observations, rewards }.Where(channel => channel.Width > 0)).Concat(groups);
    }

    IEnumerable<Channel> GroupChannels()
    {
        foreach (var grid in Grids)
            yield return Group(Kind.Grid, grid.Name, grid.Layers, grid.HoldsBytes, grid.Height, grid.Width);
        foreach (var list in Entities)
            yield return Group(Kind.Entities, list.Name, list.Features.Prepend("is present"), false, list.Most);
        if (Masked)
            yield return Group(Kind.Mask, View.Mask, new[] { "allowed" }, true, Actions.Sum(field => field.Choices));
    }

    Channel Group(Kind kind, string name, IEnumerable<string> fields, bool holdsBytes, params int[] shape) =>
        new(0, name, fields.Select(field => new Field(field)).ToArray())
        {
            Shape = shape.Prepend(Seats).ToArray(),
            Kind = kind,
            HoldsBytes = holdsBytes,
        };

    Channel PerSeat(uint id, string name, IEnumerable<Field> fields) =>
        new(id, name, fields.ToArray()) { Shape = new[] { Seats } };
}
