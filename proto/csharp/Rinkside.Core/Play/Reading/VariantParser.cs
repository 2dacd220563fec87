using System.Globalization;
using System.Text;

namespace Rinkside.Play.Reading;

/// <summary>
/// Reads one value in Godot's text syntax as a dictionary, a list, a string, a double, a bool or null.
/// A constructor of numbers, such as a Vector4, becomes an array of floats. Types of collections are dropped.
/// </summary>
sealed class VariantParser
{
    const int MaxDepth = 64; // a stack overflow cannot be caught

    readonly string text, source;
    int at, depth;

    public VariantParser(string text, int start, string source) => (this.text, at, this.source) = (text, start, source);

    public object? Value()
    {
        if (++depth > MaxDepth) throw Fault("nests too deeply");
        object? value = Peek() switch
        {
            '{' => Dictionary(),
            '[' => List('[', ']'),
            '"' or '&' => String(),
            var first when char.IsLetter(first) => Named(),
            _ => Number(),
        };
        depth--;
        return value;
    }

    Dictionary<string, object?> Dictionary()
    {
        var entries = new Dictionary<string, object?>();
        for (Expect('{'); !Take('}'); Separator('}'))
        {
            string key = String();
            Expect(':');
            entries[key] = Value();
        }
        return entries;
    }

    List<object?> List(char open, char close)
    {
        var items = new List<object?>();
        for (Expect(open); !Take(close); Separator(close)) items.Add(Value());
        return items;
    }

    float[] Floats()
    {
        var numbers = new List<float>(16);
        for (Expect('('); !Take(')'); Separator(')')) numbers.Add((float)Number());
        return numbers.ToArray();
    }

    object? Named()
    {
        int start = at;
        switch (Word().ToString())
        {
            case "true": return true;
            case "false": return false;
            case "null": return null;
            case "Vector4" or "Projection" or "PackedVector4Array": return Floats();
            case "Array" or "Dictionary": return Typed();
        }
        if (Peek() == '(') return List('(', ')'); // such as a PackedStringArray
        at = start;
        return Number();
    }

    /// <summary>The rest of <c>Array[Vector4]([…])</c> or of <c>Dictionary[String, Variant]({…})</c>.</summary>
    object? Typed()
    {
        Expect('[');
        while (!Take(']')) at++;
        Expect('(');
        object? value = Value();
        Expect(')');
        return value;
    }

    double Number()
    {
        var word = Word();
        if (double.TryParse(word, NumberStyles.Float, CultureInfo.InvariantCulture, out double number)) return number;
        return word.ToString() switch
        {
            "inf" => double.PositiveInfinity,
            "-inf" or "inf_neg" => double.NegativeInfinity,
            "" => throw Fault($"has '{Peek()}' where a value should be"),
            var other => throw Fault($"has '{other}' where a number should be"),
        };
    }

    ReadOnlySpan<char> Word()
    {
        Peek();
        int start = at;
        while (at < text.Length && (char.IsLetterOrDigit(text[at]) || text[at] is '_' or '.' or '-' or '+')) at++;
        return text.AsSpan(start, at - start);
    }

    string String()
    {
        Take('&'); // a StringName
        Expect('"');
        var built = new StringBuilder();
        for (char next = Next(); next != '"'; next = Next())
            if (next == '\\') built.Append(Escaped());
            else built.Append(next);
        return built.ToString();
    }

    string Escaped() => Next() switch
    {
        'b' => "\b",
        'f' => "\f",
        'n' => "\n",
        'r' => "\r",
        't' => "\t",
        'u' => Character(digits: 4),
        'U' => Character(digits: 6),
        var other => other.ToString(),
    };

    string Character(int digits)
    {
        var hex = text.AsSpan(at, Math.Min(digits, text.Length - at));
        at += hex.Length;
        if (!int.TryParse(hex, NumberStyles.HexNumber, CultureInfo.InvariantCulture, out int code) || code > 0x10FFFF)
            throw Fault("has an escape that is no character");
        return code <= char.MaxValue ? ((char)code).ToString() : char.ConvertFromUtf32(code);
    }

    void Separator(char close)
    {
        if (Peek() != close) Expect(',');
    }

    void Expect(char wanted)
    {
        if (!Take(wanted)) throw Fault($"has '{Peek()}' where '{wanted}' should be");
    }

    bool Take(char wanted)
    {
        if (Peek() != wanted) return false;
        at++;
        return true;
    }

    /// <summary>The next character after any spaces and comments.</summary>
    char Peek()
    {
        char next = Next();
        for (bool inComment = next == ';'; inComment || char.IsWhiteSpace(next);)
        {
            next = Next();
            inComment = next == ';' || (inComment && next != '\n');
        }
        at--;
        return next;
    }

    char Next() => at < text.Length ? text[at++] : throw Fault("ends too early");

    PolicyException Fault(string fault) =>
        PolicyException.Damaged(source, $"line {1 + text.Take(at).Count(each => each == '\n')} {fault}");
}
