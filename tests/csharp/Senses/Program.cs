// A game whose grids, entities and mask follow from the tick and the seat.
using Rinkside;

var game = new Game("senses")
{
    DecisionTicks = 1,
    Seats = 2,
    Grids = { new("camera", 3, 2, "grey") { HoldsBytes = true }, new("tiles", 1, 2, "wall", "coin") },
    Entities = { new("shots", 3, "x", "y") },
    Actions = { Field.Choice("fire", 2), Field.Amount("aim", 0, 1), new("move", -1, 1, Whole: true) },
    Masked = true,
    Rewards = { "fired" },
};
using var host = new Host(game, slot => new Senses(), HostSettings.FromEnvironment()!);
host.Run();

class Senses : Match
{
    int tick;

    protected override void Start(int seed) => tick = 0;

    protected override void Tick()
    {
        Reward("fired", Action("fire"));
        if (++tick == 9) Finish();
    }

    protected override void Observe(int seat, View view)
    {
        view.SetGrid("camera", new byte[] { 255, 0, 0, 0, (byte)seat, (byte)tick });
        view.SetGrid("tiles", new[] { 0.5f, seat, tick, -1 });
        for (int shot = 0; shot < (tick + seat) % 4; shot++) view.AddEntity("shots", shot, -tick);
        view.Forbid("move", (tick + seat) % 3 - 1);
    }
}
