namespace Rinkside;

/// <summary>Where one seat's values lie in the board and in a command.</summary>
sealed class Seat
{
    readonly Dictionary<string, Rows> channels;
    readonly int row;

    public Seat(Game game, Board board, int number)
    {
        Role = game.RoleOf(number);
        View = new View(Role);
        row = game.SeatsOf(Role).Count(other => other < number);
        channels = Role.OwnChannels(1).ToDictionary(own => own.Name, own => board[game.Prefix(Role) + own.Name]);
        var earlier = game.DistinctRoles.TakeWhile(role => role != Role);
        FirstAction = number * game.Commands().Length + earlier.Sum(role => role.Actions.Count);
    }

    public Role Role { get; }

    /// <summary>Every slot fills it in turn.</summary>
    public View View { get; }

    public static Seat[] All(Game game, Board board) =>
        Enumerable.Range(0, game.Seats).Select(seat => new Seat(game, board, seat)).ToArray();

    /// <summary>The index of its first action among the commands of all the seats.</summary>
    public int FirstAction { get; }

    /// <summary>Its role's, by their names without the role's.</summary>
    public IReadOnlyDictionary<string, Rows> Channels => channels;

    public Span<float> Own(Rows rows, int slot)
    {
        int width = rows.Width / rows.Channel.Shape[0];
        return rows[slot].Slice(row * width, width);
    }

    public void WriteView(int slot)
    {
        for (int at = 0; at < Role.Grids.Count; at++) View.Cells[at].CopyTo(Own(channels[Role.Grids[at].Name], slot));
        for (int at = 0; at < Role.Entities.Count; at++)
            View.Lists[at].CopyTo(Own(channels[Role.Entities[at].Name], slot));
        if (Role.Masked) View.Allowed.CopyTo(Own(channels[View.Mask], slot));
    }
}
