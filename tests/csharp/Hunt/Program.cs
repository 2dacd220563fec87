// The game of tests/support/hunt.py.
using Rinkside;

var scout = new Role("scout")
{
    Observations = { "seat", "tick" }, Actions = { Field.Choice("say", 5) }, Rewards = { "said" },
};
var gunner = new Role("gunner")
{
    Observations = { "ammo" }, Actions = { Field.Amount("aim", -1, 1) }, Rewards = { "aimed" },
};
var game = new Game("hunt")
{
    DecisionTicks = 1,
    Seats = 5,
    Teams = { 0, 1, 0, 1, 7 },
    Roles = { scout, scout, gunner, gunner, scout },
    Options = { Field.Choice("ending", 3) },
};
using var host = new Host(game, slot => new Hunt(), HostSettings.FromEnvironment()!);
host.Run();

class Hunt : Match
{
    int tick;

    protected override void Start(int seed) => tick = 0;

    protected override void Tick()
    {
        for (int seat = 0; seat < 5; seat++)
            Reward(IsGunner(seat) ? "aimed" : "said", Action(IsGunner(seat) ? "aim" : "say", seat), seat);
        if (++tick < 3) return;
        if (Option("ending") == 0) Finish(2);
        else if (Option("ending") == 1) Lose(1);
        else FinishWithPlaces(4, 1, 3, 5, 2);
    }

    protected override float[] Observe(int seat) => IsGunner(seat) ? new[] { 10f * seat } : new float[] { seat, tick };

    static bool IsGunner(int seat) => seat is 2 or 3;
}
