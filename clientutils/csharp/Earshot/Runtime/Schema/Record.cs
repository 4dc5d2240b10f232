using System;
using System.Collections.Generic;
using System.Linq;

namespace Earshot
{
    /// <summary>A named list of fields, as the server describes it.</summary>
    internal sealed class Record
    {
        public const int MaxRefs = 8;
        /// <summary>The most bytes of memory that one value may need.</summary>
        public const int MaxFootprint = 1 << 24;

        /// <summary>Lays out the fields, and tells each its place.</summary>
        public Record(string name, List<Field> fields)
        {
            Name = name;
            Fields = fields.AsReadOnly();
            Refs = fields.Where(f => f.Type == FieldType.Ref).ToArray();
            Collections = fields.Where(f => f.IsCollection).ToArray();
            for (int i = 0; i < Refs.Length; i++) Refs[i].Need |= (Shape)((int)Shape.FirstRef << i);
            var lanes = new List<Lane>();
            foreach (Field field in fields.Where(f => !f.IsCollection))
            {
                field.Word = Words;
                Words += field.Words;
                AddLanes(lanes, field);
                if (field.Type == FieldType.String) field.TextIndex = Texts++;
            }
            Lanes = lanes.ToArray();
            MaxBits = lanes.Sum(lane => lane.Width + (lane.IsText ? 8 * lane.Max : 0));
            Footprint = 4 * Words;
            for (int i = 0; i < Collections.Length; i++)
            {
                Field field = Collections[i];
                field.Word = i;
                MaxBits += 7 + (2 * Bits.Length(field.Max + 1)) + (field.Max * (field.Element?.MaxBits ?? 8));
                Footprint += Collection.Overhead + (field.Max * Math.Max(field.Element?.Footprint ?? 1, 1));
            }
            Lossy = fields.Any(f => f.Type <= FieldType.Rotation || f.Element is { Lossy: true });
            Defaults = new uint[Words];
            foreach (Field field in fields) SetDefault(field);
        }

        public string Name { get; }

        public IReadOnlyList<Field> Fields { get; }

        public Lane[] Lanes { get; }

        public Field[] Refs { get; }

        public Field[] Collections { get; }

        /// <summary>The length of a state.</summary>
        public int Words { get; }

        /// <summary>How many short strings it has.</summary>
        public int Texts { get; }

        /// <summary>Whether rounding can change a value.</summary>
        public bool Lossy { get; }

        /// <summary>The state that stands for fields which the client lacks.</summary>
        public uint[] Defaults { get; }

        /// <summary>The most bits that a value takes on the wire.</summary>
        public long MaxBits { get; }

        public long MaxBytes => (MaxBits + 7) / 8;

        /// <summary>The most bytes that a value takes in memory.</summary>
        public long Footprint { get; }

        public static EntityKey Target(ReadOnlySpan<uint> state, Field reference) => new(state[reference.Word], (ushort)state[reference.Word + 1]);

        public bool ShowsCollections(Shape shape)
        {
            foreach (Field field in Collections)
            {
                if (shape.Has(field.Need)) return true;
            }
            return false;
        }

        /// <summary>Reads each lane that a shape shows, whole, and zeroes the rest.</summary>
        public void ReadState(ref BitReader reader, Span<uint> state, Shape shape)
        {
            state.Clear();
            foreach (ref readonly Lane lane in Lanes.AsSpan())
            {
                if (shape.Has(lane.Need)) lane.ReadWhole(ref reader, state);
            }
        }

        public void WriteState(BitWriter writer, ReadOnlySpan<uint> state, Shape shape)
        {
            foreach (ref readonly Lane lane in Lanes.AsSpan())
            {
                if (shape.Has(lane.Need)) lane.WriteWhole(writer, state);
            }
        }

        private static void AddLanes(List<Lane> lanes, Field field)
        {
            switch (field.Type)
            {
                case FieldType.Rotation:
                    lanes.Add(new Lane(field, field.Word, 3));
                    for (int i = 1; i < 4; i++) lanes.Add(new Lane(field, field.Word + i, field.Max, field.Smooth));
                    break;
                case FieldType.Ref:
                    lanes.Add(new Lane(field, field.Word, EntityKey.MaxIndex));
                    lanes.Add(new Lane(field, field.Word + 1, ushort.MaxValue));
                    break;
                case FieldType.Int64 or FieldType.UInt64 or FieldType.Float64:
                    lanes.Add(new Lane(field, field.Word, uint.MaxValue));
                    lanes.Add(new Lane(field, field.Word + 1, uint.MaxValue));
                    break;
                default:
                    lanes.Add(new Lane(field, field.Word, field.Max, field.Smooth));
                    break;
            }
        }

        private void SetDefault(Field field)
        {
            if (field.Default != null) field.Default.CopyTo(Defaults, field.Word);
            else if (field.Type == FieldType.Float) Defaults[field.Word] = field.Range.Encode(0);
            else if (field.Type == FieldType.Int) Defaults[field.Word] = field.NearestCode(0);
            else if (field.Type == FieldType.Rotation) Directions.EncodeRotation(default, field.Max, Defaults.AsSpan(field.Word));
        }
    }
}
