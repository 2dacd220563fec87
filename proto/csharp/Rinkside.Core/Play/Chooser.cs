namespace Rinkside.Play;

/// <summary>Turns a network's outputs, which are each branch's logits and then the amounts' means, into actions.</summary>
sealed class Chooser
{
    const double SmallestDraw = 1e-12; // keeps a logarithm finite

    readonly RolePolicy policy;
    readonly List<Field> fields;
    readonly bool[] unbounded; // for each amount
    readonly int branches, logits;
    readonly Random random;

    /// <param name="fields">The actions in the game's order, in which branches and amounts may alternate.</param>
    public Chooser(RolePolicy policy, List<Field> fields, Random random)
    {
        (this.policy, this.fields, this.random) = (policy, fields, random);
        unbounded = fields.Where(field => !field.Whole).Select(field => policy.Unbounded.Contains(field.Name)).ToArray();
        (branches, logits) = (fields.Count(field => field.Whole), fields.Sum(field => field.Choices));
    }

    /// <summary>Gumbel noise for each logit, whose largest is then a sample, and normal noise for each mean.</summary>
    public void AddNoise(Span<float> outputs, float temperature)
    {
        for (int at = 0; at < logits; at++) outputs[at] -= temperature * (float)Math.Log(-Math.Log(Draw()));
        for (int at = 0; at < policy.Deviations.Length; at++)
            outputs[logits + at] += temperature * policy.Deviations[at] * Normal();
    }

    /// <param name="allowed">The mask, or nothing.</param>
    /// <param name="chosen">Takes the index of each branch's choice, and then each amount on the network's scale.</param>
    public void Choose(ReadOnlySpan<float> outputs, ReadOnlySpan<float> allowed, Span<float> chosen)
    {
        for (int at = 0, logit = 0; at < branches; at++)
        {
            var branch = policy.Role.Actions[at];
            chosen[at] = Best(branch, outputs, allowed, logit);
            logit += branch.Choices;
        }
        for (int at = 0; at < unbounded.Length; at++)
            chosen[branches + at] = unbounded[at] ? outputs[logits + at] : Math.Clamp(outputs[logits + at], -1, 1);
    }

    /// <summary>Puts what was chosen into the game's own order and numbers.</summary>
    public void Translate(ReadOnlySpan<float> chosen, Span<float> actions)
    {
        for (int at = 0, branch = 0, amount = 0; at < fields.Count; at++)
        {
            var field = fields[at];
            actions[at] = field.Whole
                ? field.Low + chosen[branch++]
                : Amount(field, chosen[branches + amount], unbounded[amount++]);
        }
    }

    static int Best(Field branch, ReadOnlySpan<float> outputs, ReadOnlySpan<float> allowed, int start)
    {
        int best = -1;
        for (int at = start, end = start + branch.Choices; at < end; at++)
            if ((allowed.IsEmpty || allowed[at] != 0) && (best < 0 || outputs[at] > outputs[best])) best = at;
        if (best < 0) throw new InvalidOperationException($"every choice of '{branch.Name}' is forbidden");
        return best - start;
    }

    static float Amount(Field field, float mean, bool isUnbounded)
    {
        double half = ((double)field.High - field.Low) / 2;
        double value = isUnbounded ? Math.Clamp(0, field.Low, field.High) + mean : field.Low + half + half * mean;
        return (float)Math.Clamp(value, field.Low, field.High);
    }

    double Draw() => Math.Max(random.NextDouble(), SmallestDraw);

    /// <summary>By the Box–Muller transform.</summary>
    float Normal() => (float)(Math.Sqrt(-2 * Math.Log(Draw())) * Math.Cos(2 * Math.PI * Draw()));
}
