using System.Globalization;
using System.Numerics;
using System.Text;

namespace Earshot.Tests;

/// <summary>Values as a transcript writes them.</summary>
internal static class Values
{
    public static string Join(params string[] words) => string.Join(' ', words.Where(word => word.Length > 0));

    public static string Format(Record record, Dynamic value) => string.Join(' ', record.Fields.Select((field, i) => Format(field, value.Cells![i])));

    /// <summary>Writes a number as JavaScript does.</summary>
    public static string Format(double value)
    {
        if (value == 0) return "0";
        if (value < 0) return "-" + Format(-value);
        string[] parts = value.ToString("R", CultureInfo.InvariantCulture).Split('E'), halves = parts[0].Split('.');
        string all = string.Concat(halves), digits = all.Trim('0');
        int point = halves[0].Length - (all.Length - all.TrimStart('0').Length) + (parts.Length > 1 ? int.Parse(parts[1], CultureInfo.InvariantCulture) : 0);
        if (point is > 21 or <= -6) return $"{digits[0]}{(digits.Length > 1 ? "." : "")}{digits[1..]}e{(point > 0 ? "+" : "")}{point - 1}";
        if (point <= 0) return "0." + new string('0', -point) + digits;
        return point < digits.Length ? digits.Insert(point, ".") : digits.PadRight(point, '0');
    }

    public static string Hex(ReadOnlySpan<byte> bytes) => string.Concat(bytes.ToArray().Select(b => $"{b:x2}"));

    public static string Quote(ReadOnlySpan<byte> bytes)
    {
        var text = new StringBuilder("\"");
        foreach (byte b in bytes)
        {
            if (b is <= (byte)' ' or > (byte)'~' or (byte)'"' or (byte)'\\') text.Append(CultureInfo.InvariantCulture, $"\\x{b:x2}");
            else text.Append((char)b);
        }
        return text.Append('"').ToString();
    }

    private static string Format(Field field, Cell cell) => field.Type switch
    {
        FieldType.Float or FieldType.Angle => Format(cell.Float),
        FieldType.Float64 => Format(cell.Double),
        FieldType.Rotation => $"{Format(cell.Rotation.X)},{Format(cell.Rotation.Y)},{Format(cell.Rotation.Z)},{Format(cell.Rotation.W)}",
        FieldType.Int or FieldType.Int64 => $"{cell.Signed}",
        FieldType.UInt64 => $"{cell.Unsigned}",
        FieldType.Bool => cell.Bool ? "true" : "false",
        FieldType.Ref => cell.Key.ToString(),
        FieldType.List => Format(field.Element!, cell.Elements.ToArray()),
        FieldType.Map => Format(field.Element!, cell.Elements.ToArray().Reverse().DistinctBy(Order).OrderBy(Order, StringComparer.Ordinal)),
        _ => Quote(cell.Bytes.Span),
    };

    private static string Format(Record element, IEnumerable<Dynamic> elements) => $"[{string.Concat(elements.Select(e => $"{{{Format(element, e)}}}"))}]";

    /// <summary>A text that sorts as an entry's key does.</summary>
    private static string Order(Dynamic entry) =>
        $"{(ulong)(entry.Cells![0].Signed ^ long.MinValue):x16}{entry.Cells[0].Unsigned:x16}{Convert.ToHexString(entry.Cells[0].Bytes.Span)}";
}

/// <summary>Reads values from a step.</summary>
internal sealed class Scanner(string text)
{
    private int at;

    public Dynamic Record(Record record) => new() { Cells = record.Fields.Select(Cell).ToArray() };

    public byte[] Quoted()
    {
        string quoted = Take('"') ? text[at..text.IndexOf('"', at)] : throw new FormatException($"no string at {at} of {text}");
        at += quoted.Length + 1;
        string[] parts = quoted.Split("\\x");
        return [.. Encoding.ASCII.GetBytes(parts[0]), .. parts.Skip(1).SelectMany(part => Convert.FromHexString(part[..2]).Concat(Encoding.ASCII.GetBytes(part[2..])))];
    }

    private Cell Cell(Field field) => field.Type switch
    {
        FieldType.Float or FieldType.Angle => new() { Float = (float)Next<double>() },
        FieldType.Float64 => new() { Double = Next<double>() },
        FieldType.Rotation => new() { Rotation = new Quaternion((float)Next<double>(), (float)Next<double>(), (float)Next<double>(), (float)Next<double>()) },
        FieldType.Int or FieldType.Int64 => new() { Signed = Next<long>() },
        FieldType.UInt64 => new() { Unsigned = Next<ulong>() },
        FieldType.Bool => new() { Bool = Next<bool>() },
        FieldType.Ref => new() { Key = new EntityKey(Next<uint>(), Next<ushort>()) },
        FieldType.List or FieldType.Map => new() { Elements = Elements(field.Element!) },
        _ => new() { Bytes = Quoted() },
    };

    private Dynamic[] Elements(Record element)
    {
        List<Dynamic> elements = [];
        Check.True(Take('['));
        while (Take('{'))
        {
            elements.Add(Record(element));
            Check.True(Take('}'));
        }
        Check.True(Take(']'));
        return [.. elements];
    }

    private T Next<T>() where T : IParsable<T>
    {
        _ = Take(',') || Take(':');
        int start = at;
        while (at < text.Length && text[at] is not (' ' or ',' or ':' or '}')) at++;
        return T.Parse(text[start..at], CultureInfo.InvariantCulture);
    }

    private bool Take(char wanted)
    {
        while (at < text.Length && text[at] == ' ') at++;
        if (at == text.Length || text[at] != wanted) return false;
        at++;
        return true;
    }
}
