using System;
using System.Runtime.InteropServices;

namespace Earshot
{
    /// <summary>
    /// One code in a state, which is an array of words. A string's lane holds its length, and
    /// the words after it hold its bytes, padded with zeros.
    /// </summary>
    internal readonly struct Lane
    {
        public readonly int Word, Words, Width;
        public readonly uint Max;
        public readonly Shape Need;
        public readonly bool Smooth, Angular;

        public Lane(Field field, int word, uint max, bool smooth = false)
        {
            (Word, Max, Smooth, Need, Width) = (word, max, smooth, field.Need, Bits.Length(max));
            Words = field.Type == FieldType.String ? field.Words : 1;
            Angular = field.Type is FieldType.Angle or FieldType.Rotation;
        }

        public bool IsText => Words > 1;

        /// <summary>The bytes of the string whose lane is at a word.</summary>
        public static ReadOnlySpan<byte> Text(ReadOnlySpan<uint> state, int word) =>
            MemoryMarshal.AsBytes(state.Slice(word + 1)).Slice(0, (int)state[word]);

        /// <summary>One code less another, the short way round the lane's width.</summary>
        public long Distance(uint code, uint from) => Bits.Signed(code - from, Width);

        public void ReadWhole(ref BitReader reader, Span<uint> state)
        {
            uint code = (uint)reader.AtMost(reader.Read(Width), Max);
            state[Word] = code;
            if (!IsText) return;
            Span<byte> text = MemoryMarshal.AsBytes(state.Slice(Word + 1, Words - 1));
            text.Clear();
            reader.Bytes(text.Slice(0, (int)code));
        }

        public void WriteWhole(BitWriter writer, ReadOnlySpan<uint> state)
        {
            writer.Write(state[Word], Width);
            if (IsText) writer.Bytes(Text(state, Word));
        }
    }
}
