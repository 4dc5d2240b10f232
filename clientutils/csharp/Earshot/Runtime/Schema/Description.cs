using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;

namespace Earshot
{
    /// <summary>Reads a schema, which is a peer's input, and holds it to every rule and limit.</summary>
    internal static class Description
    {
        public const int MaxBytes = 1 << 20;
        public const int MaxPayload = 1 << 26;
        /// <summary>The most records in a list, and fields in a record.</summary>
        public const int MaxCount = 256;
        public const int LayoutVersion = 1;

        private const int MaxDepth = 4;
        private const int MaxString = 32767;
        private const int MaxLength = 1 << 18;

        private delegate T ItemReader<T>(ref BitReader reader);

        /// <summary>Reads what follows the version of the layout. It is sound only if the reader is still OK.</summary>
        public static Schema Read(ref BitReader reader)
        {
            var schema = new Schema
            {
                Version = (uint)reader.LongCount(0, uint.MaxValue),
                OldestVersion = (uint)reader.LongCount(0, uint.MaxValue),
                Kinds = ReadList(ref reader, ReadKind, kind => kind),
                Events = ReadList(ref reader, ReadEvent, e => e.Record),
                Input = reader.Flag() ? ReadPublic(ref reader) : null,
                Calls = ReadList(ref reader, ReadCall, call => call.Record),
                Payloads = ReadList(ref reader, ReadPayload, payload => payload.Header),
            };
            if (schema.Input?.Collections.Length > 0) reader.Fail("the input has a collection");
            (schema.XBounds, schema.ZBounds) = (Bounds(schema, Axis.X), Bounds(schema, Axis.Z));
            return schema;
        }

        private static (double, double) Bounds(Schema schema, Axis axis)
        {
            List<FloatRange> ranges = schema.Kinds.SelectMany(kind => kind.Fields).Where(f => f.Axis == axis).Select(f => f.Range).ToList();
            return ranges.Count == 0 ? default : (ranges.Min(range => range.Lo), ranges.Max(range => range.Hi));
        }

        private static List<T> ReadList<T>(ref BitReader reader, ItemReader<T> read, Func<T, Record> record)
        {
            var items = new List<T>();
            for (int n = reader.Count(0, MaxCount); n > 0 && reader.Ok; n--) items.Add(read(ref reader));
            if (Repeats(items.Select(item => record(item).Name))) reader.Fail("two records have one name");
            return items;
        }

        private static bool Repeats<T>(IEnumerable<T> items) => !items.All(new HashSet<T>().Add);

        private static EventDescription ReadEvent(ref BitReader reader) => new(ReadPublic(ref reader), reader.Flag());

        private static CallDescription ReadCall(ref BitReader reader) => new(ReadPublic(ref reader), reader.Flag() ? ReadPublic(ref reader) : null);

        private static PayloadDescription ReadPayload(ref BitReader reader)
        {
            var payload = new PayloadDescription(ReadPublic(ref reader), reader.Flag(), reader.Count(0, MaxPayload));
            if (payload.MaxBytes == 0 || payload.Header.Refs.Length > 0) reader.Fail("a payload has no bytes, or has a Ref");
            return payload;
        }

        private static Record ReadKind(ref BitReader reader) => ReadFields(ref reader, ReadName(ref reader), 0, kind: true);

        private static Record ReadPublic(ref BitReader reader) => ReadFields(ref reader, ReadName(ref reader), 0, kind: false);

        /// <summary>A name that is not UTF-8 gets a lone surrogate for each high byte, so that names stay distinct.</summary>
        private static string ReadName(ref BitReader reader)
        {
            byte[] bytes = reader.Name();
            string name = Encoding.UTF8.GetString(bytes);
            return Encoding.UTF8.GetBytes(name).SequenceEqual(bytes) ? name : new string(bytes.Select(b => (char)(b < 0x80 ? b : 0xDC00 + b)).ToArray());
        }

