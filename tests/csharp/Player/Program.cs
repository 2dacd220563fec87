// Plays exported policies for the tests: a job in each line of JSON, and an answer to each.
using System.Globalization;
using System.Text.Json;
using Rinkside.Play;

var foreign = (CultureInfo)CultureInfo.InvariantCulture.Clone();
(foreign.NumberFormat.NumberDecimalSeparator, foreign.NumberFormat.NumberGroupSeparator) = (",", ".");
foreign.NumberFormat.NegativeSign = "−";
CultureInfo.CurrentCulture = foreign;

while (Console.ReadLine() is { } line)
    Console.WriteLine(JsonSerializer.Serialize(Answer(JsonSerializer.Deserialize<Job>(line, JsonSerializerOptions.Web)!)));

static object Answer(Job job)
{
    try
    {
        var policy = Policy.Load(job.File);
        return new { result = job.Match is { } variant ? Duel.Play(policy, variant, job.Adjust) : Decide(policy, job) };
    }
    catch (Exception error)
    {
        return new { error = $"{error.GetType().Name}: {error.Message}" };
    }
}

static object Decide(Policy policy, Job job)
{
    var bot = new Bot(policy, job.Role, seed: 0);
    job.Adjust(bot);
    var (actions, allocated) = (new List<Dictionary<string, float>>(), new List<long>());
    foreach (var step in job.Steps ?? [])
    {
        if (step.Before == "reset") bot.Reset();
        if (step.Before == "skip") bot.Skip();
        foreach (var (name, cells) in step.Grids ?? []) bot.View.SetGrid(name, cells);
        foreach (var (name, rows) in step.Entities ?? [])
            foreach (var row in rows) bot.View.AddEntity(name, row);
        foreach (var (name, values) in step.Forbidden ?? [])
            foreach (int value in values) bot.View.Forbid(name, value);
        foreach (var (name, value) in step.Sliders ?? []) bot.SetSlider(name, value);
        long before = GC.GetAllocatedBytesForCurrentThread();
        var decision = bot.Decide(step.Observations);
        allocated.Add(GC.GetAllocatedBytesForCurrentThread() - before);
        actions.Add(bot.Role.Actions.ToDictionary(field => field.Name, field => decision[field.Name]));
    }
    var choices = bot.Role.Actions.Where(field => field.Whole).Select(field => bot.ChoiceNames(field.Name));
    var references = typeof(Policy).Assembly.GetReferencedAssemblies().Select(assembly => assembly.Name);
    return new { actions, allocated, choices, references, sliders = bot.Sliders, calibrated = bot.IsCalibrated };
}

record Job(
    string File,
    Step[]? Steps,
    string? Match,
    Dictionary<string, float>? Sliders,
    string Role = "",
    int Difficulty = 5,
    float Strength = 1)
{
    public void Adjust(Bot bot)
    {
        (bot.Difficulty, bot.Strength) = (Difficulty, Strength);
        foreach (var (name, value) in Sliders ?? []) bot.SetSlider(name, value);
    }
}

record Step(
    float[] Observations,
    string? Before,
    Dictionary<string, float>? Sliders,
    Dictionary<string, float[]>? Grids,
    Dictionary<string, float[][]>? Entities,
    Dictionary<string, int[]>? Forbidden);
