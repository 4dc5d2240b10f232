using System;
using System.Collections.Generic;
using System.Numerics;
using System.Text;

namespace Earshot
{
    /// <summary>Makes a struct from a state, or from a blend of two.</summary>
    internal sealed class Decoder : Fields
    {
        private readonly Buffer<char> chars = new();
        private Decoder? inner;
        private Pose from, to;
        private float progress;
        /// <summary>What both poses show, or none if there is nothing to blend.</summary>
        private Shape blended;
        private string?[]? texts;
        private RefFilter filter;

        public Decoder() : base(fills: true) { }

        /// <summary>Decodes one pose. <paramref name="known"/> has two recent values of each short string, to use again.</summary>
        public T Decode<T>(Binding binding, in Pose pose, RefFilter refs = default, string?[]? known = null) where T : struct, IRecord
        {
            (from, blended, filter, texts) = (pose, Shape.None, refs, known);
            return Run<T>(binding);
        }

        public T Decode<T>(Binding binding, in Tween tween, RefFilter refs, string?[] known) where T : struct, IRecord
        {
            if (tween.Progress is <= 0 or >= 1) return Decode<T>(binding, tween.Progress <= 0 ? tween.From : tween.To, refs, known);
            (from, to, progress, filter, texts) = (tween.From, tween.To, tween.Progress, refs, known);
            blended = (from.Shape & to.Shape) | Shape.Near;
            return Run<T>(binding);
        }

        public T[] List<T>(Field field, Binding element) where T : struct, IRecord
        {
            if (from.CollectionOf(field) is not Collection collection) return Array.Empty<T>();
            if (collection.Decoded is not T[] list) collection.Decoded = list = DecodeAll<T>(collection, element);
            return list;
        }

        public IReadOnlyDictionary<TKey, TValue> Map<TKey, TValue>(Field field, Binding element) where TKey : notnull where TValue : struct, IRecord
        {
            if (from.CollectionOf(field) is not Collection collection) return MapEntry<TKey, TValue>.Empty;
            if (collection.Decoded is not Dictionary<TKey, TValue> map)
            {
                collection.Decoded = map = MapEntry<TKey, TValue>.ToDictionary(DecodeAll<MapEntry<TKey, TValue>>(collection, element));
            }
            return map;
        }

        private protected override void OnFloat(Field field, ref float value)
        {
            if (!Shows(field)) return;
            value = field.Range.Decode(from.Code(field));
            if (Blends(field)) value = Blend.Float(value, field.Range.Decode(to.Code(field)), progress);
        }

        private protected override void OnAngle(Field field, ref float value)
        {
            if (!Shows(field)) return;
            value = Directions.DecodeAngle(from.Code(field), field.Max);
            if (Blends(field)) value = Blend.Angle(value, Directions.DecodeAngle(to.Code(field), field.Max), progress);
        }

        private protected override void OnRotation(Field field, ref Quaternion value)
        {
            if (!Shows(field)) return;
            value = Directions.DecodeRotation(from.State.Slice(field.Word), field.Max);
            if (Blends(field)) value = Blend.Rotation(value, Directions.DecodeRotation(to.State.Slice(field.Word), field.Max), progress);
        }

        private protected override void OnInteger(Field field, ref long value, bool unsigned)
        {
            if (Shows(field)) value = field.Type is FieldType.Int or FieldType.Bool ? field.Least + from.Code(field) : Wide(field);
        }

        private protected override void OnDouble(Field field, ref double value)
        {
            double read = BitConverter.Int64BitsToDouble(Wide(field));
            if (Shows(field) && double.IsFinite(read)) value = read;
        }

        private protected override void OnString(Field field, ref string value)
        {
            if (field.Type == FieldType.String) value = ShortString(field);
            else if (from.CollectionOf(field) is not Collection text) value = "";
            else text.Decoded = value = text.Decoded as string ?? Encoding.UTF8.GetString(text.Bytes);
        }

        private protected override void OnBytes(Field field, ref ReadOnlyMemory<byte> value) =>
            value = field.Type == FieldType.String ? Lane.Text(from.State, field.Word).ToArray() : from.CollectionOf(field)?.Bytes;

        private protected override void OnRef(Field field, ref EntityKey value)
        {
            if (Shows(field)) value = filter.Apply(Record.Target(from.State, field));
        }

        private T Run<T>(Binding binding) where T : struct, IRecord
        {
            T value = default;
            Visit(binding, ref value);
            return value;
        }

        private bool Shows(Field field) => from.Shape.Has(field.Need);

        private bool Blends(Field field) => field.Smooth && blended != Shape.None && blended.Has(field.Need);

        private long Wide(Field field) => from.Code(field) | ((long)from.State[field.Word + 1] << 32);

        private string ShortString(Field field)
        {
            ReadOnlySpan<byte> bytes = Lane.Text(from.State, field.Word);
            if (bytes.IsEmpty) return "";
            if (texts == null) return Encoding.UTF8.GetString(bytes);
            chars.Clear();
            Span<char> text = chars.Extend(bytes.Length);
            text = text.Slice(0, Encoding.UTF8.GetChars(bytes, text));
            // Two, since the newest value and the one being drawn may be read in turn.
            Span<string?> known = texts.AsSpan(2 * field.TextIndex, 2);
            foreach (string? candidate in known)
            {
                if (text.SequenceEqual(candidate.AsSpan())) return candidate!;
            }
            known[1] = known[0];
            return known[0] = new string(text);
        }

        private T[] DecodeAll<T>(Collection collection, Binding element) where T : struct, IRecord
        {
            inner ??= new Decoder();
            Record record = element.Record;
            var list = new T[collection.Count];
            for (int i = 0; i < list.Length; i++)
            {
                list[i] = inner.Decode<T>(element, new Pose(collection.Words, i * record.Words, Shape.All, collection.Nested, i * record.Collections.Length));
            }
            return list;
        }
    }
}