        private static Record ReadFields(ref BitReader reader, string name, int depth, bool kind)
        {
            var fields = new List<Field>();
            for (int n = reader.Count(0, MaxCount); n > 0 && reader.Ok; n--) fields.Add(ReadField(ref reader, depth));
            List<Axis> axes = fields.Select(f => f.Axis).Where(axis => axis != Axis.None).ToList();
            if (Repeats(fields.Select(f => f.Name))) reader.Fail($"two fields of {name} have one name");
            if (!kind && fields.Any(f => f.Axis != Axis.None || f.Need != Shape.None)) reader.Fail($"{name} is no kind, and has an axis or a private field");
            if (Repeats(axes) || (axes.Count > 0 && !(axes.Contains(Axis.X) && axes.Contains(Axis.Z)))) reader.Fail($"the axes of {name} are not a position");
            if (fields.Count(f => f.Type == FieldType.Ref) > (depth == 0 ? Record.MaxRefs : 0)) reader.Fail($"{name} has too many Refs");
            // Each level is bounded before the next multiplies it, so no size overflows.
            var record = new Record(name, reader.Ok ? fields : new List<Field>());
            if (record.MaxBytes > MaxBytes || record.Footprint > Record.MaxFootprint) reader.Fail($"{name} is too large");
            return record;
        }

        private static Field ReadField(ref BitReader reader, int depth)
        {
            var field = new Field(ReadName(ref reader), (FieldType)reader.Read(4));
            if (!ReadParameters(ref reader, field, depth)) reader.Fail($"the type of {field.Name} is faulty");
            field.Axis = (Axis)reader.Read(2);
            field.Need = (Shape)(reader.AtMost(reader.Read(2), 2) * (int)Shape.Owned);
            field.Smooth = !reader.Flag() && field.Type <= FieldType.Rotation;
            bool hasDefault = reader.Flag();
            reader.Spend(1024 + (16L * field.Words));
            if (field.Axis != Axis.None && (field.Type != FieldType.Float || field.Need != Shape.None)) reader.Fail($"{field.Name} cannot be an axis");
            if (hasDefault && (field.IsCollection || field.Type == FieldType.Ref)) reader.Fail($"{field.Name} cannot have a default");
            if (hasDefault && reader.Ok)
            {
                var alone = new Record("", new List<Field> { field });
                field.Default = new uint[field.Words];
                alone.ReadState(ref reader, field.Default, Shape.All);
            }
            return field;
        }

        private static bool ReadParameters(ref BitReader reader, Field field, int depth)
        {
            switch (field.Type)
            {
                case FieldType.Float:
                    FloatRange? range = FloatRange.Create(ReadDouble(ref reader), ReadDouble(ref reader), ReadDouble(ref reader));
                    field.Range = range.GetValueOrDefault();
                    field.Max = field.Range.Max;
                    return range.HasValue;
                case FieldType.Angle or FieldType.Rotation:
                    int width = (int)reader.Read(5);
                    field.Max = (1U << width) - 1;
                    return width is >= 2 and <= 24;
                case FieldType.Int:
                    field.Least = Bits.Unzigzag(reader.Golomb(0));
                    field.Max = (uint)reader.LongCount(0, uint.MaxValue);
                    return field.Least <= long.MaxValue - field.Max;
                case FieldType.Bool:
                    field.Max = 1;
                    return true;
                case FieldType.Ref or FieldType.Int64 or FieldType.UInt64 or FieldType.Float64:
                    return true;
                case FieldType.String:
                    field.Max = (uint)reader.Count(0, MaxString);
                    return field.Max > 0;
                case FieldType.LongString or FieldType.Bytes or FieldType.List or FieldType.Map when depth < MaxDepth:
                    field.Max = (uint)reader.Count(0, MaxLength);
                    if (field.Type >= FieldType.List) field.Element = ReadFields(ref reader, field.Name, depth + 1, kind: false);
                    return field.Max > 0 && (field.Type != FieldType.Map || StartsWithKey(field.Element!));
                default:
                    return false;
            }
        }

        private static bool StartsWithKey(Record element) =>
            element.Fields.Count > 0 && element.Fields[0].Type is FieldType.Int or FieldType.Int64 or FieldType.UInt64 or FieldType.String or FieldType.LongString;

        private static double ReadDouble(ref BitReader reader) => BitConverter.Int64BitsToDouble((long)reader.ReadWide(64));
    }
}
