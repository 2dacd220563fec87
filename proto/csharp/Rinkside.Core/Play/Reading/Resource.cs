using System.Text.RegularExpressions;

namespace Rinkside.Play.Reading;

/// <summary>Finds a policy's dictionary in the text of a Godot resource.</summary>
static class Resource
{
    // Either the property, whatever else the editor has saved around it, or the dictionary on its own.
    static readonly Regex Start = new(@"\A\uFEFF?\s*(?=\{)|^metadata/_rinkside\s*=", RegexOptions.Multiline);

    public static Entry Metadata(string text, string source)
    {
        if (Start.Match(text) is { Success: true } found)
        {
            object? value = new VariantParser(text, found.Index + found.Length, source).Value();
            if (value is Dictionary<string, object?> entries && entries.ContainsKey("rinkside_format"))
                return new Entry(value, source);
        }
        throw new PolicyException($"{source} is not a text resource from `rinkside export --godot`");
    }
}
