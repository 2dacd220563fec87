using Rinkside.Play.Reading;

namespace Rinkside.Play.Model;

/// <summary>Turns a grid into features, by convolutions.</summary>
sealed class GridEncoder
{
    const int ScaledCells = 4; // the file gives the scale of so many

    readonly Scale scale;
    readonly List<Convolution> layers = new();

    public GridEncoder(Entry encoder, Grid grid)
    {
        scale = new Scale(encoder["scale"], ScaledCells * grid.Layers.Length);
        var shape = new Shape(grid.Height, grid.Width, grid.Layers.Length);
        foreach (var layer in encoder["convolutions"].Items())
        {
            layers.Add(new Convolution(layer, shape));
            shape = layers[^1].After;
        }
        Features = shape.Size;
    }

    public int Features { get; }

    public void Encode(ReadOnlySpan<float> cells, Span<float> features, Scratch scratch)
    {
        var values = scratch.Take(cells.Length);
        scale.Apply(cells, values);
        foreach (var layer in layers) values = layer.Apply(values, scratch);
        values[..Features].CopyTo(features);
    }
}
