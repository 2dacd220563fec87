namespace Rinkside.Play.Model;

/// <summary>Memory for one decision's intermediate values. Once it has grown to fit, nothing is allocated.</summary>
sealed class Scratch
{
    float[] buffer = Array.Empty<float>();
    int used;

    /// <summary>Takes back all that it has lent.</summary>
    public void Reset() => used = 0;

    /// <summary>So many zeros, and as many more as fill the last four.</summary>
    public Span<float> Take(int count)
    {
        count = Linear.Padded(count);
        // Earlier loans keep the old buffer alive, so nothing needs copying.
        if (used + count > buffer.Length) buffer = new float[2 * (used + count)];
        var loan = buffer.AsSpan(used, count);
        used += count;
        loan.Clear();
        return loan;
    }
}
