using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using System.Runtime.InteropServices;
using System.Text;

namespace Earshot
{
    /// <summary>What an <see cref="Encoder"/> is for.</summary>
    internal enum EncoderMode
    {
        /// <summary>A value to send, which must be in range.</summary>
        Exact,
        /// <summary>An input, which is brought within a range narrower than its own, since refusing it would stop the player.</summary>
        Clamp,
        /// <summary>Only the struct's new precision, and its state, are wanted. No collection is built.</summary>
        Round,
    }

    /// <summary>Makes a value from a struct, and leaves the struct rounded as the server will get it.</summary>
    internal sealed class Encoder : Fields
    {
        private readonly Buffer<byte> utf8 = new();
        private Encoder? inner;
        private EncoderMode mode;
        /// <summary>The first field that was out of range.</summary>
        private string? fault;
        /// <summary>Whether rounding has changed the struct.</summary>
        private bool changed;
        /// <summary>The last field that was brought into range.</summary>
        private Field? clamped;

        /// <summary>The last struct encoded.</summary>
        public Value Value { get; } = new();

        /// <summary>Encodes a struct, or throws an <see cref="ErrorCode.Range"/>.</summary>
        public void Encode<T>(Binding binding, ref T value, EncoderMode how) where T : struct, IRecord
        {
            if (!TryEncode(binding, ref value, how)) throw new EarshotException(ErrorCode.Range, $"{fault} is out of range.");
        }

        /// <summary>On failure the struct is partly rounded.</summary>
        public bool TryEncode<T>(Binding binding, ref T value, EncoderMode how) where T : struct, IRecord
        {
            (mode, fault, changed, clamped) = (how, null, false, null);
            Value.Reset(binding.Record);
            Visit(binding, ref value);
            return fault == null;
        }

        /// <summary>If rounding changes an element, the list is replaced by a copy.</summary>
        public void List<T>(Field field, Binding element, ref ReadOnlyMemory<T> list) where T : struct, IRecord
        {
            if (!Check(field, list.Length <= field.Max) || list.IsEmpty) return;
            inner ??= new Encoder();
            int count = list.Length, words = element.Record.Words, nested = element.Record.Collections.Length;
            uint[]? states = mode == EncoderMode.Round ? null : new uint[count * words];
            Collection?[]? collections = states == null ? null : new Collection?[count * nested];
            T[]? rounded = null;
            for (int i = 0; i < count; i++)
            {
                T item = list.Span[i];
                if (!inner.TryEncode(element, ref item, mode)) fault ??= $"{Record.Name}.{inner.fault}";
                if (inner.changed) (rounded ??= list.ToArray())[i] = item;
                if (states == null) continue;
                inner.Value.State.CopyTo(states.AsSpan(i * words));
                inner.Value.Collections.AsSpan().CopyTo(collections.AsSpan(i * nested));
            }
            if (rounded != null) (list, changed) = (rounded, true);
            if (states != null) Set(field, new Collection(count, Array.Empty<byte>(), states, collections!));
        }

        public void Map<TKey, TValue>(Field field, Binding element, ref IReadOnlyDictionary<TKey, TValue> map) where TKey : notnull where TValue : struct, IRecord
        {
            if (map == null || map.Count == 0 || !Check(field, map.Count <= field.Max)) return;
            if (mode == EncoderMode.Round && !element.Record.Lossy) return;
            MapEntry<TKey, TValue>[] sorted = map.Select(pair => new MapEntry<TKey, TValue> { Key = pair.Key, Value = pair.Value }).ToArray();
            Array.Sort(sorted, MapEntry<TKey, TValue>.Compare);
            ReadOnlyMemory<MapEntry<TKey, TValue>> entries = sorted;
            List(field, element, ref entries);
            if (!entries.Equals(sorted)) map = MapEntry<TKey, TValue>.ToDictionary(entries.Span);
        }

        private protected override void OnFloat(Field field, ref float value)
        {
            if (Hidden(field, value == 0) || !Check(field, float.IsFinite(value)) || !CheckOrClamp(field, field.Range.Contains(value))) return;
            Round(ref value, field.Range.Decode(Value.State[field.Word] = field.Range.Encode(value)));
        }

