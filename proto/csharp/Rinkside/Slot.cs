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

    public Slot(Game game, Board board, int index, Match match)
    {
        (Game, Index, this.board, this.match) = (game, index, board, match);
        (setups, seats) = (board["match"], board["seats"]);
        Commands = Enumerable.Range(0, game.Seats).SelectMany(_ => game.Actions, (_, field) => field.Default).ToArray();
        view = new View(game, board, index);
        match.Slot = this;
    }

    public Game Game { get; }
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
        int width = Game.Actions.Count;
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
        {
            var owner = players.Find(player => player.Welcome.Seats.Contains((uint)seat));
            float holder = (owner ?? players.FirstOrDefault())?.Orders["holders"][Index][seat] ?? 0;
            Holder(seat) = owner == null && holder == 0 ? houseBot : holder;
        }
        match.Start((int)setup[SeedColumn]);
    }

    public void Tick() => match.Tick();

    public void Finish(int? winner)
    {
        if (winner < 0 || winner >= Game.Seats)
            throw new ArgumentException($"the winner is {winner}, but must be a seat from 0 to {Game.Seats - 1}");
        setups[Index][^1] = Finished;
        for (int seat = 0; seat < Game.Seats; seat++)
            seats[Index][seat * SeatWidth + ResultColumn] = winner == null ? 0 : seat == winner ? 1 : -1;
    }

    public void Cut()
    {
        if (IsRunning) setups[Index][^1] = CutShort;
    }

    /// <summary>Writes what each seat sees into the board.</summary>
    public void Report()
    {
        int width = Game.Observations.Count;
        for (int seat = 0; seat < Game.Seats; seat++)
        {
            seats[Index][seat * SeatWidth + ActingColumn] = IsRunning && match.IsActing(seat) ? 1 : 0;
            float[] seen = match.Observe(seat);
            if (seen.Length != width)
                throw new InvalidOperationException($"Observe returned {seen.Length} values for {width} observations");
            if (width > 0) seen.CopyTo(Row("observations")[(seat * width)..]);
            view.Clear(seat);
            match.Observe(seat, view);
        }
    }
}
