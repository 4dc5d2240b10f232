using System;

namespace Earshot
{
    /// <summary>Carries messages both ways, exactly once and in order within each stream.</summary>
    internal sealed class Channel
    {
        public const int Streams = 5;
        /// <summary>The most sections that are unsettled, and how far sending may run ahead of the oldest message not taken.</summary>
        public const int Window = 1024;
        /// <summary>The largest buffer that is kept to use again.</summary>
        public const int PooledBytes = 1024;

        private const int LeastCapacity = 1 << 16;
        private const int MessageOverhead = 319;
        private const int SectionOverhead = 2 + Streams + Bits.SerialWidth;

        public Channel()
        {
            Receiver[MessageStream.Control].Capacity = Description.MaxBytes + 1;
            Sender[MessageStream.Control].Capacity = LeastCapacity;
        }

        public Sender Sender { get; } = new();

        public Receiver Receiver { get; } = new();

        /// <summary>The most bits that the next part takes, less its fragments.</summary>
        public int Overhead => 1 + Receiver.MakeReport().Size + SectionOverhead;

        /// <summary>The least room in which <see cref="Write"/> makes progress, or 0 if there is nothing to say.</summary>
        public int Wanted
        {
            get
            {
                int demand = Sender.Demand();
                return demand > 0 || HasChatter ? Overhead + demand : 0;
            }
        }

        private bool HasChatter => Receiver.Polled != 0 || Sender.Outstanding != 0;

        /// <summary>Gives the streams their capacities.</summary>
        public void Open(Schema schema)
        {
            foreach (Record kind in schema.Kinds) Raise(Receiver[MessageStream.Collections], kind.MaxBytes);
            foreach (EventDescription e in schema.Events) Raise(Receiver[MessageStream.Events], e.Record.MaxBytes);
            foreach (CallDescription call in schema.Calls)
            {
                Raise(Sender[MessageStream.Calls], call.Record.MaxBytes);
                Raise(Receiver[MessageStream.Calls], call.Reply?.MaxBytes ?? 0);
            }
            foreach (PayloadDescription payload in schema.Payloads)
            {
                Raise(payload.IsUpload ? Sender[MessageStream.Payloads] : Receiver[MessageStream.Payloads], payload.Header.MaxBytes + payload.MaxBytes);
            }
        }

        /// <summary>Reads a part for <see cref="Accept"/>, and changes nothing.</summary>
        public void Read(ref BitReader reader, Part part)
        {
            part.Read(ref reader);
            if (!Sender.Fits(part.Report)) reader.Fail("it reports on messages that were never sent");
            if (!Receiver.Fits(part)) reader.Fail("a message is too large for its stream");
        }

        public void Accept(Part part)
        {
            Sender.Settle(part.Report);
            Receiver.Accept(part);
        }

        /// <summary>Writes a flag, and a part if there is anything to say and the packet stays within <paramref name="limit"/> bits.</summary>
        public void Write(BitWriter writer, long limit)
        {
            int start = writer.Length;
            writer.Flag(true);
            Receiver.MakeReport().Write(writer);
            if (writer.Length + SectionOverhead <= limit)
            {
                Sender.WriteFragments(writer, (int)limit - SectionOverhead);
                if (HasChatter)
                {
                    Sender.WritePoll(writer);
                    Receiver.Polled = 0;
                    return;
                }
            }
            writer.Truncate(start);
            writer.Flag(false);
        }

        private static void Raise(StreamEnd stream, long size) =>
            stream.Capacity = Math.Max(stream.Capacity, Math.Max(LeastCapacity, (int)size + MessageOverhead));
    }

    /// <summary>Either end of one stream.</summary>
    internal abstract class StreamEnd
    {
        /// <summary>The most bytes that may be sent and not yet taken. With 0 the stream may not be used.</summary>
        public int Capacity { get; set; }

        /// <summary>How many messages are known to be taken, which is the number of the first that is queued.</summary>
        public long Taken { get; protected set; }
    }
}
