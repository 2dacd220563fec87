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
}

/// <summary>What a channel is to a trainer.</summary>
enum Kind { State, Grid, Entities, Mask, Places }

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
/// <remarks>It is the role of every seat, unless it lists <see cref="Roles"/>.</remarks>
public sealed class Game : Role
{
    public Game(string name) : base(name) { }

    /// <summary>Raise it when old policies no longer fit the game.</summary>
    public uint RulesVersion { get; init; } = 1;

    /// <summary>Ticks a second.</summary>
    public double TickRate { get; init; } = 60;

    /// <summary>Ticks from one decision to the next.</summary>
    public int DecisionTicks { get; init; } = 6;

    public int Seats { get; init; } = 1;

    /// <summary>Each seat's team. Teammates win and lose together. Without any, every seat plays for itself.</summary>
    public List<int> Teams { get; } = new();

    /// <summary>Each seat's role, if they differ in what they see, do or earn.</summary>
    public List<Role> Roles { get; } = new();

    /// <summary>The names of the game's own bots, weakest first.</summary>
    public List<string> Bots { get; } = new();

    /// <summary>What a client may choose for each match.</summary>
    public List<Field> Options { get; } = new();

    public List<Channel> Channels { get; } = new();

    internal const string Places = "seats:places";

    public int TeamOf(int seat) => Teams.Count > 0 ? Teams[seat] : seat;

    public Role RoleOf(int seat) => Roles.Count > 0 ? Roles[seat] : this;

    /// <summary>Every role's actions, as they lie in a seat's command.</summary>
    internal Field[] Commands() =>
        DistinctRoles.SelectMany(role => role.Actions, (role, field) => field with { Name = Prefix(role) + field.Name })
            .ToArray();

    internal IEnumerable<Role> DistinctRoles => Enumerable.Range(0, Seats).Select(RoleOf).Distinct();

    /// <summary>What the names of a role's channels start with.</summary>
    internal string Prefix(Role role) => role == this ? "" : role.Name + "/";

    internal IEnumerable<int> SeatsOf(Role role) => Enumerable.Range(0, Seats).Where(seat => RoleOf(seat) == role);

    /// <summary>Between two teams, the results say it all.</summary>
    internal bool HasPlaces => Enumerable.Range(0, Seats).Select(TeamOf).Distinct().Count() > 2;

    internal void CheckSeating()
    {
        foreach (var (kind, count) in new[] { ("teams", Teams.Count), ("roles", Roles.Count) })
            if (count != 0 && count != Seats)
                throw new ArgumentException($"the game lists {count} {kind}, but should list one for each of its {Seats} seats");
        if (Roles.Count > 0 && Observations.Count + Grids.Count + Entities.Count + Actions.Count + Rewards.Count > 0)
            throw new ArgumentException("a game with roles lists its observations, actions and rewards in those");
    }

    internal void CheckSeat(int seat, string what = "seat")
    {
        if (seat < 0 || seat >= Seats)
            throw new ArgumentException($"the {what} is {seat}, but must be a seat from 0 to {Seats - 1}");
    }

    internal Channel[] StateChannels() => new Channel[]
    {
        new(1, "match", Setup.Append(Field.Choice("end", 3)).ToArray()),
        PerSeat(2, "seats", new[] { Holder, Field.Choice("acting", 2), new("result", -1, 1, Whole: true) }),
    }.Concat(AllChannels()).ToArray();

    internal Channel[] CommandChannels() => new[]
    {
        new(1, "request", Setup.ToArray()), PerSeat(2, "holders", new[] { Holder }), PerSeat(3, "commands", Commands()),
    };

    IEnumerable<Field> Setup =>
        new[] { Field.Counter("number"), Field.Counter("seed"), Field.Choice("delay", DecisionTicks + 1) }
            .Concat(Options);

    Field Holder => Field.Choice("holder", Bots.Count + 1);

    internal IEnumerable<Channel> AllChannels()
    {
        uint last = Channels.Select(channel => Math.Max(channel.Id, channel.CellId))
            .Append(Limits.FirstGameChannel - 1).Max();
        var own = DistinctRoles.SelectMany(
            role => role.OwnChannels(SeatsOf(role).Count()),
            (role, channel) => channel with { Name = Prefix(role) + channel.Name });
        if (HasPlaces) own = own.Append(PerSeat(0, Places, new[] { new Field("place") }) with { Kind = Kind.Places });
        return Channels.Concat(own.Select((channel, index) => channel with { Id = last + 1 + (uint)index }));
    }

    Channel PerSeat(uint id, string name, IEnumerable<Field> fields) =>
        new(id, name, fields.ToArray()) { Shape = new[] { Seats } };
}
