using System.Numerics;
using System.Runtime.InteropServices;
using Rinkside.Play.Reading;

namespace Rinkside.Play.Model;

/// <summary>A linear layer, any layer normalisation, and a ReLU. The weights have centred the values.</summary>
sealed class Dense
{
    readonly Linear linear;
    readonly int normWidth; // 0 without a normalisation
    readonly float epsilon;

    public Dense(Entry layer, long inputs, int? outputs = null)
    {
        linear = new Linear(layer, inputs, outputs);
        if (layer.Find("norm") is { } norm)
            (normWidth, epsilon) = (norm["width"].Int(1, Outputs), (float)norm["epsilon"].Number(float.Epsilon, 1));
    }

    public int Outputs => linear.Outputs;
    public int Room => linear.Room;

    public Span<float> Apply(ReadOnlySpan<float> values, Span<float> buffer)
    {
        var outputs = linear.Apply(values, buffer);
        Rectify(buffer, normWidth > 0 ? Gain(outputs) : 1);
        return outputs;
    }

    /// <param name="buffer">A whole number of the processor's vectors.</param>
    public static void Rectify(Span<float> buffer, float gain = 1)
    {
        if (Vector.IsHardwareAccelerated)
            foreach (ref var values in MemoryMarshal.Cast<float, Vector<float>>(buffer))
                values = Vector.Max(values, Vector<float>.Zero) * gain;
        else
            foreach (ref float value in buffer) value = value > 0 ? value * gain : 0;
    }

    float Gain(ReadOnlySpan<float> values)
    {
        float squares = 0;
        foreach (float value in values) squares += value * value;
        return 1 / MathF.Sqrt(squares / normWidth + epsilon);
    }
}
