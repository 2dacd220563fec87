// A race in the stand-in for Godot. With a policy's file and settings in JSON it is the real game.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text.Json;
using Godot;
using Rinkside;
using Rinkside.Play;

var (tree, root) = (new SceneTree(), new Node());
Runner[] runners = [new() { Owner = root }, new() { Owner = root }];
var race = new Race(runners, action: args is ["misspell"] ? "sped" : "speed") { Owner = root, MaxSeconds = 0.5 };
foreach (var node in runners.Prepend(root).Append(race)) node.Enter(tree);

if (args is [var file, var settings])
    PlayForReal(file, JsonSerializer.Deserialize<Settings>(settings, JsonSerializerOptions.Web)!);
else while (tree.ExitCode == null) tree.RunFrame();
race.Exit();
return tree.ExitCode ?? 0;

void PlayForReal(string file, Settings settings)
{
    race.BotPolicy = new Resource("res://bot.tres", File.ReadAllText(file).Split("metadata/_rinkside = ").ElementAtOrDefault(1));
    (race.Difficulty, race.Strength) = (settings.Difficulty, settings.Strength);
    foreach (var (name, value) in settings.Sliders ?? []) race.Sliders[name] = value;
    race.Local!.AddBot("walker", seat: 1);
    int finishes = 0;
    race.Finished += () => finishes++;
    for (int frame = 0; frame < 300; frame++)
    {
        tree.Paused = frame % 7 == 3;
        tree.RunFrame();
        if (frame == 0) ChangeAfterFirstDecision(settings);
    }
    var (results, driven) = (new[] { race.Local.Result(0), race.Local.Result(1) }, race.IsDriven(0));
    Console.WriteLine(JsonSerializer.Serialize(new { decisions = race.Decisions, results, driven, finishes }));
}

void ChangeAfterFirstDecision(Settings settings)
{
    if (settings.LaterStrength is { } strength) race.Strength = strength;
    foreach (var (name, value) in settings.LaterSliders ?? []) race.SetSlider(name, value);
}

record Settings(
    Dictionary<string, float>? Sliders,
    Dictionary<string, float>? LaterSliders,
    float? LaterStrength,
    int Difficulty = 5,
    float Strength = 1);

class Runner : RigidBody2D
{
    public float Speed { get; set; }
    public float X => GlobalTransform.X;
    public event Action? Moved;

    public override void _PhysicsProcess(double delta)
    {
        GlobalTransform = InServer = new(InServer.X + Speed);
        Moved?.Invoke();
    }
}

partial class Race : RinksideArena
{
    const float Length = 40;

    readonly Runner[] runners;
    readonly string action;

    public Race(Runner[] runners, string action)
    {
        (this.runners, this.action) = (runners, action);
        foreach (int seat in new[] { 0, 1 })
            runners[seat].Moved += () =>
            {
                if (runners[seat].X >= Length) Finish(seat);
            };
    }

    /// <summary>Seat 0's position and new speed at each of its decisions.</summary>
    public List<float[]> Decisions { get; } = [];

    protected override Game Describe() => new("race")
    {
        Seats = 2,
        DecisionTicks = 3,
        Bots = { "walker" },
        Observations = { "x" },
        Actions = { Field.Amount("speed", 0, 4) },
        Rewards = { "distance" },
    };

    protected override void Reset(int seed)
    {
        foreach (var runner in runners) (runner.GlobalTransform, runner.Speed) = (new(IsHosted ? seed % 5 : 0), 0.5f);
    }

    protected override float[] Observe(int seat) => [runners[seat].X];

    protected override void Act(int seat, Decision decision)
    {
        runners[seat].Speed = decision[action];
        if (seat == 0) Decisions.Add([runners[0].X, runners[0].Speed]);
    }

    protected override float Reward(int seat, string term) => runners[seat].X;

    protected override void PlayBot(int seat, string bot) => runners[seat].Speed = 0.25f;
}
