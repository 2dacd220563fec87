namespace Rinkside;

/// <summary>Turns what the players ask for into matches, by the rules under "Matches" in docs/link.md.</summary>
sealed class Referee
{
    readonly Slot[] slots;
    readonly int[] delays; // ticks into this step at which each slot takes the new commands
    readonly int ticksPerStep, houseBot;
    readonly bool realtime;
    List<Client> players = new();
    int tick;

    public Referee(Game game, Func<int, Match> newMatch, HostSettings settings)
    {
        game.CheckSeating();
        Board = new Board(game.StateChannels(), settings.Matches);
        var layout = Enumerable.Range(0, game.Seats).Select(seat => new Seat(game, Board, seat)).ToArray();
        slots = Enumerable.Range(0, settings.Matches)
            .Select(index => new Slot(game, Board, layout, index, newMatch(index))).ToArray();
        (delays, Started) = (new int[slots.Length], new bool[slots.Length]);
        (realtime, houseBot) = (settings.Realtime, game.Bots.Count);
        ticksPerStep = realtime ? 1 : game.DecisionTicks;
        foreach (var slot in slots)
        {
            slot.Start(players, houseBot);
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
            int asking = players.Count(slot.IsAskedForBy);
            if (asking > 0) slot.Cut();
            Started[slot.Index] = asking == players.Count && !slot.IsRunning;
            if (Started[slot.Index]) slot.Start(players, houseBot);
        }
    }

    public void Tick()
    {
        foreach (var slot in slots)
        {
            if (tick == delays[slot.Index]) players.ForEach(slot.TakeCommands);
            if (slot.IsRunning && !Started[slot.Index]) slot.Tick();
        }
        if (++tick < ticksPerStep) return;
        foreach (var slot in slots)
        {
            if (tick == delays[slot.Index]) players.ForEach(slot.TakeCommands); // delayed by a whole step
            slot.Report();
        }
        tick = 0;
    }
}
