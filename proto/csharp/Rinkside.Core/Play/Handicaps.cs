using Rinkside.Play.Reading;

namespace Rinkside.Play;

/// <param name="Delay">Seconds between seeing and acting.</param>
/// <param name="Temperature">1 samples as in training, and 0 leaves the policy its own way.</param>
readonly record struct Handicap(double Delay, float Temperature);

/// <summary>How a file weakens its policy: along a measured scale of strength, or else by fixed levels.</summary>
sealed class Handicaps
{
    public const int Levels = 5;
    const double MaxDelaySeconds = 60;

    readonly string source;
    readonly Handicap[]? levels; // from 1; an older file has none
    readonly float[]? temperatures; // at evenly spaced strengths from 0 to 1

    public Handicaps(Entry file)
    {
        source = file.Source;
        levels = file.Find("difficulties")?.Items(count: Levels).Select(ReadLevel).ToArray();
        temperatures = file.Find("strength")?["temperatures"].Items(least: 2).Select(ReadTemperature).ToArray();
    }

    public bool HasScale => temperatures != null;

    public bool CanWeaken => HasScale || levels != null;

    /// <summary>The levels are evenly spaced on a scale, and the lower of the two settings counts.</summary>
    public Handicap At(int level, float strength)
    {
        if (level is < 1 or > Levels)
            throw new ArgumentException($"the difficulty is {level}, but must be from 1 to {Levels}");
        if (temperatures != null) return new(0, Interpolate(temperatures, Math.Min(strength, (level - 1f) / (Levels - 1))));
        if (strength < 1)
            throw new PolicyException($"{source} has no scale of strength; run `rinkside calibrate`, and export it again");
        if (levels != null) return levels[level - 1];
        if (level == Levels) return default;
        throw new PolicyException($"{source} has no difficulty levels, so it plays only at 5; export it again");
    }

    static float Interpolate(float[] points, float share)
    {
        double place = (double)share * (points.Length - 1);
        float below = points[(int)place], above = points[(int)Math.Ceiling(place)];
        return (float)(below + place % 1 * (above - below));
    }

    static Handicap ReadLevel(Entry level) =>
        new(level["delay"].Number(0, MaxDelaySeconds), ReadTemperature(level["temperature"]));

    static float ReadTemperature(Entry temperature) => (float)temperature.Number(0, float.MaxValue);
}
