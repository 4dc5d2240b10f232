using System;

namespace Earshot
{
    /// <summary>What a stream's first packets say about it.</summary>
    internal struct Greeting
    {
        public uint Epoch, Session;
        /// <summary>The time between ticks, in nanoseconds.</summary>
        public long Interval;
        /// <summary>In ticks.</summary>
        public int History;
        /// <summary>The most bytes in an acknowledgement.</summary>
        public int Limit;

        public readonly bool Same(in Greeting other) =>
            (Epoch, Session, Interval, History, Limit) == (other.Epoch, other.Session, other.Interval, other.History, other.Limit);
    }

    /// <summary>A numbered packet's place in its stream. Base is below Seq, unless both are 0.</summary>
    internal struct Position
    {
        public Greeting Greeting;
        public long Seq, Base, Tick;
    }

    internal enum PacketType
    {
        Numbered,
        /// <summary>A numbered packet that starts a stream.</summary>
        Start,
        /// <summary>It has only messages, and the position of the newest.</summary>
        Further,
    }

    /// <summary>The client's end of a stream: it places each header, and says which packets it has applied.</summary>
    internal sealed class PacketStream
    {
        public const int Window = 64;
        public const long TickLimit = 1L << 40;

        private const int Version = 2;

        private readonly (long Seq, long Tick)[] applied = new (long, long)[Window];
        private Position newest;

        /// <summary>The newest numbered packet applied. Its Seq is 0 while there is no stream.</summary>
        public ref readonly Position Newest => ref newest;

        /// <summary>Reads a header, and changes nothing.</summary>
        public ErrorCode Locate(ref BitReader reader, out Position at, out PacketType type)
        {
            (at, type) = (newest, PacketType.Numbered);
            if (reader.Read(4) != Version && reader.Ok) return ErrorCode.Version;
            uint tag = reader.Serial();
            long ahead = Bits.Ahead(tag, Tag(newest));
            bool stale = newest.Seq == 0 || Math.Abs(ahead) >= Window;
            if (!reader.Flag())
            {
                long back = reader.Count(2, Window - 2) + 1, skipped = reader.LongCount(0, TickLimit);
                if (reader.Ok && (stale || ahead <= 0)) return ErrorCode.Stale;
                at.Seq += ahead;
                at.Base = at.Seq - back;
                at.Tick = Slot(at.Base).Tick + back + skipped;
                if (at.Base < Math.Max(newest.Base, 1) || Slot(at.Base).Seq != at.Base) reader.Fail("it builds on a packet that was never applied");
                if (at.Tick <= newest.Tick || at.Tick >= TickLimit) reader.Fail("its tick is out of order");
            }
            else if (reader.Flag())
            {
                type = PacketType.Further;
                if (stale) return ErrorCode.Stale;
            }
            else
            {
                at = ReadGreeting(ref reader, tag);
                if (newest.Seq == 0 || (int)(at.Greeting.Epoch - newest.Greeting.Epoch) > 0) type = PacketType.Start;
                else if (reader.Ok && (at.Greeting.Epoch != newest.Greeting.Epoch || at.Seq <= newest.Seq)) return ErrorCode.Stale;
                else if (!at.Greeting.Same(newest.Greeting) || newest.Base != 0 || at.Tick <= newest.Tick) reader.Fail("its greeting is out of order");
            }
            return reader.Ok ? ErrorCode.None : ErrorCode.Malformed;
        }

        public void Applied(in Position at)
        {
            newest = at;
            Slot(at.Seq) = (at.Seq, at.Tick);
        }

        /// <summary>Ends the stream. What its greeting said stays known.</summary>
        public void Reset()
        {
            newest = new Position { Greeting = newest.Greeting };
            applied.AsSpan().Clear();
        }

        /// <summary>Starts an acknowledgement.</summary>
        public void WriteReceipts(BitWriter writer)
        {
            writer.Write(Version, 4);
            writer.Serial(Tag(newest) + (1 << (Bits.SerialWidth - 1)));
            writer.Golomb(newest.Seq - newest.Base - 1, 2);
            for (long seq = newest.Seq - 1; seq > newest.Base; seq--) writer.Flag(Slot(seq).Seq == seq);
        }

        private static long Tag(in Position at) => ((at.Greeting.Epoch * 648_055L) + at.Seq) & Bits.SerialMask;

        private static Position ReadGreeting(ref BitReader reader, uint tag)
        {
            Position at = default;
            at.Greeting.Epoch = reader.Read(32);
            at.Greeting.Session = reader.Read(32);
            at.Seq = reader.Read(6);
            at.Greeting.Interval = reader.Read(30);
            at.Greeting.History = (int)reader.Read(11);
            at.Greeting.Limit = (int)reader.Read(16);
            at.Tick = (long)reader.ReadWide(40);
            if (at.Seq == 0 || at.Tick == 0 || at.Greeting.Interval is < Nanos.Millisecond or > Nanos.Second || tag != Tag(at)) reader.Fail("its greeting is out of range");
            return at;
        }

        private ref (long Seq, long Tick) Slot(long seq) => ref applied[seq & (Window - 1)];
    }
}
