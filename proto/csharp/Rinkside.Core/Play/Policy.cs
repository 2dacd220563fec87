using Rinkside.Play.Reading;

namespace Rinkside.Play;

/// <summary>
/// The networks in a file from <c>rinkside export --godot</c>. It never changes, so any number of bots
/// on any threads may share it.
/// </summary>
public sealed class Policy
{
    /// <summary>The newest format that this library reads.</summary>
    public const int Format = 6;

    readonly Dictionary<string, RolePolicy> roles;

    Policy(Entry file)
    {
        Source = file.Source;
        int format = file["rinkside_format"].Int(least: 1, most: int.MaxValue);
        if (format > Format)
            throw new PolicyException(
                $"{Source} has format {format}, and this library reads up to {Format}; update the library");
        roles = file.Find("roles") is { } each
            ? each.Keys.ToDictionary(role => role, role => new RolePolicy(role, each[role]))
            : new() { [""] = new RolePolicy("", file) };
        Sliders = roles.Values.SelectMany(role => role.Sliders).Distinct().ToArray();
    }

    /// <summary>The roles that it plays. In a game without roles, that is only the empty name.</summary>
    public IReadOnlyCollection<string> Roles => roles.Keys;

    /// <summary>The names of the sliders that any of its roles has.</summary>
    public IReadOnlyList<string> Sliders { get; }

    /// <summary>What messages call it.</summary>
    internal string Source { get; }

    /// <exception cref="PolicyException">The file is no export, is damaged, or has a newer format.</exception>
    public static Policy Load(string path) => Parse(File.ReadAllText(path), path);

    /// <summary>Reads a file's text, or what Godot's <c>var_to_str</c> makes of its metadata.</summary>
    /// <param name="source">What messages call it.</param>
    /// <exception cref="PolicyException">The text is no export, is damaged, or has a newer format.</exception>
    public static Policy Parse(string text, string source = "the policy") => new(Resource.Metadata(text, source));

    /// <summary>The first reason why it cannot play this seat, or null if it can.</summary>
    public string? Misfit(Game game, int seat = 0)
    {
        game.CheckSeating();
        game.CheckSeat(seat);
        string role = RoleName(game, seat);
        return MissingRole(role) ?? Fit.FirstDifference(roles[role], game, game.RoleOf(seat));
    }

    internal RolePolicy For(Game game, int seat) =>
        Misfit(game, seat) is { } reason ? throw DoesNotFit(reason) : roles[RoleName(game, seat)];

    internal RolePolicy For(string role) => MissingRole(role) is { } reason ? throw DoesNotFit(reason) : roles[role];

    static string RoleName(Game game, int seat) => game.Roles.Count > 0 ? game.Roles[seat].Name : "";

    string? MissingRole(string role)
    {
        if (roles.ContainsKey(role)) return null;
        string own = roles.ContainsKey("") ? "no roles" : $"the roles {string.Join(", ", roles.Keys)}";
        return $"it has {own}, and the seat {(role == "" ? "has none" : $"has the role '{role}'")}";
    }

    PolicyException DoesNotFit(string reason) => new($"{Source} does not fit, as {reason}");
}
