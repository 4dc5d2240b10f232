using System;
using System.Collections.Generic;
using System.Numerics;

namespace Earshot
{
    /// <summary>
    /// A struct that stands for an entity, an event, an input, a message or an element.
    /// <c>earshot generate</c> writes these from a schema.
    /// </summary>
    public interface IRecord
    {
        /// <summary>Names each field. It must make the same calls, in the same order, every time.</summary>
        void Bind(Fields fields);
    }

    /// <summary>
    /// Ties a struct's fields to the server's, by name. Ranges and steps are the server's. A field
    /// that the server lacks reads as <c>absent</c> and is not sent, and one that is hidden reads as zero.
    /// </summary>
    public abstract class Fields
    {
        private Binding binding = null!;
        private int next;

        private protected Fields(bool fills = false) => Fills = fills;

        /// <summary>The server's record for the struct being visited.</summary>
        internal Record Record => binding.Record;

        /// <summary>Whether the visit gives every field its value.</summary>
        private bool Fills { get; }

        /// <summary>Binds a Float.</summary>
        public void Float(string name, ref float value, float absent = 0)
        {
            if (Next(name, FieldType.Float) is Field field) OnFloat(field, ref value);
            else if (Fills) value = absent;
        }

        /// <summary>Binds an Angle, in radians.</summary>
        public void Angle(string name, ref float value, float absent = 0)
        {
            if (Next(name, FieldType.Angle) is Field field) OnAngle(field, ref value);
            else if (Fills) value = absent;
        }

        /// <summary>Binds a Rotation. By default, one that is absent is the identity.</summary>
        public void Rotation(string name, ref Quaternion value, Quaternion? absent = null)
        {
            if (Next(name, FieldType.Rotation) is Field field) OnRotation(field, ref value);
            else if (Fills) value = absent ?? Quaternion.Identity;
        }

        /// <summary>Binds any integer or enum whose range on the server fits.</summary>
        public void Int(string name, ref int value, int absent = 0)
        {
            long wide = value;
            Integer(name, FieldType.Int, ref wide, absent);
            value = (int)wide;
        }

        /// <inheritdoc cref="Int(string, ref int, int)"/>
        public void Int(string name, ref long value, long absent = 0) => Integer(name, FieldType.Int64, ref value, absent);

        /// <inheritdoc cref="Int(string, ref int, int)"/>
        public void Int(string name, ref ulong value, ulong absent = 0)
        {
            long bits = (long)value;
            Integer(name, FieldType.UInt64, ref bits, (long)absent);
            value = (ulong)bits;
        }

        /// <summary>Binds a Float64.</summary>
        public void Double(string name, ref double value, double absent = 0)
        {
            if (Next(name, FieldType.Float64) is Field field) OnDouble(field, ref value);
            else if (Fills) value = absent;
        }

        /// <summary>Binds a Bool.</summary>
        public void Bool(string name, ref bool value, bool absent = false)
        {
            long code = value ? 1 : 0;
            Integer(name, FieldType.Bool, ref code, absent ? 1 : 0);
            value = code != 0;
        }

        /// <summary>Binds a string, short or long. Bytes that are not UTF-8 read as U+FFFD, and null is sent as empty.</summary>
        public void String(string name, ref string value, string absent = "")
        {
            if (Next(name, FieldType.String) is Field field) OnString(field, ref value);
            else if (Fills) value = absent;
        }

        /// <summary>Binds a string as its bytes. A short one is copied each time that it is read.</summary>
        public void String(string name, ref ReadOnlyMemory<byte> value, ReadOnlyMemory<byte> absent = default)
        {
            if (Next(name, FieldType.String) is Field field) OnBytes(field, ref value);
            else if (Fills) value = absent;
        }

        /// <summary>Binds a Ref. It reads as none unless its target is held, or is drawn along with it.</summary>
        public void Ref(string name, ref EntityKey value)
        {
            if (Next(name, FieldType.Ref) is Field field) OnRef(field, ref value);
        }

        /// <summary>Binds Bytes.</summary>
        public void Bytes(string name, ref ReadOnlyMemory<byte> value)
        {
            if (Next(name, FieldType.Bytes) is Field field) OnBytes(field, ref value);
        }

        /// <summary>Binds a List. It is the same memory for as long as it does not change.</summary>
        public void List<T>(string name, ref ReadOnlyMemory<T> value) where T : struct, IRecord => Elements(name, FieldType.List, ref value);

        /// <summary>
        /// Binds a Map, whose key is an int, a long, a ulong or a string. It is the same object
        /// for as long as it does not change. Null is sent as empty.
        /// </summary>
        public void Map<TKey, TValue>(string name, ref IReadOnlyDictionary<TKey, TValue> value) where TKey : notnull where TValue : struct, IRecord
        {
            Binding? element = NextElement<MapEntry<TKey, TValue>>(name, FieldType.Map, out Field? field);
            if (Fills) value = MapEntry<TKey, TValue>.Empty;
            if (element == null) return;
            if (this is Decoder decoder) value = decoder.Map<TKey, TValue>(field!, element);
            else if (this is Encoder encoder) encoder.Map(field!, element, ref value);
        }

        /// <summary>
        /// Gives the range that the game was built with, for the Float of an input that was bound last. A value
        /// beyond the server's range is then an error, unless that is the narrower. Otherwise it is clamped.
        /// </summary>
        public void Range(double lo, double hi)
        {
            if (binding.LastOf(next) is Field field && field.Range.Lo <= lo && field.Range.Hi >= hi) ForbidClamping(field);
        }

        /// <summary>Is the same for an Int, or for the length of a string in bytes.</summary>
        public void Range(long lo, long hi)
        {
            if (binding.LastOf(next) is Field field && field.Least <= lo && field.Least + field.Max >= hi) ForbidClamping(field);
        }

        // Generic methods are not virtual, since an ahead-of-time compiler could not always find their instances.
        internal void Elements<T>(string name, FieldType type, ref ReadOnlyMemory<T> value) where T : struct, IRecord
        {
            Binding? element = NextElement<T>(name, type, out Field? field);
            if (element == null) return;
            if (this is Decoder decoder) value = decoder.List<T>(field!, element);
            else if (this is Encoder encoder) encoder.List(field!, element, ref value);
        }

        /// <summary>Calls the methods below for each field of a struct that the server has too.</summary>
        internal void Visit<T>(Binding by, ref T value) where T : struct, IRecord
        {
            (binding, next) = (by, 0);
            value.Bind(this);
        }

        private protected virtual void OnFloat(Field field, ref float value) { }

        private protected virtual void OnAngle(Field field, ref float value) { }

        private protected virtual void OnRotation(Field field, ref Quaternion value) { }

        private protected virtual void OnInteger(Field field, ref long value, bool unsigned) { }

        private protected virtual void OnDouble(Field field, ref double value) { }

        private protected virtual void OnString(Field field, ref string value) { }

        private protected virtual void OnBytes(Field field, ref ReadOnlyMemory<byte> value) { }

        private protected virtual void OnRef(Field field, ref EntityKey value) { }

        private protected virtual void ForbidClamping(Field field) { }

        private void Integer(string name, FieldType type, ref long value, long absent)
        {
            if (Next(name, type) is Field field) OnInteger(field, ref value, type == FieldType.UInt64);
            else if (Fills) value = absent;
        }

        private Field? Next(string name, FieldType type) => binding.FieldAt(next++, name, type);

        private Binding? NextElement<T>(string name, FieldType type, out Field? field) where T : struct, IRecord
        {
            field = Next(name, type);
            return field == null ? null : binding.ElementAt<T>(next - 1);
        }
    }
}
