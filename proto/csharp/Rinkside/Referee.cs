namespace Rinkside;

/// <summary>Turns what the players ask for into matches, by the rules under "Matches" in docs/link.md.</summary>
sealed class Referee
{
    readonly Slot[] slots;
    readonly int[] delays; // ticks into this step at which each slot takes the new commands
    readonly int ticksPerStep, houseBot;
    readonly bool realtime;
    readonly Random random = new();
    List<Client> players = new();
    int tick;

    public Referee(Game game, Func<int, Match> newMatch, HostSettings settings)
    {
        game.CheckSeating();
        Board = new Board(game.StateChannels(), settings.Matches);
        var layout = Seat.All(game, Board);
        slots = Enumerable.Range(0, settings.Matches)
            .Select(index => new Slot(game, Board, layout, index, newMatch(index))).ToArray();
        (delays, Started) = (new int[slots.Length], new bool[slots.Length]);
        (realtime, houseBot) = (settings.Realtime, game.Bots.Count);
        ticksPerStep = realtime ? 1 : game.DecisionTicks;
        foreach (var slot in slots)
        {
            Start(slot);
            slot.Report();
        }
    }

    public Board Board { get; }

    /// <summary>For each slot, whether its match started in this step, and so does not advance.</summary>
    public bool[] Started { get; }

    /// <summary>Whether the board shows the end of a step. In real time every tick is a step.</summary>
    public bool IsBetweenSteps => tick == 0;

    public void BeginStep(List<Client> present)
    {
        var vacated = players.Except(present).SelectMany(leaver => leaver.Welcome.Seats).ToList();
        players = present;
        foreach (var slot in slots)
        {
            foreach (int seat in vacated) slot.Holder(seat) = houseBot;
            // A new match has no earlier command to linger.
            delays[slot.Index] = realtime || Started[slot.Index] ? 0 : slot.Delay;
            int asking = players.Count(player => slot.IsAskedForBy(player.Orders));
            if (asking > 0) slot.Cut();
            Started[slot.Index] = asking == players.Count && !slot.IsRunning;
            if (Started[slot.Index]) Start(slot);
        }
    }

    public void BeginTick()
    {
        foreach (var slot in slots)
        {
            if (tick == delays[slot.Index]) TakeCommands(slot);
            if (slot.IsRunning && !Started[slot.Index]) slot.Tick();
        }
    }

    public void EndTick()
    {
        if (++tick < ticksPerStep) return;
        foreach (var slot in slots)
        {
            if (tick == delays[slot.Index]) TakeCommands(slot); // delayed by a whole step
            slot.Report();
        }
        tick = 0;
    }

    /// <summary>Starts the match that the players ask for; with no player, one with a random seed.</summary>
    void Start(Slot slot)
    {
        var first = players.FirstOrDefault()?.Orders;
        slot.Prepare(random.Next(Limits.MaxWholeNumber), first);
        for (int seat = 0; seat < slot.Game.Seats; seat++)
            slot.Holder(seat) = first?["holders"][slot.Index][seat] is > 0 and var bot ? bot : houseBot;
        foreach (var player in players)
            foreach (int seat in player.Welcome.Seats) slot.Holder(seat) = player.Orders["holders"][slot.Index][seat];
        slot.Start(slot.Seed);
    }

    void TakeCommands(Slot slot)
    {
        foreach (var player in players)
            foreach (int seat in player.Welcome.Seats) slot.TakeCommands(player.Orders, seat);
    }
}
