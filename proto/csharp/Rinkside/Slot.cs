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
    readonly View view;

    public Slot(Game game, Board board, Seat[] layout, int index, Match match)
    {
        (Game, Layout, Index, this.board, this.match) = (game, layout, index, board, match);
        (setups, seats) = (board["match"], board["seats"]);
        var fields = game.Commands();
        Commands = layout.SelectMany(_ => fields, (_, field) => field.Default).ToArray();
        view = new View(index);
        match.Slot = this;
    }

    public Game Game { get; }
    public Seat[] Layout { get; }
    public int Index { get; }

    /// <summary>The actions that are in force, seat by seat.</summary>
    public float[] Commands { get; }

    public bool IsRunning => setups[Index][^1] == Running;
    public int Delay => (int)setups[Index][DelayColumn];
    public Span<float> Options => setups[Index][FirstOptionColumn..^1];

    float NextNumber => setups[Index][NumberColumn] % Limits.MaxWholeNumber + 1;

    public ref float Holder(int seat) => ref seats[Index][seat * SeatWidth + HolderColumn];

    public Span<float> Row(string channel) => board.TryGetValue(channel, out var rows)
        ? rows[Index]
        : throw new ArgumentException($"unknown channel '{channel}'; choose from: {string.Join(", ", board.Keys)}");

    public bool IsAskedForBy(Client player) => player.Orders["request"][Index][NumberColumn] == NextNumber;

    public void TakeCommands(Client player)
    {
        int width = Commands.Length / Game.Seats;
        foreach (int seat in player.Welcome.Seats)
            player.Orders["commands"][Index].Slice(seat * width, width).CopyTo(Commands.AsSpan(seat * width));
    }

    /// <summary>Starts the match that the players ask for; with no player, one with a random seed.</summary>
    public void Start(List<Client> players, int houseBot)
    {
        float number = NextNumber;
        foreach (var rows in board.Values)
            for (int column = 0; column < rows.Width; column++) rows[Index][column] = rows.FieldAt(column).Default;
        var setup = setups[Index];
        (setup[NumberColumn], setup[SeedColumn]) = (number, Random.Shared.Next(Limits.MaxWholeNumber));
        if (players.Count > 0) players[0].Orders["request"][Index].CopyTo(setup);
        for (int seat = 0; seat < Game.Seats; seat++)
            Holder(seat) = players.FirstOrDefault()?.Orders["holders"][Index][seat] is > 0 and var bot ? bot : houseBot;
        foreach (var player in players)
            foreach (int seat in player.Welcome.Seats) Holder(seat) = player.Orders["holders"][Index][seat];
        match.Start((int)setup[SeedColumn]);
    }

    public void Tick() => match.Tick();

    /// <summary>Gives the seat's team this result, and every other team the opposite.</summary>
    public void Finish(int seat, int result)
    {
        if (seat < 0 || seat >= Game.Seats)
            throw new ArgumentException(
                $"the {(result < 0 ? "loser" : "winner")} is {seat}, but must be a seat from 0 to {Game.Seats - 1}");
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
            var (own, width) = (Layout[seat], Layout[seat].Role.Observations.Count);
            seats[Index][seat * SeatWidth + ActingColumn] = IsRunning && match.IsActing(seat) ? 1 : 0;
            float[] seen = match.Observe(seat);
            if (seen.Length != width)
                throw new InvalidOperationException($"Observe returned {seen.Length} values for {width} observations");
            if (width > 0) seen.CopyTo(own.Own(own.Channels["observations"], Index));
            view.Clear(own);
            match.Observe(seat, view);
        }
    }
}
