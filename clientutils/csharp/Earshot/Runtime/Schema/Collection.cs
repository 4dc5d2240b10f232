using System;

namespace Earshot
{
    /// <summary>
    /// The content of a list, a map, a long string or bytes. It never changes, so samples share it.
    /// An empty one is null, and so may be a record's array of them when all are empty.
    /// </summary>
    internal sealed class Collection
    {
        /// <summary>About what one takes in memory, less its content.</summary>
        public const int Overhead = 128;

        public Collection(int count, byte[] bytes, uint[] words, Collection?[] nested)
        {
            (Count, Bytes, Words, Nested) = (count, bytes, words, nested);
            Footprint = Overhead + (bytes.Length > 0 ? bytes.Length : 4L * Math.Max(words.Length, count)) + FootprintOf(nested);
        }

        public int Count { get; }

        public byte[] Bytes { get; }

        /// <summary>A state for each element.</summary>
        public uint[] Words { get; }

        /// <summary>The collections of each element.</summary>
        public Collection?[] Nested { get; }

        /// <summary>About how many bytes it takes.</summary>
        public long Footprint { get; }

        /// <summary>What the game was last given for it, so that reading it again makes no garbage.</summary>
        public object? Decoded { get; set; }

        public static Collection? At(ReadOnlySpan<Collection?> collections, int index) => collections.IsEmpty ? null : collections[index];

        public static long FootprintOf(ReadOnlySpan<Collection?> collections)
        {
            long bytes = 8L * collections.Length;
            foreach (Collection? collection in collections) bytes += collection?.Footprint ?? 0;
            return bytes;
        }

        /// <summary>Whether the collections of two states have the same content.</summary>
        public static bool Same(Collection?[]? a, Collection?[]? b)
        {
            if (a == b) return true;
            for (int i = 0; i < (a ?? b)!.Length; i++)
            {
                if (!Same(a?[i], b?[i])) return false;
            }
            return true;
        }

        private static bool Same(Collection? a, Collection? b) =>
            a == b || (a != null && b != null && a.Count == b.Count &&
                a.Bytes.AsSpan().SequenceEqual(b.Bytes) && a.Words.AsSpan().SequenceEqual(b.Words) && Same(a.Nested, b.Nested));

        public ReadOnlySpan<uint> StateOf(Record element, int index) => Words.AsSpan(index * element.Words, element.Words);

        public ReadOnlySpan<Collection?> NestedOf(Record element, int index) =>
            Nested.AsSpan(index * element.Collections.Length, element.Collections.Length);
    }
}
