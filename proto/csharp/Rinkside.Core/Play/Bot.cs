using Rinkside.Play.Model;

namespace Rinkside.Play;

/// <summary>Plays one seat by a policy: observations in, actions out. Use each bot from one thread at a time.</summary>
public sealed class Bot
{
    readonly RolePolicy policy;
    readonly Game? game;
    readonly Chooser chooser;
    readonly FlatInputs inputs;
    readonly Limiter? limiter;
    readonly Scratch scratch = new();
    readonly float[] memory, chosen, actions;
    DelayLine delayed; // by the difficulty, after the limits
    float temperature, strength;
    int difficulty;

    /// <summary>Takes the names and the ranges from the file.</summary>
    /// <param name="seed">Makes sampled actions repeatable.</param>
    /// <exception cref="PolicyException">The policy lacks the role.</exception>
    public Bot(Policy policy, string role = "", int? seed = null) : this(policy.For(role), null, 0, seed) { }

    /// <summary>Takes them from the game, once it has checked that the policy fits.</summary>
    /// <exception cref="PolicyException">It does not fit. The message names the first difference.</exception>
    public Bot(Policy policy, Game game, int seat = 0, int? seed = null) : this(policy.For(game, seat), game, seat, seed) { }

    Bot(RolePolicy policy, Game? game, int seat, int? seed)
    {
        (this.policy, this.game) = (policy, game);
        Role = game?.RoleOf(seat) ?? policy.Role;
        View = new View(Role, checksUnits: game != null);
        chooser = new Chooser(policy, Role.Actions, seed is { } own ? new Random(own) : new Random());
        inputs = new FlatInputs(policy);
        limiter = policy.Limits is { } limits ? new Limiter(limits, policy.Role.Actions) : null;
        memory = new float[policy.Network.MemorySize];
        (chosen, actions) = (new float[Role.Actions.Count], new float[Role.Actions.Count]);
        delayed = new DelayLine(0, actions.Length);
        Adjust(Handicaps.Levels, 1);
    }

    /// <summary>What it sees and does. Leave its lists as they are.</summary>
    public Role Role { get; }

    /// <summary>The grids, entities and forbidden choices of the next decision, which empties it again.</summary>
    public View View { get; }

    /// <summary>From 1 to 5, which is full strength. Below that it is less careful, and without a scale late.</summary>
    /// <exception cref="PolicyException">It is below 5, and the file is older than the levels.</exception>
    public int Difficulty
    {
        get => difficulty;
        set => Adjust(value, strength);
    }

    /// <summary>
    /// From 0 to 1, to which it is clamped, on the scale that <c>rinkside calibrate</c> has measured. The
    /// difficulties are five points on that scale, and the lower of the two settings counts.
    /// </summary>
    /// <exception cref="PolicyException">It is below 1, and the file has no scale.</exception>
    public float Strength
    {
        get => strength;
        set => Adjust(difficulty, Clamped("strength", value));
    }

    /// <summary>Whether the file has a measured scale, which a <see cref="Strength"/> below 1 needs.</summary>
    public bool IsCalibrated => policy.Handicaps.HasScale;

    /// <summary>The names of its sliders. Each stands at 0.5 until it is set.</summary>
    public IReadOnlyList<string> Sliders => policy.Sliders;

    /// <summary>Moves a slider, for this match and later ones. The value is clamped to between 0 and 1.</summary>
    /// <exception cref="ArgumentException">It has no such slider. The message lists those that it has.</exception>
    public void SetSlider(string name, float value) => inputs.SetSlider(name, Clamped(name, value));

    /// <summary>The names of a branch's choices, from the lowest.</summary>
    public IReadOnlyList<string> ChoiceNames(string branch) =>
        policy.Choices[Names.IndexOf("branch", branch, policy.Role.Actions.FindAll(field => field.Whole))];

    /// <summary>Makes one decision. Call it as often as in training: once in <see cref="Game.DecisionTicks"/>.</summary>
    /// <param name="observations">One raw value for each of <see cref="Role.Observations"/>.</param>
    public Decision Decide(ReadOnlySpan<float> observations)
    {
        try
        {
            Check(observations);
            if (limiter?.IsFree ?? true) Choose(observations);
            limiter?.Advance(chosen);
            chooser.Translate(chosen, actions);
            delayed.Exchange(actions);
            return new Decision(Role.Actions, actions);
        }
        finally
        {
            View.Clear();
        }
    }

    /// <summary>
    /// Call it instead of <see cref="Decide"/> while the seat has no say. It drops the actions that a difficulty
    /// has delayed. Those that the policy's limits delay or hold reach into the next turn, as in training.
    /// </summary>
    public void Skip() => delayed.Clear();

    /// <summary>Forgets the last match.</summary>
    public void Reset()
    {
        memory.AsSpan().Clear();
        limiter?.Clear();
        delayed.Clear();
        View.Clear();
    }

    void Choose(ReadOnlySpan<float> observations)
    {
        var outputs = policy.Network.Run(inputs.With(observations, limiter), View, memory, scratch);
        if (temperature > 0) chooser.AddNoise(outputs, temperature);
        chooser.Choose(outputs, View.Allowed, chosen);
    }

    /// <summary>Settings that are refused change nothing.</summary>
    void Adjust(int level, float share)
    {
        var handicap = policy.Handicaps.At(level, share);
        int delay = Role.Masked ? 0 : Decisions(handicap.Delay); // a choice that comes late may have become illegal
        if (delay != delayed.Decisions) delayed = new DelayLine(delay, actions.Length);
        temperature = handicap.Temperature > 0 ? handicap.Temperature : policy.Samples ? 1 : 0;
        (difficulty, strength) = (level, share);
    }

    static float Clamped(string name, float value) => float.IsNaN(value)
        ? throw new ArgumentException($"'{name}' is NaN, but must be a number from 0 to 1")
        : Math.Clamp(value, 0, 1);

    int Decisions(double seconds)
    {
        if (seconds == 0) return 0;
        var (tickRate, ticks) = game == null ? (policy.TickRate, policy.DecisionTicks) : (game.TickRate, game.DecisionTicks);
        if (tickRate > 0 && ticks > 0) return (int)Math.Round(seconds * tickRate / ticks); // a half goes to the even number
        throw new PolicyException(
            $"{policy.Source} does not say how often it decides, which a delay needs; make the bot with a Game");
    }

    /// <summary>A NaN would stay in the memory for the rest of the match.</summary>
    void Check(ReadOnlySpan<float> observations)
    {
        var names = Role.Observations;
        if (observations.Length != names.Count)
            throw new ArgumentException($"there are {observations.Length} values for {names.Count} observations");
        for (int at = 0; at < names.Count; at++) CheckFinite(names[at], observations.Slice(at, 1));
        for (int at = 0; at < Role.Grids.Count; at++) CheckFinite(Role.Grids[at].Name, View.Cells[at]);
        for (int at = 0; at < Role.Entities.Count; at++) CheckFinite(Role.Entities[at].Name, View.Present(at));
    }

    static void CheckFinite(string name, ReadOnlySpan<float> values)
    {
        foreach (float value in values)
            if (!float.IsFinite(value)) throw new ArgumentException($"'{name}' holds {value}, which is not a finite number");
    }
}
