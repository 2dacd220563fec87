using Rinkside;
using Rinkside.Play;

/// <summary>
/// Three seats: two policies, of which the second sits out every fifth decision, and a person or a
/// scripted bot. What a seat sees follows from the tick, and each tick's actions are recorded.
/// </summary>
class Duel(bool hasView) : Match
{
    readonly List<object> log = [];
    int tick;

    /// <summary>Plays two matches.</summary>
    public static object Play(Policy policy, string variant, Action<Bot> adjust)
    {
        var rules = new Duel(hasView: variant == "view");
        var match = new LocalMatch(Describe(variant), rules);
        for (int seat = 0; seat < 2; seat++) adjust(match.AddBot(policy, seat));
        var ends = new List<object>();
        for (int number = 0; number < 2; number++)
        {
            match.Start(seed: 1 << 30);
            if (number == 0) match.SetAction("move", 1, seat: 2);
            else match.AddBot("idle", seat: 2);
            while (match.IsRunning) match.Tick();
            ends.Add(new { results = Enumerable.Range(0, 3).Select(match.Result).ToArray(), ticks = match.Reward("ticks") });
            match.SetOption("winner", 1);
        }
        return new { rules.log, ends };
    }

    static Game Describe(string variant)
    {
        var game = new Game("duel")
        {
            Seats = 3,
            TickRate = 20,
            DecisionTicks = 2,
            Bots = { "idle" },
            Options = { Field.Choice("winner", 3) },
            Masked = variant == "view",
        };
        Role left = new("left"), right = new("right");
        if (variant == "roles") game.Roles.AddRange([left, right, left]);
        foreach (var role in game.Roles.Distinct().DefaultIfEmpty(game))
        {
            role.Observations.AddRange(["wave", "seat"]);
            role.Actions.AddRange([Field.Amount("aim", 10, 30), new("move", -1, 1, Whole: true)]);
            role.Rewards.Add("ticks");
        }
        if (variant != "view") return game;
        game.Grids.Add(new("tiles", Width: 2, Height: 1, "wall") { HoldsBytes = true });
        game.Entities.Add(new("shots", Most: 3, "x"));
        return game;
    }

    protected override void Start(int seed) => tick = seed - (1 << 30);

    protected override bool IsActing(int seat) => seat != 1 || tick % 10 != 8;

    protected override float[] Observe(int seat) => [tick * 7 % 23 - 11, seat];

    protected override void Observe(int seat, View view)
    {
        if (!hasView) return;
        view.SetGrid("tiles", [(byte)tick, (byte)seat]);
        for (int shot = 0; shot < tick % 3; shot++) view.AddEntity("shots", shot - tick);
        view.Forbid("move", tick % 3 - 1);
    }

    protected override void Tick()
    {
        var actions = Enumerable.Range(0, 3).Select(seat => new[] { Action("move", seat), Action("aim", seat) });
        log.Add(new { actions = actions.ToArray(), bot = Bot(2) });
        Reward("ticks", 1);
        if (++tick == 40) Finish((int)Option("winner"));
    }
}
