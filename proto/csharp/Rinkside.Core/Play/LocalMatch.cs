namespace Rinkside.Play;

/// <summary>
/// Runs a <see cref="Match"/> in the real game, with no trainer and no socket. A policy, one of the
/// game's own bots or a person plays each seat.
/// </summary>
public sealed class LocalMatch
{
    readonly Game game;
    readonly Match rules;
    readonly Slot slot;
    readonly Bot?[] bots;
    readonly Decision?[] decisions;
    readonly int[] holders; // for each seat 0, or the number of one of the game's own bots
    readonly float[] options;
    readonly Random random = new();
    bool hasStarted;
    int tick; // since the last decision

    public LocalMatch(Game game, Match rules)
    {
        game.CheckSeating();
        (this.game, this.rules) = (game, rules);
        var board = new Board(game.StateChannels(), 1);
        slot = new Slot(game, board, Seat.All(game, board), 0, rules);
        (bots, decisions, holders) = (new Bot?[game.Seats], new Decision?[game.Seats], new int[game.Seats]);
        options = game.Options.Select(field => field.Default).ToArray();
    }

    /// <summary>Whether a match has started, and has not ended.</summary>
    public bool IsRunning => hasStarted && slot.IsRunning;

    /// <summary>Gives a seat to a policy, from the next decision on.</summary>
    /// <param name="seed">Makes sampled actions repeatable.</param>
    /// <exception cref="PolicyException">The policy does not fit. The message names the first difference.</exception>
    public Bot AddBot(Policy policy, int seat = 0, int? seed = null)
    {
        var bot = new Bot(policy, game, seat, seed);
        Assign(seat, bot, 0);
        return bot;
    }

    /// <summary>Gives a seat to one of <see cref="Game.Bots"/>.</summary>
    public void AddBot(string name, int seat = 0) =>
        Assign(seat, null, 1 + Names.IndexOf("bot", name, game.Bots, bot => bot));

    /// <summary>Leaves a seat to <see cref="SetAction"/>, with every action at its default.</summary>
    public void RemoveBot(int seat = 0)
    {
        Assign(seat, null, 0);
        ResetActions(seat);
    }

    public bool HasBot(int seat = 0) => bots[seat] != null || holders[seat] > 0;

    /// <summary>The bot that plays a seat by a policy, or null. Its strength and sliders last from match to match.</summary>
    public Bot? BotAt(int seat = 0)
    {
        game.CheckSeat(seat);
        return bots[seat];
    }

    /// <summary>Puts a person's action in force, until it is set again or the next match starts.</summary>
    public void SetAction(string name, float value, int seat = 0)
    {
        game.CheckSeat(seat);
        slot.SetAction(seat, CheckedIndex("action", name, value, game.RoleOf(seat).Actions), value);
    }

    /// <summary>Sets one of <see cref="Game.Options"/> for the matches that start from now on.</summary>
    public void SetOption(string name, float value) => options[CheckedIndex("option", name, value, game.Options)] = value;

    /// <summary>Begins a new match, with a random seed unless it is given one.</summary>
    public void Start(int? seed = null)
    {
        int chosen = seed ?? random.Next(Limits.MaxWholeNumber);
        slot.Prepare(chosen);
        options.CopyTo(slot.Options);
        for (int seat = 0; seat < game.Seats; seat++)
        {
            slot.Holder(seat) = holders[seat];
            bots[seat]?.Reset();
            ResetActions(seat);
        }
        (hasStarted, tick) = (true, 0);
        slot.Start(chosen);
    }

    /// <summary>Lets the bots decide if it is time to, and plays one tick. After the end it does nothing.</summary>
    public void Tick()
    {
        if (!hasStarted) throw new InvalidOperationException("call Start before the first Tick");
        if (!slot.IsRunning) return;
        if (tick == 0) Decide();
        tick = (tick + 1) % game.DecisionTicks;
        slot.Tick();
    }

    /// <summary>1 if the seat has won, -1 if it has lost, and otherwise 0.</summary>
    public int Result(int seat = 0) => slot.Result(seat);

    /// <summary>The total of one of the seat's reward terms in this match.</summary>
    public float Reward(string term, int seat = 0) => slot.Reward(term, seat);

    static int CheckedIndex(string kind, string name, float value, List<Field> fields)
    {
        int index = Names.IndexOf(kind, name, fields);
        var field = fields[index];
        if (field.Allows(value)) return index;
        throw new ArgumentException(
            $"the {kind} '{name}' is {value}, but must be a {(field.Whole ? "whole " : "")}number "
            + $"from {field.Low} to {field.High}");
    }

    void Assign(int seat, Bot? bot, int holder)
    {
        game.CheckSeat(seat);
        (bots[seat], holders[seat]) = (bot, holder);
        slot.Holder(seat) = holder;
    }

    void ResetActions(int seat)
    {
        var fields = game.RoleOf(seat).Actions;
        for (int at = 0; at < fields.Count; at++) slot.SetAction(seat, at, fields[at].Default);
    }

    /// <summary>Every bot sees the game before any of them acts, as in training.</summary>
    void Decide()
    {
        for (int seat = 0; seat < game.Seats; seat++) decisions[seat] = bots[seat] is { } bot ? Ask(bot, seat) : null;
        for (int seat = 0; seat < game.Seats; seat++)
            if (decisions[seat] is { } decision)
                for (int at = 0; at < decision.Values.Length; at++) slot.SetAction(seat, at, decision.Values[at]);
    }

    Decision? Ask(Bot bot, int seat)
    {
        if (rules.IsActing(seat)) return bot.Decide(slot.Observe(seat, bot.View));
        bot.Skip();
        return null;
    }
}
