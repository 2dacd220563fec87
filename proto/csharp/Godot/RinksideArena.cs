// Copy this file into a Godot .NET project that references Rinkside.csproj. See docs/csharp.md.
#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Godot;
using Rinkside.Play;

namespace Rinkside;

/// <summary>
/// Describes one match of a Godot scene to a bot: what it sees, does and earns. When Rinkside has
/// launched the game it hosts that match for the trainer. Otherwise it lets an exported policy play.
/// </summary>
public abstract partial class RinksideArena : Node
{
    readonly HostSettings? launch = HostSettings.FromEnvironment();
    readonly List<int> seated = new(); // the seats that were given to BotPolicy
    readonly Rules rules;
    Game? game;
    Host? host;
    LocalMatch? local;
    (Resource File, Policy Policy)? loaded;
    ProcessModeEnum? modeBeforeFreeze;
    bool hasStarted, hasFailed;
    int difficulty = 5;
    float strength = 1;

    protected RinksideArena()
    {
        rules = new Rules(this);
        // Signals leave _Ready, _PhysicsProcess and the like to the subclass, with no base call to forget.
        TreeEntered += () => GetTree().PhysicsFrame += BeforePhysics;
        TreeExiting += Leave;
    }

    /// <summary>Raised when the match ends by the rules.</summary>
    public event Action? Finished;

    /// <summary>A file from <c>rinkside export --godot</c>. Like the next two, it is read when a match starts.</summary>
    [Export] public Resource? BotPolicy { get; set; }

    [Export] public int[] BotSeats { get; set; } = new[] { 0 };

    /// <summary>Values from 0 to 1 for the policy's sliders. <see cref="SetSlider"/> moves one during a match.</summary>
    [Export] public Godot.Collections.Dictionary<string, float> Sliders { get; set; } = new();

    /// <summary>As <see cref="Bot.Difficulty"/>. Like the next, it takes effect at the next decision.</summary>
    [Export(PropertyHint.Range, "1,5")]
    public int Difficulty
    {
        get => difficulty;
        set
        {
            difficulty = value;
            UnlessRefused(SetStrengths);
        }
    }

    /// <summary>As <see cref="Bot.Strength"/>.</summary>
    [Export(PropertyHint.Range, "0,1,0.01")]
    public float Strength
    {
        get => strength;
        set
        {
            strength = Math.Clamp(value, 0, 1);
            UnlessRefused(SetStrengths);
        }
    }

    /// <summary>A trainer's match is cut short after this much game time. 0 means never.</summary>
    [Export] public double MaxSeconds { get; set; } = 60;

    /// <summary>Whether a trainer plays, and not the real game.</summary>
    public bool IsHosted => launch != null;

    public bool IsRunning { get; private set; }

    /// <summary>The real game's seats, options and results. It is null while a trainer plays.</summary>
    public LocalMatch? Local => IsHosted ? null : local ??= new LocalMatch(Game, rules);

    Game Game => game ??= Checked(Describe());

    IEnumerable<Bot> SeatedBots => seated.Select(seat => local!.BotAt(seat)).OfType<Bot>();

    Node SceneRoot => Owner ?? this;

    /// <summary>Whether a trainer or a bot plays this seat, so that the keyboard should leave it alone.</summary>
    public bool IsDriven(int seat = 0) => Local?.HasBot(seat) ?? true;

    /// <summary>Begins another match of the real game. The first begins by itself, and so do a trainer's.</summary>
    public void Start()
    {
        if (Local is not { } match) return;
        UnlessRefused(() => SeatBots(match));
        match.Start();
    }

    /// <summary>Moves one of the policy's sliders, from the next decision on. An unknown name goes to the error log.</summary>
    public void SetSlider(string name, float value)
    {
        Sliders[name] = value;
        if (seated.Count > 0) UnlessRefused(() => MoveSlider(name, value));
    }

    /// <summary>Ends the match. With a winner, that seat's team has won and all others have lost.</summary>
    public void Finish(int? winner = null) => End(() => rules.Finish(winner));

    /// <summary>Ends the match: this seat's team has lost, and all others have won.</summary>
    public void Lose(int seat) => End(() => rules.Lose(seat));

    /// <summary>Ends the match with a place for each seat, from 1.</summary>
    public void FinishWithPlaces(params int[] places) => End(() => rules.FinishWithPlaces(places));

