namespace Rinkside.Play;

/// <summary>In decisions.</summary>
/// <param name="Delay">From choosing an action until it takes effect.</param>
/// <param name="Hold">The least for which a new action stands.</param>
readonly record struct HumanLimits(int Delay, int Hold);

/// <summary>
/// Keeps one seat to the limits that its policy was trained under. An action is as the network has it:
/// the index of each branch's choice, and then each amount.
/// </summary>
sealed class Limiter
{
    readonly List<Field> fields;
    readonly int hold;
    readonly DelayLine delayed;
    readonly float[] last;
    bool hasChosen;
    int wait;

    /// <param name="fields">The branches, and then the amounts.</param>
    public Limiter(HumanLimits limits, List<Field> fields)
    {
        (this.fields, hold) = (fields, limits.Hold);
        (delayed, last) = (new DelayLine(limits.Delay, fields.Count), new float[fields.Count]);
    }

    /// <summary>Whether a new action may be chosen.</summary>
    public bool IsFree => wait == 0;

    public void Clear()
    {
        (hasChosen, wait) = (false, 0);
        delayed.Clear();
    }

    /// <summary>The last choice as the network sees it: a flag for each choice of each branch, then the amounts.</summary>
    public void WriteInputs(Span<float> inputs)
    {
        inputs.Clear();
        if (!hasChosen) return;
        for (int at = 0, input = 0; at < fields.Count; at++)
        {
            if (fields[at].Whole) inputs[input + (int)last[at]] = 1;
            else inputs[input] = last[at];
            input += fields[at].Whole ? fields[at].Choices : 1;
        }
    }

    /// <summary>Takes the wanted action, which counts only if it is free, and puts the one that is due in its place.</summary>
    public void Advance(Span<float> action)
    {
        if (!IsFree) wait--;
        else if (!hasChosen || !action.SequenceEqual(last)) Change(action);
        last.CopyTo(action);
        delayed.Exchange(action);
    }

    void Change(ReadOnlySpan<float> action)
    {
        action.CopyTo(last);
        (hasChosen, wait) = (true, hold - 1);
    }
}
