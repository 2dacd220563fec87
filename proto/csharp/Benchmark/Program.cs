// Times the decisions of each role of an exported policy, with empty grids and lists.
using System.Diagnostics;
using Rinkside.Play;

const int Rounds = 7;
var roundTime = TimeSpan.FromSeconds(0.3);

if (args is not [var file])
{
    Console.Error.WriteLine("usage: Benchmark POLICY.tres");
    return 2;
}
var loading = Stopwatch.StartNew();
var policy = Policy.Load(file);
Console.WriteLine($"loaded in {loading.ElapsedMilliseconds} ms");
foreach (string role in policy.Roles)
{
    var bot = new Bot(policy, role);
    float[] observations = [.. bot.Role.Observations.Select(_ => Random.Shared.NextSingle())];
    double[] times = [.. Enumerable.Range(0, Rounds).Select(_ => Microseconds(bot, observations)).Order()];
    Console.WriteLine($"{role} {times[Rounds / 2]:F2} µs a decision, the median of {Rounds} rounds".Trim());
}
return 0;

double Microseconds(Bot bot, float[] observations)
{
    var clock = Stopwatch.StartNew();
    int decisions = 0;
    for (; clock.Elapsed < roundTime; decisions++) bot.Decide(observations);
    return clock.Elapsed.TotalMicroseconds / decisions;
}
