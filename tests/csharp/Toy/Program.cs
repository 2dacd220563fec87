// The game of tests/support/toy.py, so that the two hosts can be compared value for value.
using System.Net;
using Rinkside;

var game = new Game("toy")
{
    TickRate = 200,
    DecisionTicks = 4,
    Seats = 2,
    Bots = { "weak", "strong" },
    Channels =
    {
        new(8, "ball", new Field("x", -100, 100), new Field("y", -0.1f, 0.1f)) { Threshold = 0.25f },
        new(9, "clock", Field.Counter("tick")),
        new(10, "score", Field.Counter("points")) { Shape = new[] { 2 } },
        new(11, "map", Field.Choice("health", 10)) { Shape = new[] { 20, 20 }, CellId = 12 },
    },
    Actions = { Field.Choice("push", 10) },
    Options = { new("length", 1, 1e6f, Whole: true, Default: 12) },
};
var settings = HostSettings.FromEnvironment() ?? new() { Address = IPAddress.Parse(args[0]) };
using var host = new Host(game, slot => new Toy(args.Contains("misspell") ? "psuh" : "push"), settings);
host.Run();

class Toy : Match
{
    readonly string action;

    public Toy(string action) => this.action = action;

    protected override void Start(int seed) => Channel("map").Fill(seed % 10);

    protected override void Tick()
    {
        int tick = (int)++Channel("clock")[0];
        var points = Channel("score");
        for (int seat = 0; seat < 2; seat++)
            points[seat] += Bot(seat) switch { "weak" => 1, "strong" => 2, _ => Action(action, seat) };
        Channel("ball")[0] = (float)Math.Sin(tick / 10.0);
        Channel("map")[tick % 400] = tick % 10;
        if (tick >= Option("length")) Finish(points[0] == points[1] ? null : points[0] > points[1] ? 0 : 1);
    }
}