    /// <summary>The value of one of <see cref="Game.Options"/> in this match.</summary>
    public float Option(string name) => rules.Option(name);

    /// <summary>Names the observations, actions and rewards. It is called once.</summary>
    protected abstract Game Describe();

    /// <summary>Puts everything back, for a match that depends only on the seed and the options.</summary>
    protected abstract void Reset(int seed);

    /// <summary>What this seat sees now: one value for each of <see cref="Role.Observations"/>.</summary>
    protected abstract float[] Observe(int seat);

    /// <summary>Fills in the seat's grids, entities and forbidden choices, if the game has any.</summary>
    protected virtual void Observe(int seat, View view) { }

    /// <summary>Obeys a decision, which stands until the next one.</summary>
    protected abstract void Act(int seat, Decision decision);

    /// <summary>This seat's total of a reward term since the match started.</summary>
    protected abstract float Reward(int seat, string term);

    /// <summary>Whether this seat's next action counts: not out of turn, while dead, or before it spawns.</summary>
    protected virtual bool IsActing(int seat) => true;

    /// <summary>Makes one decision for a seat that one of <see cref="Game.Bots"/> holds.</summary>
    protected virtual void PlayBot(int seat, string bot) =>
        throw new InvalidOperationException($"the game names the bot '{bot}', but the arena does not override PlayBot");

    static Game Checked(Game game) => game.TickRate == Engine.PhysicsTicksPerSecond
        ? game
        : throw new ArgumentException(
            $"the game's TickRate is {game.TickRate}, but Godot runs {Engine.PhysicsTicksPerSecond} physics ticks a second");

    /// <summary>Runs before every node's tick, so it sees all that the last tick did.</summary>
    void BeforePhysics()
    {
        if (hasFailed) return;
        try
        {
            if (launch != null) Serve(launch);
            else if (CanProcess()) PlayLocally();
        }
        catch (Exception error) when (IsHosted)
        {
            // Godot would log it and carry on, while the trainer waited.
            hasFailed = true;
            Console.Error.WriteLine(error);
            host?.Dispose();
            GetTree().Quit(1);
        }
    }

    void Serve(HostSettings asked)
    {
        // A scene holds one match. The trainer launches a process for each further one.
        host ??= new Host(Game, _ => rules, new() { Matches = 1, Realtime = asked.Realtime, ExitWithInput = true });
        host.EndTick();
        host.WaitForTick();
        rules.HasTicked = false;
        host.BeginTick();
        if (!rules.HasTicked) Freeze();
    }

    void PlayLocally()
    {
        if (!hasStarted) Start();
        local!.Tick();
    }

    void Leave()
    {
        GetTree().PhysicsFrame -= BeforePhysics;
        host?.Dispose();
    }

    void End(Action conclude)
    {
        if (!IsRunning || modeBeforeFreeze != null) return; // freezing makes bodies leave their areas
        conclude();
        IsRunning = false;
        Finished?.Invoke();
    }

    void SeatBots(LocalMatch match)
    {
        UnseatBots();
        if (BotPolicy is not { } file) return;
        var policy = Load(file);
        foreach (int seat in BotSeats)
        {
            match.AddBot(policy, seat);
            seated.Add(seat);
        }
        SetStrengths();
        foreach (var (name, value) in Sliders) MoveSlider(name, value);
    }

    void SetStrengths()
    {
        foreach (var bot in SeatedBots) (bot.Difficulty, bot.Strength) = (difficulty, strength);
    }

    /// <summary>A role that was not trained with the others may lack their sliders.</summary>
    void MoveSlider(string name, float value)
    {
        var known = loaded!.Value.Policy.Sliders;
        if (!known.Contains(name))
            GD.PushError($"Rinkside: the policy has no slider '{name}', only [{string.Join(", ", known)}]");
        foreach (var bot in SeatedBots)
            if (bot.Sliders.Contains(name)) bot.SetSlider(name, value);
    }

    /// <summary>A policy that cannot play as it is asked to leaves its seats, and the game goes on.</summary>
    void UnlessRefused(Action change)
    {
        try
        {
            change();
        }
        catch (Exception error) when (error is PolicyException or ArgumentException)
        {
            UnseatBots();
            GD.PushError($"Rinkside: {error.Message}");
        }
    }

    void UnseatBots()
    {
        foreach (int seat in seated) local!.RemoveBot(seat);
        seated.Clear();
    }

