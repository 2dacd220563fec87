using System.Globalization;
using Rinkside.Play.Model;
using Rinkside.Play.Reading;

namespace Rinkside.Play;

/// <summary>One role's part of a file: what it was trained on, and its network.</summary>
sealed class RolePolicy
{
    const int MaxEntities = 256, MaxSide = 128, MaxDelay = 120; // the trainer's limits
    const double MaxTickRate = 1e5;

    public RolePolicy(string role, Entry file)
    {
        Source = file.Source;
        (GameName, RulesVersion) = (file["game"].Text(), file["rules_version"].Number());
        Choices = file["branches"].Items().Select(branch => branch["choices"].Texts(least: 1)).ToArray();
        Unbounded = file.Find("unbounded")?.Texts() ?? Array.Empty<string>();
        Role = ReadRole(role, file);
        Sliders = file.ItemsOf("sliders").Select(slider => slider.Text()).ToList();
        if (file.Find("limits") is { } limits) Limits = new(limits["delay"].Int(0, MaxDelay), limits["hold"].Int(least: 1));
        int lastChoice = Limits == null ? 0 : Role.Actions.Sum(field => field.Whole ? field.Choices : 1);
        FlatWidth = Role.Observations.Count + Sliders.Count + lastChoice;
        Network = new Network(file, Role, FlatWidth);
        Samples = file.Find("stochastic")?.Flag() ?? false;
        Handicaps = new Handicaps(file);
        TickRate = file.Find("tick_rate")?.Number(0, MaxTickRate) ?? 0;
        DecisionTicks = file.Find("decision_ticks")?.Int() ?? 0;
        int amounts = Role.Actions.Count(field => !field.Whole);
        Deviations = amounts > 0 && (Samples || Handicaps.CanWeaken) ? file["deviations"].Floats(amounts) : new float[amounts];
    }

    public string Source { get; }
    public string GameName { get; }
    public double RulesVersion { get; }

    /// <summary>What it sees and does. The branches come before the amounts, as in the network's outputs.</summary>
    public Role Role { get; }

    /// <summary>The names of each branch's choices.</summary>
    public string[][] Choices { get; }

    /// <summary>The amounts that the network gives as they are, and not from -1 to 1.</summary>
    public string[] Unbounded { get; }

    public List<string> Sliders { get; }
    public HumanLimits? Limits { get; }

    /// <summary>Of the network's <see cref="FlatInputs"/>.</summary>
    public int FlatWidth { get; }

    public Network Network { get; }
    public bool Samples { get; }

    /// <summary>Of each amount's noise.</summary>
    public float[] Deviations { get; }

    public Handicaps Handicaps { get; }

    /// <summary>0 if the run was older than this key, like the next.</summary>
    public double TickRate { get; }
    public int DecisionTicks { get; }

    Role ReadRole(string name, Entry file)
    {
        var role = new Role(name) { Masked = file.Find("masked")?.Flag() ?? false };
        role.Observations.AddRange(file["observations"].Texts());
        foreach (var grid in file.ItemsOf("grids"))
            role.Grids.Add(new(
                grid["name"].Text(), grid["width"].Int(1, MaxSide), grid["height"].Int(1, MaxSide),
                grid["layers"].Texts(least: 1)));
        foreach (var list in file.ItemsOf("entities"))
            role.Entities.Add(new(list["name"].Text(), MaxEntities, list["features"].Texts(least: 1)));
        role.Actions.AddRange(file["branches"].Items().Zip(Choices, (branch, own) => Branch(branch["name"].Text(), own)));
        role.Actions.AddRange(file["amounts"].Texts().Select(amount => Amount(amount, file.Find("ranges")?.Find(amount))));
        return role;
    }

    /// <summary>A host's choices are the numbers of a range. Those that have words for names count from 0.</summary>
    static Field Branch(string name, string[] choices)
    {
        int low = Whole(choices[0]) ?? 0;
        if (choices.Where((choice, at) => Whole(choice) != low + at).Any()) low = 0;
        return new(name, low, low + choices.Length - 1, Whole: true, Default: low);

        static int? Whole(string text) =>
            int.TryParse(text, NumberStyles.Integer, CultureInfo.InvariantCulture, out int number) ? number : null;
    }

    Field Amount(string name, Entry? range)
    {
        if (range == null) return Unbounded.Contains(name) ? new(name) : Field.Amount(name, -1, 1);
        var ends = range.Items(count: 2);
        double low = ends[0].Number(), high = ends[1].Number(least: low);
        return Field.Amount(name, Finite(low), Finite(high));

        static float Finite(double end) => (float)Math.Clamp(end, -float.MaxValue, float.MaxValue);
    }
}
