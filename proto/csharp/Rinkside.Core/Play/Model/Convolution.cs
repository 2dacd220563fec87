using Rinkside.Play.Reading;

namespace Rinkside.Play.Model;

readonly record struct Shape(int Rows, int Columns, int Depth)
{
    public int Size => Rows * Columns * Depth;
}

/// <summary>A square convolution and a ReLU, over values in the order row, column, layer.</summary>
sealed class Convolution
{
    const int MaxKernel = 128, MaxFilters = 4_096;

    readonly Shape before;
    readonly int kernel, stride, padding;
    readonly Dense filters;

    public Convolution(Entry layer, Shape before)
    {
        this.before = before;
        (kernel, stride) = (layer["kernel"].Int(1, MaxKernel), layer["stride"].Int(1, MaxKernel));
        padding = layer["padding"].Int(0, kernel - 1);
        if (kernel > Math.Min(before.Rows, before.Columns) + 2 * padding)
            throw layer["kernel"].Fault("is larger than its input");
        After = new(Places(before.Rows), Places(before.Columns), layer["filters"].Int(1, MaxFilters));
        filters = new Dense(layer, (long)kernel * kernel * before.Depth, After.Depth);

        int Places(int side) => (side + 2 * padding - kernel) / stride + 1;
    }

    public Shape After { get; }

    public Span<float> Apply(ReadOnlySpan<float> values, Scratch scratch)
    {
        var outputs = scratch.Take(After.Size);
        var patch = scratch.Take(kernel * kernel * before.Depth);
        var buffer = scratch.Take(filters.Room);
        for (int place = 0; place < After.Rows * After.Columns; place++)
        {
            CopyPatch(values, place / After.Columns * stride - padding, place % After.Columns * stride - padding, patch);
            filters.Apply(patch, buffer)[..After.Depth].CopyTo(outputs[(place * After.Depth)..]);
        }
        return outputs;
    }

    /// <summary>Whatever lies outside the input is 0.</summary>
    void CopyPatch(ReadOnlySpan<float> values, int top, int left, Span<float> patch)
    {
        patch.Clear();
        int first = Math.Max(left, 0), columns = Math.Min(left + kernel, before.Columns) - first, depth = before.Depth;
        for (int row = Math.Max(top, 0); row < Math.Min(top + kernel, before.Rows); row++)
            values.Slice((row * before.Columns + first) * depth, columns * depth)
                .CopyTo(patch[(((row - top) * kernel + first - left) * depth)..]);
    }
}