        private protected override void OnAngle(Field field, ref float value)
        {
            if (!Check(field, float.IsFinite(value))) return;
            Round(ref value, Directions.DecodeAngle(Value.State[field.Word] = Directions.EncodeAngle(value, field.Max), field.Max));
        }

        private protected override void OnRotation(Field field, ref Quaternion value)
        {
            if (Hidden(field, value == default) || !Check(field, double.IsFinite((double)value.X + value.Y + value.Z + value.W))) return;
            Span<uint> codes = Value.State.Slice(field.Word);
            Directions.EncodeRotation(value, field.Max, codes);
            Round(ref value, Directions.DecodeRotation(codes, field.Max));
        }

        private protected override void OnInteger(Field field, ref long value, bool unsigned)
        {
            if (field.Type is FieldType.Int64 or FieldType.UInt64)
            {
                SetWide(field, value);
                return;
            }
            uint code = unsigned && value < 0 ? field.Max : field.NearestCode(value);
            if (Hidden(field, value == 0) || !CheckOrClamp(field, field.Least + code == value)) return;
            Value.State[field.Word] = code;
            value = field.Least + code;
        }

        private protected override void OnDouble(Field field, ref double value)
        {
            if (Check(field, double.IsFinite(value))) SetWide(field, BitConverter.DoubleToInt64Bits(value));
        }

        private protected override void OnString(Field field, ref string value)
        {
            utf8.Clear();
            Span<byte> bytes = utf8.Extend(Encoding.UTF8.GetByteCount(value ?? ""));
            Encoding.UTF8.GetBytes(value ?? "", bytes);
            int length = SetBytes(field, bytes);
            if (length < bytes.Length) value = Encoding.UTF8.GetString(bytes.Slice(0, length));
        }

        private protected override void OnBytes(Field field, ref ReadOnlyMemory<byte> value) => value = value.Slice(0, SetBytes(field, value.Span));

        private protected override void OnRef(Field field, ref EntityKey value)
        {
            if (!Check(field, value.Index <= EntityKey.MaxIndex)) return;
            Value.State[field.Word] = value.Index;
            Value.State[field.Word + 1] = value.Generation;
        }

        private protected override void ForbidClamping(Field field) => Check(field, clamped != field);

        /// <summary>A private field that is zero stays so, as on a client that may not see it.</summary>
        private static bool Hidden(Field field, bool zero) => zero && (field.Need & Shape.Access) != 0;

        private bool Check(Field field, bool inRange)
        {
            if (!inRange) fault ??= $"{Record.Name}.{field.Name}";
            return inRange;
        }

        private bool CheckOrClamp(Field field, bool inRange)
        {
            if (inRange || mode != EncoderMode.Clamp) return Check(field, inRange);
            clamped = field;
            return true;
        }

        private void Round<T>(ref T value, T rounded) where T : struct, IEquatable<T>
        {
            changed |= !value.Equals(rounded);
            value = rounded;
        }

        private void SetWide(Field field, long bits)
        {
            Value.State[field.Word] = (uint)bits;
            Value.State[field.Word + 1] = (uint)(bits >> 32);
        }

        /// <summary>Returns how many of the bytes are kept. Clamping cuts between characters.</summary>
        private int SetBytes(Field field, ReadOnlySpan<byte> bytes)
        {
            if (bytes.Length > field.Max)
            {
                if (!CheckOrClamp(field, inRange: false)) return bytes.Length;
                int end = (int)field.Max;
                for (int back = 0; back < 3 && end > 0 && (bytes[end] & 0xC0) == 0x80; back++) end--;
                bytes = bytes.Slice(0, end);
            }
            if (field.Type == FieldType.String)
            {
                Span<uint> words = Value.State.Slice(field.Word, field.Words);
                words.Clear();
                words[0] = (uint)bytes.Length;
                bytes.CopyTo(MemoryMarshal.AsBytes(words.Slice(1)));
            }
            else if (mode != EncoderMode.Round && !bytes.IsEmpty)
            {
                Set(field, new Collection(bytes.Length, bytes.ToArray(), Array.Empty<uint>(), Array.Empty<Collection?>()));
            }
            return bytes.Length;
        }

        private void Set(Field field, Collection collection) =>
            (Value.Collections ??= new Collection?[Record.Collections.Length])[field.Word] = collection;
    }
}
