namespace Rinkside.Play;

/// <summary>One seat's actions, by name. The seat's next decision overwrites them.</summary>
public readonly struct Decision
{
    readonly List<Field> fields;
    readonly float[] values;
    readonly int start;

    internal Decision(List<Field> fields, float[] values, int start = 0) =>
        (this.fields, this.values, this.start) = (fields, values, start);

    /// <summary>A choice's whole number, or an amount.</summary>
    public float this[string action] => values[start + Names.IndexOf("action", action, fields)];

    /// <summary>Every action, in the order of <see cref="Role.Actions"/>.</summary>
    public ReadOnlySpan<float> Values => values.AsSpan(start, fields.Count);
}
