using System;

namespace Earshot
{
    /// <summary>Writes a packet or a message into memory that it keeps.</summary>
    internal sealed class BitWriter
    {
        private byte[] data = new byte[256];

        /// <summary>The bits written. Those after them in the last byte are zero.</summary>
        public int Length { get; private set; }

        public ReadOnlySpan<byte> Span => data.AsSpan(0, (Length + 7) / 8);

        /// <summary>Takes back all but the first bits.</summary>
        public void Truncate(int length)
        {
            Length = length;
            if (length % 8 != 0) data[length / 8] &= (byte)((1 << (length % 8)) - 1);
        }

        /// <summary>Writes the low bits of a value.</summary>
        public void Write(ulong value, int width)
        {
            if ((Length / 8) + 9 >= data.Length) Array.Resize(ref data, 2 * data.Length);
            while (width > 0)
            {
                int used = Length % 8, count = Math.Min(width, 8 - used);
                int bits = ((int)value & ((1 << count) - 1)) << used;
                data[Length / 8] = (byte)(used == 0 ? bits : data[Length / 8] | bits);
                value >>= count;
                width -= count;
                Length += count;
            }
        }

        /// <summary>Writes a flag, and returns it.</summary>
        public bool Flag(bool set)
        {
            Write(set ? 1UL : 0, 1);
            return set;
        }

        public void Serial(long number) => Write((ulong)number, Bits.SerialWidth);

        /// <summary>Writes an Exp-Golomb code of a value that is not negative.</summary>
        public void Golomb(long value, int order)
        {
            ulong high = ((ulong)value >> order) + 1;
            int zeros = Bits.Length(high) - 1;
            Write(0, zeros);
            Flag(true);
            Write(high, zeros);
            Write((ulong)value, order);
        }

        public void SignedGolomb(long value, int order) => Golomb((long)Bits.Zigzag(value), order);

        public void Bytes(ReadOnlySpan<byte> bytes)
        {
            foreach (byte b in bytes) Write(b, 8);
        }
    }
}
