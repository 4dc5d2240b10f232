using System.Runtime.CompilerServices;

namespace Earshot
{
    /// <summary>The arithmetic of the format's notation.</summary>
    internal static class Bits
    {
        public const int SerialWidth = 20;
        public const uint SerialMask = (1 << SerialWidth) - 1;

        // netstandard2.1 has no BitOperations.
        private static readonly byte[] ByteLengths = MakeByteLengths();

        /// <summary>The bits needed to hold a number.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static int Length(ulong value)
        {
            int length = 0;
            for (; value > byte.MaxValue; value >>= 8) length += 8;
            return length + ByteLengths[value];
        }

        /// <summary>The zeros below the lowest one, of a number that is not 0.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static int TrailingZeros(ulong value) => Length(~value & (value - 1));

        /// <summary>The low bits of a number, as two's complement.</summary>
        public static long Signed(long value, int width) => (value << (64 - width)) >> (64 - width);

        /// <summary>How far beyond <paramref name="near"/> the nearest number with a serial's low bits lies.</summary>
        public static long Ahead(uint serial, long near) => Signed(serial - near, SerialWidth);

        public static ulong Zigzag(long value) => (ulong)((value << 1) ^ (value >> 63));

        public static long Unzigzag(ulong value) => (long)(value >> 1) ^ -(long)(value & 1);

        /// <summary>The size of an Exp-Golomb code.</summary>
        public static int GolombSize(long value, int order) => (2 * Length(((ulong)value >> order) + 1)) - 1 + order;

        private static byte[] MakeByteLengths()
        {
            byte[] lengths = new byte[256];
            for (int i = 1; i < lengths.Length; i++) lengths[i] = (byte)(lengths[i / 2] + 1);
            return lengths;
        }
    }
}
