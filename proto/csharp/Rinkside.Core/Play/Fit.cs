using static System.FormattableString;

namespace Rinkside.Play;

/// <summary>Compares what a policy was trained on with the game that it is to play.</summary>
static class Fit
{
    public static string? FirstDifference(RolePolicy policy, Game game, Role role)
    {
        if (policy.GameName != game.Name || policy.RulesVersion != game.RulesVersion)
            return $"it was trained on {policy.GameName}, rules version {policy.RulesVersion}, "
                + $"but this is {game.Name}, rules version {game.RulesVersion}";
        return Difference("observation", policy.Role.Observations, role.Observations)
            ?? Difference("grid or list", Groups(policy.Role), Groups(role))
            ?? Difference("action", Actions(policy.Role), Actions(role));
    }

    static List<string> Groups(Role role) => role.Grids
        .Select(grid => $"{grid.Name} ({grid.Width} × {grid.Height} of {string.Join(", ", grid.Layers)})")
        .Concat(role.Entities.Select(list => $"{list.Name} ({string.Join(", ", list.Features)})"))
        .ToList();

    static List<string> Actions(Role role) => role.Actions
        .OrderBy(field => !field.Whole)
        .Select(field => field.Whole ? Invariant($"{field.Name} ({field.Low} to {field.High})") : field.Name)
        .ToList();

    static string? Difference(string kind, List<string> trained, List<string> here)
    {
        for (int at = 0; at < Math.Max(trained.Count, here.Count); at++)
            if (Quoted(trained, at) != Quoted(here, at))
                return $"it was trained with {Quoted(trained, at)} as {kind} {at + 1}, "
                    + $"where the game has {Quoted(here, at)}; train it again";
        return null;

        static string Quoted(List<string> names, int at) => at < names.Count ? $"'{names[at]}'" : "nothing";
    }
}
