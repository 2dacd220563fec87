namespace Rinkside;

/// <summary>Finds a name in a short list without allocating, or says which names there are.</summary>
static class Names
{
    public static int IndexOf(string kind, string name, List<Field> fields) =>
        IndexOf(kind, name, fields, field => field.Name);

    public static int IndexOf<T>(string kind, string name, List<T> items, Func<T, string> nameOf)
    {
        for (int index = 0; index < items.Count; index++)
            if (nameOf(items[index]) == name) return index;
        string hint = items.Count > 0 ? $"choose from: {string.Join(", ", items.Select(nameOf))}" : "there is none";
        throw new ArgumentException($"unknown {kind} '{name}'; {hint}");
    }
}
