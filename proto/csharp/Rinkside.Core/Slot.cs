using Rinkside.Play;

namespace Rinkside;

/// <summary>One slot's rows of the board, and the match that fills them.</summary>
sealed class Slot
{
    const int NumberColumn = 0, SeedColumn = 1, DelayColumn = 2, FirstOptionColumn = 3; // `end` is the last
    const int HolderColumn = 0, ActingColumn = 1, ResultColumn = 2, SeatWidth = 3;
    const float Running = 0, Finished = 1, CutShort = 2;

    readonly Board board;
    readonly Rows setups, seats;
    readonly Match match;
    readonly Seat[] layout;
    readonly float[] commands; // the actions that are in force, seat by seat
    readonly bool[] decided; // for each seat, whether the match has yet to hear of them

    public Slot(Game game, Board board, Seat[] layout, int index, Match match)
    {
        (Game, Index, this.layout, this.board, this.match) = (game, index, layout, board, match);
        (setups, seats) = (board["match"], board["seats"]);
        var fields = game.Commands();
        commands = layout.SelectMany(_ => fields, (_, field) => field.Default).ToArray();
        decided = new bool[game.Seats];
        match.Slot = this;
    }

    public Game Game { get; }
    public int Index { get; }

    public bool IsRunning => setups[Index][^1] == Running;
    public int Seed => (int)setups[Index][SeedColumn];
    public int Delay => (int)setups[Index][DelayColumn];
    public Span<float> Options => setups[Index][FirstOptionColumn..^1];

    float NextNumber => setups[Index][NumberColumn] % Limits.MaxWholeNumber + 1;

    public ref float Holder(int seat) => ref seats[Index][seat * SeatWidth + HolderColumn];

    public Span<float> Row(string channel) => board.TryGetValue(channel, out var rows)
        ? rows[Index]
        : throw new ArgumentException($"unknown channel '{channel}'; choose from: {string.Join(", ", board.Keys)}");

    public ref float Reward(string term, int seat)
    {
        var own = layout[seat];
        int index = Names.IndexOf("reward term", term, own.Role.Rewards, name => name);
        return ref own.Own(own.Channels["rewards"], Index)[index];
    }

    public int Result(int seat) => (int)seats[Index][seat * SeatWidth + ResultColumn];

    public Decision Actions(int seat) => new(layout[seat].Role.Actions, commands, layout[seat].FirstAction);

    public bool IsAskedForBy(Board orders) => orders["request"][Index][NumberColumn] == NextNumber;

    /// <summary>Puts a client's commands for one of its seats in force.</summary>
    public void TakeCommands(Board orders, int seat)
    {
        int width = commands.Length / Game.Seats;
        orders["commands"][Index].Slice(seat * width, width).CopyTo(commands.AsSpan(seat * width));
        decided[seat] = Holder(seat) == 0 && seats[Index][seat * SeatWidth + ActingColumn] == 1;
    }

    public void SetAction(int seat, int index, float value)
    {
        commands[layout[seat].FirstAction + index] = value;
        decided[seat] = true;
    }

    /// <summary>Clears the rows for the next match, which has this seed unless a client's orders say otherwise.</summary>
    public void Prepare(int seed, Board? orders = null)
    {
        float number = NextNumber;
        foreach (var rows in board.Values)
            for (int column = 0; column < rows.Width; column++) rows[Index][column] = rows.FieldAt(column).Default;
        var setup = setups[Index];
        (setup[NumberColumn], setup[SeedColumn]) = (number, seed);
        orders?["request"][Index].CopyTo(setup);
    }

    public void Start(int seed)
    {
        Array.Clear(decided, 0, decided.Length);
        match.Start(seed);
    }

    public void Tick()
    {
        for (int seat = 0; seat < decided.Length; seat++)
        {
            if (decided[seat]) match.OnDecision(seat, Actions(seat));
            decided[seat] = false;
        }
        match.Tick();
    }

    /// <summary>Gives the seat's team this result, and every other team the opposite.</summary>
    public void Finish(int seat, int result)
    {
        Game.CheckSeat(seat, result < 0 ? "loser" : "winner");
        Finish(other => Game.TeamOf(other) == Game.TeamOf(seat) ? result : -result);
    }

    public void FinishWithPlaces(int[] places)
    {
        if (places.Length != Game.Seats || places.Min() < 1)
            throw new ArgumentException(
                $"the places are [{string.Join(", ", places)}], but must be one from 1 up for each of {Game.Seats} seats");
        var best = Enumerable.Range(0, Game.Seats).GroupBy(Game.TeamOf, seat => places[seat])
            .ToDictionary(team => team.Key, team => team.Min());
        int first = places.Min(), won = best.Values.Count(place => place == first) == 1 ? 1 : 0;
        Finish(seat => best[Game.TeamOf(seat)] == first ? won : -1);
        if (board.TryGetValue(Game.Places, out var rows))
            for (int seat = 0; seat < Game.Seats; seat++) rows[Index][seat] = best[Game.TeamOf(seat)];
    }

    void Finish(Func<int, int> resultOf)
    {
        setups[Index][^1] = Finished;
        for (int seat = 0; seat < Game.Seats; seat++) seats[Index][seat * SeatWidth + ResultColumn] = resultOf(seat);
    }

    public void Cut()
    {
        if (IsRunning) setups[Index][^1] = CutShort;
    }

    /// <summary>Writes what each seat sees into the board.</summary>
    public void Report()
    {
        for (int seat = 0; seat < Game.Seats; seat++)
        {
            var own = layout[seat];
            seats[Index][seat * SeatWidth + ActingColumn] = IsRunning && match.IsActing(seat) ? 1 : 0;
            float[] seen = Observe(seat, own.View);
            if (seen.Length > 0) seen.CopyTo(own.Own(own.Channels["observations"], Index));
            own.WriteView(Index);
        }
    }

    /// <summary>Fills in the seat's view, and returns its observations.</summary>
    public float[] Observe(int seat, View view)
    {
        float[] seen = match.Observe(seat);
        int width = layout[seat].Role.Observations.Count;
        if (seen.Length != width)
            throw new InvalidOperationException($"Observe returned {seen.Length} values for {width} observations");
        view.Clear();
        match.Observe(seat, view);
        return seen;
    }
}
