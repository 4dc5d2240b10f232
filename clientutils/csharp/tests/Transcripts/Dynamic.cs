using System.Numerics;
using System.Runtime.CompilerServices;
using System.Text;
using System.Text.Unicode;

namespace Earshot.Tests;

/// <summary>One field's value, of whichever type.</summary>
internal struct Cell
{
    public float Float;
    public Quaternion Rotation;
    public long Signed;
    public ulong Unsigned;
    public double Double;
    public bool Bool;
    public EntityKey Key;
    public ReadOnlyMemory<byte> Bytes;
    public ReadOnlyMemory<Dynamic> Elements;
}

/// <summary>
/// A struct whose fields are those of a description, so that a transcript's definitions go
/// through the same calls as a generated struct's.
/// </summary>
internal struct Dynamic : IRecord
{
    /// <summary>The client's own record for each of a server's.</summary>
    private static readonly ConditionalWeakTable<Record, Record> Own = [];

    public Cell[]? Cells;

    /// <summary>Says what a struct that is bound to a record of the server's has for fields.</summary>
    public static void Pair(Record? theirs, Record? own)
    {
        if (theirs == null || own == null) return;
        Own.AddOrUpdate(theirs, own);
        foreach (Field field in own.Fields) Pair(theirs.Fields.FirstOrDefault(f => f.Name == field.Name)?.Element, field.Element);
    }

    public void Bind(Fields fields)
    {
        Record own = Own.TryGetValue(fields.Record, out Record? paired) ? paired : throw new InvalidOperationException($"{fields.Record.Name} was not paired");
        Cells ??= new Cell[own.Fields.Count];
        for (int i = 0; i < Cells.Length; i++) Bind(fields, own.Fields[i], own.Defaults.AsSpan(own.Fields[i].IsCollection ? 0 : own.Fields[i].Word), ref Cells[i]);
    }

    private static void Bind(Fields fields, Field field, ReadOnlySpan<uint> absent, ref Cell cell)
    {
        string name = field.Name;
        switch (field.Type)
        {
            case FieldType.Float: fields.Float(name, ref cell.Float, field.Range.Decode(absent[0])); break;
            case FieldType.Angle: fields.Angle(name, ref cell.Float, Directions.DecodeAngle(absent[0], field.Max)); break;
            case FieldType.Rotation: fields.Rotation(name, ref cell.Rotation, Directions.DecodeRotation(absent, field.Max)); break;
            case FieldType.Int: fields.Int(name, ref cell.Signed, field.Least + absent[0]); break;
            case FieldType.Int64: fields.Int(name, ref cell.Signed, Wide(absent)); break;
            case FieldType.UInt64: fields.Int(name, ref cell.Unsigned, (ulong)Wide(absent)); break;
            case FieldType.Float64: fields.Double(name, ref cell.Double, BitConverter.Int64BitsToDouble(Wide(absent))); break;
            case FieldType.Bool: fields.Bool(name, ref cell.Bool, absent[0] == 1); break;
            case FieldType.Ref: fields.Ref(name, ref cell.Key); break;
            case FieldType.Bytes: fields.Bytes(name, ref cell.Bytes); break;
            case FieldType.String: BindString(fields, name, ref cell.Bytes, Lane.Text(absent, 0).ToArray()); break;
            case FieldType.LongString: BindString(fields, name, ref cell.Bytes, []); break;
            case FieldType.List: fields.List(name, ref cell.Elements); break;
            case FieldType.Map when field.Element!.Fields[0].Type == FieldType.UInt64: BindMap(fields, name, ref cell.Elements, key => key.Unsigned); break;
            case FieldType.Map when field.Element!.Fields[0].Type is FieldType.Int or FieldType.Int64: BindMap(fields, name, ref cell.Elements, key => key.Signed); break;
            default: BindMap(fields, name, ref cell.Elements, key => Encoding.UTF8.GetString(key.Bytes.Span)); break;
        }
        if (field.Type == FieldType.Float) fields.Range(field.Range.Lo, field.Range.Hi);
        if (field.Type is FieldType.Int or FieldType.String) fields.Range(field.Least, field.Least + field.Max);
    }

    /// <summary>A transcript's strings are bytes. Each is read both as those and as a string, and is sent as a string if it is UTF-8.</summary>
    private static void BindString(Fields fields, string name, ref ReadOnlyMemory<byte> bytes, byte[] absent)
    {
        string text = Encoding.UTF8.GetString(bytes.Span);
        bool[] asText = [fields is not Encoder || Utf8.IsValid(bytes.Span), fields is Encoder && Utf8.IsValid(bytes.Span)];
        foreach (bool choice in asText)
        {
            if (choice) fields.String(name, ref text, Encoding.UTF8.GetString(absent));
            else fields.String(name, ref bytes, absent);
        }
        if (fields is Decoder) Check.Equal(Encoding.UTF8.GetString(bytes.Span), text);
    }

    /// <summary>Likewise a map is both its entries and a dictionary, which could not tell apart keys that are not UTF-8.</summary>
    private static void BindMap<TKey>(Fields fields, string name, ref ReadOnlyMemory<Dynamic> entries, Func<Cell, TKey> keyOf) where TKey : notnull
    {
        Dictionary<TKey, Dynamic> ByKey(IEnumerable<Dynamic> all) => all.Reverse().DistinctBy(e => keyOf(e.Cells![0])).ToDictionary(e => keyOf(e.Cells![0]));
        bool asDictionary = fields is Encoder && entries.ToArray().All(e => Utf8.IsValid(e.Cells![0].Bytes.Span));
        IReadOnlyDictionary<TKey, Dynamic> map = ByKey(asDictionary ? entries.ToArray() : []);
        if (asDictionary) entries = default;
        fields.Elements(name, FieldType.Map, ref entries);
        fields.Map(name, ref map);
        if (fields is not Decoder) return;
        Dictionary<TKey, Dynamic> want = ByKey(entries.ToArray());
        Check.Equal(want.Count, map.Count);
        foreach ((TKey key, Dynamic value) in want) Check.True(value.Cells!.Select(Plain).SequenceEqual(map[key].Cells!.Select(Plain)));
    }

    private static Cell Plain(Cell cell) => cell with { Bytes = default, Elements = default };

    private static long Wide(ReadOnlySpan<uint> words) => words[0] | ((long)words[1] << 32);
}
