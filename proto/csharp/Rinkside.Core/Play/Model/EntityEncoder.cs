using Rinkside.Play.Reading;

namespace Rinkside.Play.Model;

/// <summary>
/// Turns a list into features: the maximum, and the sum over 1 more than the number of entities, of
/// relu(second(relu(first(entity) + context(observations)))).
/// </summary>
sealed class EntityEncoder
{
    readonly Scale scale;
    readonly Linear first;
    readonly Linear? context;
    readonly Dense second;
    readonly int width;

    public EntityEncoder(Entry encoder, Entities list, int observations)
    {
        width = list.Features.Length;
        scale = new Scale(encoder["scale"], width);
        first = new Linear(encoder["first"], width);
        context = encoder.Find("context") is { } layer ? new Linear(layer, observations, first.Outputs) : null;
        second = new Dense(encoder["second"], first.Outputs);
    }

    public int Features => 2 * second.Outputs;

    /// <param name="rows">For each entity a 1, and then its features.</param>
    /// <param name="features">All zeros.</param>
    public void Encode(ReadOnlySpan<float> rows, ReadOnlySpan<float> observations, Span<float> features, Scratch scratch)
    {
        var shared = context == null ? Span<float>.Empty : context.Apply(observations, scratch);
        Span<float> entity = scratch.Take(width), hidden = scratch.Take(first.Room), buffer = scratch.Take(second.Room);
        Span<float> highest = features[..second.Outputs], sums = features[second.Outputs..Features];
        int count = rows.Length / (1 + width);
        for (int row = 0; row < count; row++)
        {
            scale.Apply(rows.Slice(row * (1 + width) + 1, width), entity);
            first.Apply(entity, hidden);
            for (int at = 0; at < shared.Length; at++) hidden[at] += shared[at];
            Dense.Rectify(hidden);
            Pool(second.Apply(hidden, buffer), highest, sums);
        }
        foreach (ref float sum in sums) sum /= count + 1;
    }

    static void Pool(ReadOnlySpan<float> values, Span<float> highest, Span<float> sums)
    {
        for (int at = 0; at < values.Length; at++)
        {
            highest[at] = Math.Max(highest[at], values[at]);
            sums[at] += values[at];
        }
    }
}
