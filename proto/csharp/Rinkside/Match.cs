namespace Rinkside;

/// <summary>The game's rules, for one slot in which one match follows another.</summary>
public abstract class Match
{
    /// <summary>The host's side of this slot. It is set before the first <see cref="Start"/>.</summary>
    internal Slot Slot { get; set; } = null!;

    /// <summary>Begins a match that depends on the seed and the options, and on nothing earlier.</summary>
    protected internal abstract void Start(int seed);

    /// <summary>Plays one tick. Nothing may move between calls, since a match has to wait at times.</summary>
    protected internal abstract void Tick();

    /// <summary>What this seat sees now: one value for each of <see cref="Game.Observations"/>.</summary>
    protected internal virtual float[] Observe(int seat) => Array.Empty<float>();

    /// <summary>Fills in the seat's grids, entities and forbidden choices, if the game has any.</summary>
    protected internal virtual void Observe(int seat, View view) { }

    /// <summary>Whether this seat's next action counts; in a game of turns, whether it is to move.</summary>
    protected internal virtual bool IsActing(int seat) => true;

    /// <summary>The action that is in force for a seat that a client holds.</summary>
    protected float Action(string name, int seat = 0)
    {
        var actions = Slot.Game.Actions;
        return Slot.Commands[seat * actions.Count + IndexOf("action", name, actions, field => field.Name)];
    }

    /// <summary>The game's own bot that is to play this seat, or null if a client does.</summary>
    protected string? Bot(int seat) =>
        Slot.Holder(seat) is > 0 and var holder ? Slot.Game.Bots[(int)holder - 1] : null;

    protected float Option(string name) => Slot.Options[IndexOf("option", name, Slot.Game.Options, field => field.Name)];

    /// <summary>Adds to one of a seat's reward terms.</summary>
    protected void Reward(string term, float amount, int seat = 0)
    {
        var terms = Slot.Game.Rewards;
        int index = IndexOf("reward term", term, terms, name => name);
        Channel("rewards")[seat * terms.Count + index] += amount;
    }

    /// <summary>This match's values of one of <see cref="Game.Channels"/>. Each starts at its default.</summary>
    protected Span<float> Channel(string name) => Slot.Row(name);

    /// <summary>Ends the match by the rules. With a winner, every other seat has lost.</summary>
    protected void Finish(int? winner = null) => Slot.Finish(winner);

    /// <summary>Stops a match that could have gone on, as at a cap on its length.</summary>
    protected void Cut() => Slot.Cut();

    static int IndexOf<T>(string kind, string name, List<T> items, Func<T, string> nameOf)
    {
        for (int index = 0; index < items.Count; index++)
            if (nameOf(items[index]) == name) return index;
        throw new ArgumentException($"unknown {kind} '{name}'; choose from: {string.Join(", ", items.Select(nameOf))}");
    }
}
