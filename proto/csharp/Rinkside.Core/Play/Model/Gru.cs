using Rinkside.Play.Reading;

namespace Rinkside.Play.Model;

/// <summary>A gated recurrent unit. Its gates come in the order reset, update, new.</summary>
sealed class Gru
{
    const int Gates = 3;

    readonly Linear fromFeatures, fromState;

    public Gru(Entry gru, int features, int units)
    {
        fromFeatures = new Linear(gru["features"], features, Gates * units);
        fromState = new Linear(gru["state"], units, Gates * units);
    }

    public void Advance(ReadOnlySpan<float> features, Span<float> state, Scratch scratch)
    {
        int units = state.Length;
        var padded = scratch.Take(units);
        state.CopyTo(padded);
        Span<float> seen = fromFeatures.Apply(features, scratch), kept = fromState.Apply(padded, scratch);
        for (int unit = 0; unit < units; unit++)
        {
            float reset = Sigmoid(seen[unit] + kept[unit]);
            float update = Sigmoid(seen[units + unit] + kept[units + unit]);
            float fresh = MathF.Tanh(seen[2 * units + unit] + reset * kept[2 * units + unit]);
            state[unit] = fresh + update * (state[unit] - fresh);
        }
    }

    static float Sigmoid(float value) => 1 / (1 + MathF.Exp(-value));
}
