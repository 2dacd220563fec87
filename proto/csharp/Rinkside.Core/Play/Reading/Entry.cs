namespace Rinkside.Play.Reading;

/// <summary>A parsed value and its place in the file. Each accessor checks it, and names that place if it is wrong.</summary>
sealed class Entry
{
    const int MaxSize = 1 << 20;

    readonly object? value;
    readonly string path;

    public Entry(object? value, string source, string path = "") => (this.value, Source, this.path) = (value, source, path);

    public string Source { get; }

    public IEnumerable<string> Keys => Entries.Keys;

    Dictionary<string, object?> Entries => value as Dictionary<string, object?> ?? throw Fault("is not a dictionary");

    public Entry this[string key] => Find(key) ?? throw Child(key, null).Fault("is missing");

    public Entry? Find(string key) => Entries.TryGetValue(key, out object? found) ? Child(key, found) : null;

    /// <summary>The items of a list that the file may leave out.</summary>
    public Entry[] ItemsOf(string key) => Find(key)?.Items() ?? Array.Empty<Entry>();

    public Entry[] Items(int? count = null, int least = 0)
    {
        var items = value as List<object?> ?? throw Fault("is not a list");
        if (items.Count < least || items.Count != (count ?? items.Count))
            throw Fault($"has {items.Count} items, not {count?.ToString() ?? $"at least {least}"}");
        return items.Select((item, at) => new Entry(item, Source, $"{path}[{at}]")).ToArray();
    }

    public string Text() => value as string ?? throw Fault("is not a string");

    public string[] Texts(int least = 0) => Items(least: least).Select(item => item.Text()).ToArray();

    public bool Flag() => value as bool? ?? throw Fault("is neither true nor false");

    public double Number(double least = double.NegativeInfinity, double most = double.PositiveInfinity) =>
        value is double number && least <= number && number <= most ? number : throw Fault("is not a number in its range");

    public int Int(int least = 0, int most = MaxSize) =>
        Number(least, most) is var number && number % 1 == 0 ? (int)number : throw Fault("is not a whole number");

    /// <summary>All the numbers of a list of numbers, vectors or matrices.</summary>
    public float[] Floats(long? count = null)
    {
        var numbers = new List<float>();
        foreach (object? item in value as List<object?> ?? new() { value })
            if (item is float[] several) numbers.AddRange(several);
            else numbers.Add(item is double number ? (float)number : throw Fault("is not a list of numbers"));
        if (numbers.Count != (count ?? numbers.Count)) throw Fault($"has {numbers.Count} numbers, not {count}");
        return numbers.TrueForAll(float.IsFinite) ? numbers.ToArray() : throw Fault("has a number that is not finite");
    }

    public PolicyException Fault(string fault) => PolicyException.Damaged(Source, $"'{path}' {fault}");

    Entry Child(string key, object? child) => new(child, Source, path == "" ? key : $"{path}.{key}");
}
