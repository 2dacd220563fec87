namespace Rinkside.Play;

/// <summary>One bot's flat list for the network: the observations, the sliders, and with limits its last choice.</summary>
sealed class FlatInputs
{
    const float UsualSlider = 0.5f;
    const float SliderSpan = 4; // of a slider's input, from one end to the other, around 0

    readonly List<string> sliders;
    readonly int firstSlider;
    readonly float[] values; // a slider's 0 is its usual value

    public FlatInputs(RolePolicy policy) =>
        (sliders, firstSlider, values) = (policy.Sliders, policy.Role.Observations.Count, new float[policy.FlatWidth]);

    /// <param name="value">From 0 to 1.</param>
    public void SetSlider(string name, float value) =>
        values[firstSlider + Names.IndexOf("slider", name, sliders, slider => slider)] = SliderSpan * (value - UsualSlider);

    public ReadOnlySpan<float> With(ReadOnlySpan<float> observations, Limiter? limiter)
    {
        observations.CopyTo(values);
        limiter?.WriteInputs(values.AsSpan(firstSlider + sliders.Count));
        return values;
    }
}
