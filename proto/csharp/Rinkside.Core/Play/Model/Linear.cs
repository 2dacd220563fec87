using System.Numerics;
using System.Runtime.InteropServices;
using Rinkside.Play.Reading;

namespace Rinkside.Play.Model;

/// <summary>A matrix and a bias. As in the file, zeros pad the inputs and the outputs to a multiple of four.</summary>
sealed class Linear
{
    const int Block = 4;

    // A runtime that only emulates Vector<T> is far faster with plain floats.
    static readonly int Lanes = Vector.IsHardwareAccelerated ? Vector<float>.Count : 1;

    readonly float[] weights; // in the order of use: [block of inputs, vector of outputs, input, lane]
    readonly float[] bias;
    readonly int inputs;

    /// <param name="outputs">How many there must be, if that is known.</param>
    public Linear(Entry layer, long inputs, int? outputs = null)
    {
        float[] own = layer["bias"].Floats(outputs is { } count ? Padded(count) : null);
        if (own.Length == 0 || own.Length % Block != 0) throw layer["bias"].Fault("is not a list of Vector4");
        float[] blocks = layer["weight"].Floats((inputs + Block - 1) / Block * Block * own.Length);
        (this.inputs, Outputs) = (Padded((int)inputs), own.Length);
        bias = new float[(Outputs + Lanes - 1) / Lanes * Lanes];
        own.CopyTo(bias, 0);
        weights = Arranged(blocks);
    }

    public int Outputs { get; }

    /// <summary>The length of a buffer for the outputs, which is a whole number of the processor's vectors.</summary>
    public int Room => bias.Length;

    public static int Padded(int count) => (count + Block - 1) / Block * Block;

    public Span<float> Apply(ReadOnlySpan<float> values, Scratch scratch) => Apply(values, scratch.Take(Room));

    /// <param name="buffer">Of the length <see cref="Room"/>.</param>
    /// <returns>The part of the buffer that holds the outputs.</returns>
    public Span<float> Apply(ReadOnlySpan<float> values, Span<float> buffer)
    {
        bias.CopyTo(buffer);
        for (int at = 0; at < inputs; at += Block)
        {
            var four = values.Slice(at, Block);
            var own = weights.AsSpan(at * Room, Block * Room);
            if (Vector.IsHardwareAccelerated) AddVectors(four, own, buffer);
            else AddFloats(four, own, buffer);
        }
        return buffer[..Outputs];
    }

    static void AddVectors(ReadOnlySpan<float> four, ReadOnlySpan<float> weights, Span<float> outputs)
    {
        Vector<float> a = new(four[0]), b = new(four[1]), c = new(four[2]), d = new(four[3]);
        var columns = MemoryMarshal.Cast<float, Vector<float>>(weights);
        var sums = MemoryMarshal.Cast<float, Vector<float>>(outputs);
        for (int at = 0; at < sums.Length; at++)
        {
            var own = columns.Slice(at * Block, Block);
            sums[at] += own[0] * a + own[1] * b + (own[2] * c + own[3] * d);
        }
    }

    static void AddFloats(ReadOnlySpan<float> four, ReadOnlySpan<float> weights, Span<float> sums)
    {
        float a = four[0], b = four[1], c = four[2], d = four[3];
        for (int at = 0, own = 0; at < sums.Length; at++, own += Block)
            sums[at] += weights[own] * a + weights[own + 1] * b + (weights[own + 2] * c + weights[own + 3] * d);
    }

    /// <summary>The file has 4 × 4 blocks along each row of blocks, and each block column by column.</summary>
    float[] Arranged(float[] blocks)
    {
        var arranged = new float[inputs * Room];
        for (int output = 0; output < Outputs; output++)
            for (int input = 0; input < inputs; input++)
            {
                int from = (output / Block * inputs + input) * Block + output % Block;
                int vector = input / Block * (Room / Lanes) + output / Lanes;
                arranged[(vector * Block + input % Block) * Lanes + output % Lanes] = blocks[from];
            }
        return arranged;
    }
}
