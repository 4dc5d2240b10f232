using System;

namespace Earshot
{
    /// <summary>Collections on the wire, where they are edits to a baseline.</summary>
    internal static class Edits
    {
        private const int KeepOrder = 3;

        /// <summary>Returns the collections, with those that a shape hides empty.</summary>
        public static Collection?[]? Shown(Record record, Shape shape, Collection?[]? collections)
        {
            Collection?[]? shown = collections;
            foreach (Field field in record.Collections)
            {
                if (collections?[field.Word] == null || shape.Has(field.Need)) continue;
                if (shown == collections) shown = collections.AsSpan().ToArray();
                shown![field.Word] = null;
            }
            return shown;
        }

        /// <summary>Applies edits to the collections that a shape shows. Those that do not change stay the same objects.</summary>
        public static Collection?[]? Read(ref BitReader reader, Record record, Shape shape, Collection?[]? baseline)
        {
            Collection?[]? result = Shown(record, shape, baseline);
            bool copied = false;
            foreach (Field field in record.Collections)
            {
                if (!shape.Has(field.Need) || !reader.Flag()) continue;
                if (!copied) result = result?.AsSpan().ToArray() ?? new Collection?[record.Collections.Length];
                copied = true;
                result![field.Word] = new Patch(field, result[field.Word]).Read(ref reader);
            }
            return result;
        }

        /// <summary>Writes the edits that make collections from empty ones.</summary>
        public static void Write(BitWriter writer, Record record, ReadOnlySpan<Collection?> collections)
        {
            foreach (Field field in record.Collections)
            {
                Collection? collection = Collection.At(collections, field.Word);
                writer.Flag(collection != null);
                if (collection == null) continue;
                writer.Flag(true);
                writer.Golomb(0, KeepOrder);
                writer.Golomb(0, 0);
                writer.Golomb(collection.Count, 0);
                writer.Bytes(collection.Bytes);
                for (int i = 0; field.Element != null && i < collection.Count; i++)
                {
                    field.Element.WriteState(writer, collection.StateOf(field.Element, i), Shape.None);
                    Write(writer, field.Element, collection.NestedOf(field.Element, i));
                }
                writer.Flag(false);
            }
        }

        /// <summary>Builds one collection from its baseline and its edits.</summary>
        private sealed class Patch
        {
            private readonly Field field;
            private readonly Collection? old;
            private readonly Buffer<byte> bytes = new();
            private readonly Buffer<uint> words = new();
            private readonly Buffer<Collection?> nested = new();
            private int used, count;

            public Patch(Field field, Collection? old) => (this.field, this.old) = (field, old);

            private int Left => (old?.Count ?? 0) - used;

            public Collection? Read(ref BitReader reader)
            {
                while (reader.More())
                {
                    Keep(ref reader, reader.Count(KeepOrder, Left));
                    int removed = reader.Count(0, Left);
                    int added = Grow(ref reader, reader.Count(0, (int)field.Max));
                    if (field.Element == null) reader.Bytes(bytes.Extend(added));
                    for (int i = 0; field.Element != null && i < added && reader.Ok; i++) ReadElement(ref reader, field.Element, i < removed ? used + i : -1);
                    used += removed;
                }
                Keep(ref reader, Left);
                return count == 0 || !reader.Ok ? null : new Collection(count, bytes.Span.ToArray(), words.Span.ToArray(), nested.Span.ToArray());
            }

            /// <summary>Counts so many more elements and returns that number, or refuses them and returns 0.</summary>
            private int Grow(ref BitReader reader, int more)
            {
                Record? element = field.Element;
                reader.Spend(more * (element == null ? 1 : (4L * Math.Max(element.Words, 1)) + (8 * element.Collections.Length)));
                if (count + more > field.Max) reader.Fail("a collection is too long");
                if (!reader.Ok) return 0;
                count += more;
                return more;
            }

            private void Keep(ref BitReader reader, int kept)
            {
                if (Grow(ref reader, kept) == 0) return;
                Copy(old!.Bytes, bytes, field.Element == null ? 1 : 0, kept);
                Copy(old.Words, words, field.Element?.Words ?? 0, kept);
                Copy(old.Nested, nested, field.Element?.Collections.Length ?? 0, kept);
                used += kept;
            }

            private void Copy<T>(T[] from, Buffer<T> to, int each, int kept) => from.AsSpan(used * each, kept * each).CopyTo(to.Extend(kept * each));

            /// <summary>Reads an element, as a change to the old one that it replaces, or with -1, whole.</summary>
            private void ReadElement(ref BitReader reader, Record element, int replaced)
            {
                Span<uint> state = words.Extend(element.Words);
                if (replaced < 0)
                {
                    element.ReadState(ref reader, state, Shape.None);
                }
                else
                {
                    old!.StateOf(element, replaced).CopyTo(state);
                    foreach (Lane lane in element.Lanes)
                    {
                        if (reader.Flag()) lane.ReadWhole(ref reader, state);
                    }
                }
                foreach (Field inner in element.Collections)
                {
                    Collection? baseline = replaced < 0 ? null : old!.NestedOf(element, replaced)[inner.Word];
                    nested.Add(reader.Flag() ? new Patch(inner, baseline).Read(ref reader) : baseline);
                }
            }
        }
    }
}
