using System;
using System.Buffers.Binary;
using System.Runtime.CompilerServices;

namespace Earshot
{
    /// <summary>
    /// Reads a packet or a message, and remembers the first thing that made no sense. A refused
    /// value reads as zero, so parsing can run on without checks.
    /// </summary>
    internal ref struct BitReader
    {
        /// <summary>The most memory, in bytes, that one packet or message may decode to.</summary>
        private const long MaxSpent = 8L * Record.MaxFootprint;
        private const int PeekWidth = 57;

        private readonly ReadOnlySpan<byte> data;
        private int position;

        public BitReader(ReadOnlySpan<byte> data)
        {
            this.data = data;
            (position, Fault, Spent) = (0, null, 0);
        }

        public string? Fault { get; private set; }

        public long Spent { get; private set; }

        public readonly bool Ok => Fault == null;

        private readonly int Remaining => (8 * data.Length) - position;

        public void Fail(string fault) => Fault ??= fault;

        public void Spend(long bytes)
        {
            Spent += bytes;
            if (Spent > MaxSpent) Fail("it needs too much memory");
        }

        /// <summary>Reads up to 32 bits.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public uint Read(int width)
        {
            if (width > Remaining) return End();
            ulong bits = Peek();
            position += width;
            return (uint)(bits & ((1UL << width) - 1));
        }

        /// <summary>Reads up to 64 bits.</summary>
        public ulong ReadWide(int width) => width <= 32 ? Read(width) : Read(32) | ((ulong)Read(width - 32) << 32);

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public bool Flag() => Read(1) != 0;

        /// <summary>Reads the flag before a list's next item.</summary>
        public bool More() => Flag() && Ok;

        public uint Serial() => Read(Bits.SerialWidth);

        public EntityKey Key() => new((uint)Count(8, (int)EntityKey.MaxIndex), (ushort)Count(0, ushort.MaxValue));

        public ulong Golomb(int order)
        {
            ulong bits = Peek();
            int zeros = Bits.TrailingZeros(bits | (1UL << PeekWidth));
            int width = (2 * zeros) + 1 + order;
            if (width > PeekWidth || width > Remaining) return LongGolomb(order);
            position += width;
            bits >>= zeros + 1;
            ulong ones = (1UL << zeros) - 1;
            return (((bits & ones) + ones) << order) | ((bits >> zeros) & ((1UL << order) - 1));
        }

        /// <summary>Reads an Exp-Golomb code that may not exceed <paramref name="most"/>.</summary>
        public int Count(int order, int most) => (int)AtMost(Golomb(order), (ulong)most);

        public long LongCount(int order, long most) => (long)AtMost(Golomb(order), (ulong)most);

        /// <summary>Reads a Rice code that turns into an Exp-Golomb code, for a lane of the given width.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public ulong Rice(int order, int laneWidth)
        {
            order = Math.Min(order, Math.Max(laneWidth - 1, 0));
            ulong most = (1UL << laneWidth) - 1, bits = Peek();
            if ((bits & 7) == 0)
            {
                Read(3);
                return AtMost((3UL << order) + AtMost(Golomb(order), most), most);
            }
            int zeros = (int)(~bits & 1) + ((bits & 3) == 0 ? 1 : 0);
            if (zeros + 1 + order > Remaining) return End();
            position += zeros + 1 + order;
            return AtMost(((ulong)zeros << order) | ((bits >> (zeros + 1)) & ((1UL << order) - 1)), most);
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public ulong AtMost(ulong value, ulong most)
        {
            if (value <= most) return value;
            Fail("a value is out of range");
            return 0;
        }

        public void Bytes(Span<byte> into)
        {
            if (!HasBytes(into.Length)) return;
            for (int i = 0; i < into.Length; i++) into[i] = (byte)Read(8);
        }

        /// <summary>Refuses the input unless so many bytes are left.</summary>
        public bool HasBytes(int count)
        {
            if (count > Remaining / 8) End();
            return Ok;
        }

        /// <summary>Reads a length of one byte, and that many bytes.</summary>
        public byte[] Name()
        {
            byte[] name = new byte[Read(8)];
            Bytes(name);
            return name;
        }

        public void Skip(int bits)
        {
            if (bits > Remaining) End();
            else position += bits;
        }

        /// <summary>Checks that only padding is left, and returns whether all was well.</summary>
        public bool Finish()
        {
            if (Remaining >= 8 || Read(Remaining) != 0) Fail("bits follow its end");
            return Ok;
        }

        private uint End()
        {
            Fail("it ends early");
            position = 8 * data.Length;
            return 0;
        }

        /// <summary>Returns at least the next 57 bits, with zeros for those beyond the end.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private readonly ulong Peek()
        {
            ReadOnlySpan<byte> rest = data.Slice(position >> 3);
            return (rest.Length >= 8 ? BinaryPrimitives.ReadUInt64LittleEndian(rest) : Tail(rest)) >> (position & 7);
        }

        private static ulong Tail(ReadOnlySpan<byte> rest)
        {
            ulong bits = 0;
            for (int i = 0; i < rest.Length; i++) bits |= (ulong)rest[i] << (8 * i);
            return bits;
        }

        private ulong LongGolomb(int order)
        {
            int zeros = 0;
            while (!Flag())
            {
                if (++zeros > 64 - order || !Ok) return Overflow();
            }
            ulong ones = zeros == 64 ? ulong.MaxValue : (1UL << zeros) - 1;
            ulong extra = ReadWide(zeros), low = ReadWide(order);
            return extra > (ulong.MaxValue >> order) - ones ? Overflow() : ((ones + extra) << order) | low;
        }

        private ulong Overflow()
        {
            Fail("a number has more than 64 bits");
            return 0;
        }
    }
}
