using System;

namespace Earshot
{
    /// <summary>A field's type, numbered as in the format.</summary>
    internal enum FieldType { None, Float, Angle, Rotation, Int, Bool, String, Ref, Int64, UInt64, Float64, LongString, Bytes, List, Map }

    internal enum Axis { None, X, Y, Z }

    /// <summary>One field, as the server describes it.</summary>
    internal sealed class Field
    {
        public Field(string name, FieldType type) => (Name, Type) = (name, type);

        public string Name { get; }

        public FieldType Type { get; }

        /// <summary>The fields of a list's or a map's elements; otherwise null.</summary>
        public Record? Element { get; set; }

        /// <summary>The greatest code, or the greatest length.</summary>
        public uint Max { get; set; }

        /// <summary>The integer that code 0 stands for.</summary>
        public long Least { get; set; }

        public FloatRange Range { get; set; }

        public Axis Axis { get; set; }

        /// <summary>What a shape must have to show it.</summary>
        public Shape Need { get; set; }

        /// <summary>Whether it is predicted and blended.</summary>
        public bool Smooth { get; set; }

        /// <summary>Its words for a client that lacks it, or null for those nearest zero.</summary>
        public uint[]? Default { get; set; }

        /// <summary>Its first word in a state, or its place among the collections.</summary>
        public int Word { get; set; }

        /// <summary>Its place among the record's short strings.</summary>
        public int TextIndex { get; set; }

        public bool IsCollection => Type >= FieldType.LongString;

        /// <summary>How many words of a state it takes.</summary>
        public int Words => Type switch
        {
            FieldType.Rotation => 4,
            FieldType.String => 1 + (((int)Max + 3) / 4),
            FieldType.Ref or FieldType.Int64 or FieldType.UInt64 or FieldType.Float64 => 2,
            _ => IsCollection ? 0 : 1,
        };

        /// <summary>The code of the integer in range that is nearest a value.</summary>
        public uint NearestCode(long value) => value < Least ? 0 : (uint)Math.Min((ulong)(value - Least), Max);
    }
}
