// With no argument it hosts the game for a trainer. Given an exported policy, it lets that play.
using Rinkside;
using Rinkside.Play;

var game = new Game("catch")
{
    Observations = { "basket_x", "ball_x", "ball_y", "ball_drift" },
    Actions = { Field.Choice("direction", 3), Field.Amount("effort", 0, 1) },
    Rewards = { "caught", "sweat" },
};
if (args is [var file])
{
    Console.WriteLine($"balls caught in a match: {MeanCatch(Policy.Load(file), matches: 500):F2}");
    return;
}
using var host = new Host(game, slot => new Catch(), HostSettings.FromEnvironment() ?? new() { Port = 7777 });
host.Run();

float MeanCatch(Policy policy, int matches)
{
    var match = new LocalMatch(game, new Catch());
    match.AddBot(policy);
    float caught = 0;
    for (int seed = 0; seed < matches; seed++)
    {
        match.Start(seed);
        while (match.IsRunning) match.Tick();
        caught += match.Reward("caught");
    }
    return caught / matches;
}

/// <summary>Five balls fall one after another, and a basket moves along the floor to catch them.</summary>
class Catch : Match
{
    const int Balls = 5;
    const float FallPerTick = 1 / 60f, BasketPerTick = 2.5f / 60, MaxDriftPerTick = 0.5f / 60;
    const float BasketRadius = 0.2f;

    Random random = new();
    float basketX, ballX, ballY, drift;
    int dropped;

    protected override void Start(int seed)
    {
        random = new Random(seed);
        (basketX, dropped) = (0, 0);
        Drop();
    }

    protected override void Tick()
    {
        float push = (Action("direction") - 1) * Action("effort");
        basketX = Math.Clamp(basketX + push * BasketPerTick, -1, 1);
        Reward("sweat", -0.001f * Math.Abs(push));
        ballX = Math.Clamp(ballX + drift, -1, 1);
        ballY -= FallPerTick;
        if (ballY > 0) return;
        if (Math.Abs(ballX - basketX) < BasketRadius) Reward("caught", 1);
        if (dropped == Balls) Finish();
        else Drop();
    }

    protected override float[] Observe(int seat) => [basketX, ballX, ballY, drift / MaxDriftPerTick];

    void Drop()
    {
        (ballX, ballY) = (2 * random.NextSingle() - 1, 1);
        drift = (2 * random.NextSingle() - 1) * MaxDriftPerTick;
        dropped++;
    }
}
