using Rinkside.Play.Reading;

namespace Rinkside.Play.Model;

/// <summary>A value becomes (value - mean) / deviation, clipped to ±limit. An empty scale leaves it as it is.</summary>
sealed class Scale
{
    readonly float[] means = Array.Empty<float>(), deviations = Array.Empty<float>();
    readonly float limit;

    /// <param name="period">After so many values it repeats.</param>
    public Scale(Entry scale, int period)
    {
        if (!scale.Keys.Any()) return;
        means = scale["mean"].Floats(Linear.Padded(period));
        deviations = scale["deviation"].Floats(Linear.Padded(period));
        if (deviations.Any(deviation => deviation <= 0)) throw scale["deviation"].Fault("is not above 0");
        limit = (float)scale["limit"].Number(least: 0);
    }

    public void Apply(ReadOnlySpan<float> values, Span<float> scaled)
    {
        values.CopyTo(scaled);
        if (means.Length == 0) return;
        for (int at = 0, own = 0; at < values.Length; at++, own = own + 1 == means.Length ? 0 : own + 1)
            scaled[at] = Math.Clamp((values[at] - means[own]) / deviations[own], -limit, limit);
    }
}
