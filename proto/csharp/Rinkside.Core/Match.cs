using Rinkside.Play;

namespace Rinkside;

/// <summary>The game's rules, for one slot in which one match follows another.</summary>
public abstract class Match
{
    /// <summary>Holds this match's state for its host or its <see cref="LocalMatch"/>, from before the first <see cref="Start"/>.</summary>
    internal Slot Slot { get; set; } = null!;

    /// <summary>Begins a match that depends on the seed and the options, and on nothing earlier.</summary>
    protected internal abstract void Start(int seed);

    /// <summary>Plays one tick. Nothing may move between calls, since a match has to wait at times.</summary>
    protected internal abstract void Tick();

    /// <summary>What this seat sees now: one value for each of <see cref="Role.Observations"/>.</summary>
    protected internal virtual float[] Observe(int seat) => Array.Empty<float>();

    /// <summary>Fills in the seat's grids, entities and forbidden choices, if the game has any.</summary>
    protected internal virtual void Observe(int seat, View view) { }

    /// <summary>Whether this seat's next action counts: not out of turn, while dead, or before it spawns.</summary>
    protected internal virtual bool IsActing(int seat) => true;

    /// <summary>Called before the tick in which a seat's new actions come into force.</summary>
    protected internal virtual void OnDecision(int seat, Decision decision) { }

    /// <summary>The action that is in force for a seat that none of the game's own bots plays.</summary>
    protected float Action(string name, int seat = 0) => Slot.Actions(seat)[name];

    /// <summary>The game's own bot that is to play this seat, or null if a client does.</summary>
    protected string? Bot(int seat) =>
        Slot.Holder(seat) is > 0 and var holder ? Slot.Game.Bots[(int)holder - 1] : null;

    protected float Option(string name) => Slot.Options[Names.IndexOf("option", name, Slot.Game.Options)];

    /// <summary>Adds to one of a seat's reward terms.</summary>
    protected void Reward(string term, float amount, int seat = 0) => Slot.Reward(term, seat) += amount;

    /// <summary>Sets the total, since the match started, of one of a seat's reward terms.</summary>
    protected void SetRewardTotal(string term, float total, int seat = 0) => Slot.Reward(term, seat) = total;

    /// <summary>This match's values of one of <see cref="Game.Channels"/>. Each starts at its default.</summary>
    protected Span<float> Channel(string name) => Slot.Row(name);

    /// <summary>Ends the match by the rules. With a winner, that seat's team has won and all others have lost.</summary>
    protected void Finish(int? winner = null) => Slot.Finish(winner ?? 0, winner == null ? 0 : 1);

    /// <summary>Ends the match: this seat's team has lost, and all others have won.</summary>
    protected void Lose(int seat) => Slot.Finish(seat, -1);

    /// <summary>Ends the match with a place for each seat, from 1. A team takes the best place of its seats.</summary>
    protected void FinishWithPlaces(params int[] places) => Slot.FinishWithPlaces(places);

    /// <summary>Stops a match that could have gone on, as at a cap on its length.</summary>
    protected void Cut() => Slot.Cut();
}
