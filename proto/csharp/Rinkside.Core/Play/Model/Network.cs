using Rinkside.Play.Reading;

namespace Rinkside.Play.Model;

/// <summary>
/// One role's network. Its features are the scaled flat list, each grid's, each list's and the
/// memory. Reading it checks every size, so that running it cannot fail.
/// </summary>
sealed class Network
{
    readonly Scale scale;
    readonly GridEncoder[] grids;
    readonly EntityEncoder[] lists;
    readonly Gru? gru;
    readonly List<Dense> hidden = new();
    readonly Linear head;
    readonly int seen; // the features before the memory

    public Network(Entry file, Role role, int flatWidth)
    {
        scale = new Scale(file["scale"], flatWidth);
        grids = role.Grids.Select(grid => new GridEncoder(file["encoders"][grid.Name], grid)).ToArray();
        lists = role.Entities.Select(list => new EntityEncoder(file["encoders"][list.Name], list, flatWidth)).ToArray();
        seen = flatWidth + grids.Sum(grid => grid.Features) + lists.Sum(list => list.Features);
        MemorySize = file.Find("memory")?.Int() ?? 0;
        if (MemorySize > 0) gru = new Gru(file["gru"], seen, MemorySize);

        var layers = file["layers"].Items(least: 1);
        int width = seen + MemorySize;
        foreach (var layer in layers[..^1])
        {
            hidden.Add(new Dense(layer, width));
            width = hidden[^1].Outputs;
        }
        head = new Linear(layers[^1], width, role.Actions.Sum(field => field.Whole ? field.Choices : 1));
    }

    public int MemorySize { get; }

    /// <summary>Advances the memory, and returns the logits and the means, which lie in the scratch memory.</summary>
    public Span<float> Run(ReadOnlySpan<float> flat, View view, Span<float> memory, Scratch scratch)
    {
        scratch.Reset();
        var values = scratch.Take(seen + MemorySize);
        Encode(flat, view, values, scratch);
        gru?.Advance(values, memory, scratch);
        memory.CopyTo(values[seen..]);
        foreach (var layer in hidden) values = layer.Apply(values, scratch.Take(layer.Room));
        return head.Apply(values, scratch);
    }

    void Encode(ReadOnlySpan<float> flat, View view, Span<float> features, Scratch scratch)
    {
        var scaled = scratch.Take(flat.Length);
        scale.Apply(flat, scaled);
        scaled.CopyTo(features);
        var rest = features[flat.Length..];
        for (int at = 0; at < grids.Length; at++)
        {
            grids[at].Encode(view.Cells[at], rest, scratch);
            rest = rest[grids[at].Features..];
        }
        for (int at = 0; at < lists.Length; at++)
        {
            lists[at].Encode(view.Present(at), scaled, rest, scratch);
            rest = rest[lists[at].Features..];
        }
    }
}
