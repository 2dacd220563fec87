namespace Rinkside.Play;

/// <summary>Gives back each decision some decisions later. The first has no earlier ones to wait behind.</summary>
sealed class DelayLine
{
    readonly float[] queue; // oldest first
    bool isEmpty = true;

    public DelayLine(int decisions, int width) => (Decisions, queue) = (decisions, new float[(decisions + 1) * width]);

    public int Decisions { get; }

    public void Clear() => isEmpty = true;

    /// <summary>Takes the newest actions, and puts those that are due in their place.</summary>
    public void Exchange(Span<float> actions)
    {
        int width = actions.Length;
        queue.AsSpan(width).CopyTo(queue);
        for (int at = isEmpty ? 0 : queue.Length - width; at < queue.Length; at += width) actions.CopyTo(queue.AsSpan(at));
        queue.AsSpan(0, width).CopyTo(actions);
        isEmpty = false;
    }
}