    /// <summary>An exported game holds the resource in binary, so its file cannot be read as text.</summary>
    Policy Load(Resource file)
    {
        if (loaded is { } known && known.File == file) return known.Policy;
        string text = file.HasMeta("_rinkside") ? GD.VarToStr(file.GetMeta("_rinkside")) : "";
        loaded = (file, Policy.Parse(text, file.ResourcePath));
        return loaded.Value.Policy;
    }

    /// <summary>A trainer's match stands still after its end, and during the step in which it starts.</summary>
    void Freeze()
    {
        modeBeforeFreeze ??= SceneRoot.ProcessMode;
        SceneRoot.ProcessMode = ProcessModeEnum.Disabled;
    }

    /// <summary>A disabled body is in no physics space, and the subclass may move or query it.</summary>
    void Thaw()
    {
        if (modeBeforeFreeze is not { } mode) return;
        foreach (var node in SceneRoot.FindChildren("*", "", true, false).Append(SceneRoot)) Settle(node);
        SceneRoot.ProcessMode = mode;
        modeBeforeFreeze = null;
    }

    /// <summary>
    /// Puts a body where its node is. Physics ignores a rigid body's new position, and takes a character's
    /// as a motion for the next tick. Either would stay where the last match left it.
    /// </summary>
    static void Settle(Node node)
    {
        switch (node)
        {
            case RigidBody2D body:
                Place(body);
                break;
            case RigidBody3D body:
                Place(body);
                break;
            case CharacterBody2D body:
                PhysicsServer2D.BodySetMode(body.GetRid(), PhysicsServer2D.BodyMode.Static);
                Place(body);
                PhysicsServer2D.BodySetMode(body.GetRid(), PhysicsServer2D.BodyMode.Kinematic);
                break;
            case CharacterBody3D body:
                PhysicsServer3D.BodySetMode(body.GetRid(), PhysicsServer3D.BodyMode.Static);
                Place(body);
                PhysicsServer3D.BodySetMode(body.GetRid(), PhysicsServer3D.BodyMode.Kinematic);
                break;
        }
    }

    static void Place(PhysicsBody2D body) =>
        PhysicsServer2D.BodySetState(body.GetRid(), PhysicsServer2D.BodyState.Transform, body.GlobalTransform);

    static void Place(PhysicsBody3D body) =>
        PhysicsServer3D.BodySetState(body.GetRid(), PhysicsServer3D.BodyState.Transform, body.GlobalTransform);

    /// <summary>The arena as the library sees it. The scene moves by itself, after each <see cref="Tick"/>.</summary>
    sealed class Rules : Match
    {
        readonly RinksideArena arena;
        long ticks;

        public Rules(RinksideArena arena) => this.arena = arena;

        public bool HasTicked { get; set; }

        public new void Finish(int? winner) => base.Finish(winner);

        public new void Lose(int seat) => base.Lose(seat);

        public new void FinishWithPlaces(int[] places) => base.FinishWithPlaces(places);

        public new float Option(string name) => base.Option(name);

        protected override void Start(int seed)
        {
            arena.Thaw();
            (ticks, arena.hasStarted, arena.IsRunning) = (0, true, true);
            arena.Reset(seed);
        }

        protected override void Tick()
        {
            arena.Thaw();
            HasTicked = true;
            if (ticks++ % arena.Game.DecisionTicks == 0) PlayBots();
            if (arena.IsHosted && arena.MaxSeconds > 0 && ticks >= arena.MaxSeconds * arena.Game.TickRate) Cut();
        }

        protected override void OnDecision(int seat, Decision decision) => arena.Act(seat, decision);

        protected override bool IsActing(int seat)
        {
            arena.Thaw();
            return arena.IsActing(seat);
        }

        protected override float[] Observe(int seat)
        {
            arena.Thaw();
            foreach (string term in arena.Game.RoleOf(seat).Rewards) SetRewardTotal(term, arena.Reward(seat, term), seat);
            return arena.Observe(seat);
        }

        protected override void Observe(int seat, View view) => arena.Observe(seat, view);

        void PlayBots()
        {
            for (int seat = 0; seat < arena.Game.Seats; seat++)
                if (Bot(seat) is { } bot && arena.IsActing(seat)) arena.PlayBot(seat, bot);
        }
    }
}
