using System;
using System.Buffers.Binary;
using System.Collections.Generic;
using System.Linq;
using System.Text;

namespace Earshot
{
    /// <summary>An event, numbered as the server has it.</summary>
    internal sealed class SentEvent
    {
        public int Kind { get; set; }

        public long Tick { get; set; }

        public Value Value { get; } = new();
    }

    /// <summary>A request that awaits its reply.</summary>
    internal interface IPendingRequest
    {
        Record Reply { get; }

        void Answer(Value reply);

        void Fail(EarshotException why);
    }

    /// <summary>The schema, the channel and its messages, which outlast a stream if the server resumes.</summary>
    internal sealed class Session
    {
        /// <summary>
        /// The memory after which no more values are decoded until the next packet, since a few bits
        /// may stand for a large one. Their sender keeps polling.
        /// </summary>
        private const long MaxSpent = 2L * Record.MaxFootprint;
        /// <summary>The reason that is no refusal: a gateway has lost the server that had the call.</summary>
        private const string OutcomeUnknown = "outcome unknown";

        private readonly Definitions definitions;
        private readonly Dictionary<long, IPendingRequest> pending = new();
        private readonly BitWriter writer = new();
        private readonly SentEvent lastEvent = new();
        private readonly Value reply = new();

        public Session(Definitions definitions)
        {
            this.definitions = definitions;
            Payloads = new Payloads(this, definitions);
        }

        public enum Notice : byte { Schema, Complete, Cancel }

        public Channel Channel { get; } = new();

        public Payloads Payloads { get; }

        /// <summary>The server's schema, which is empty until it has arrived.</summary>
        public Schema Schema { get; private set; } = Schema.Empty;

        /// <summary>The last transfer of collections into each slot.</summary>
        public byte[]?[] Slots { get; } = new byte[16][];

        /// <summary>The stream whose first view is complete.</summary>
        public uint? CompleteEpoch { get; private set; }

        /// <summary>What has ended the session, if anything.</summary>
        public EarshotException? Failure { get; private set; }

        /// <summary>The memory of the values decoded since the last packet.</summary>
        public long Spent { get; set; }

        public long EventsTaken => Channel.Receiver[MessageStream.Events].Taken;

        public bool MayDeliver => Failure == null && Spent < MaxSpent;

        /// <summary>Queues a message, or a request.</summary>
        public void Call(int kind, Value value, IPendingRequest? request)
        {
            OutStream calls = Channel.Sender[MessageStream.Calls];
            if (calls.Count >= Channel.Window || pending.Count >= Channel.Window) throw new EarshotException(ErrorCode.QueueFull, "1,024 calls are already waiting.");
            long number = calls.Push(Compose(kind, 0, Schema.Calls[kind].Record, value));
            if (request != null) pending.Add(number, request);
        }

        /// <summary>Returns a message of two numbers and a value, which is valid until the next.</summary>
        public ReadOnlySpan<byte> Compose(int kind, long number, Record record, Value value)
        {
            writer.Truncate(0);
            writer.Golomb(kind, 0);
            writer.Golomb(number, 0);
            value.Write(writer, record);
            return writer.Span;
        }

        /// <summary>Takes the schema, and whatever else the game's handlers never see.</summary>
        public void DeliverNotices()
        {
            Spent = 0;
            while (Next(MessageStream.Control, out Span<byte> notice)) TakeNotice(notice);
            Payloads.Settle();
            while (Next(MessageStream.Collections, out Span<byte> transfer))
            {
                if (transfer.IsEmpty) Malformed("a transfer is empty");
                else Slots[transfer[0] % Slots.Length] = transfer.ToArray();
            }
        }

        public void DeliverEvents()
        {
            InStream stream = Channel.Receiver[MessageStream.Events];
            while (MayDeliver && stream.Next is Incoming message)
            {
                bool sound = !message.Cancelled && ReadEvent(message.Data.Span);
                if (Failure == null) stream.Take(); // A departure does not count a faulty one.
                if (sound) definitions.Deliver(lastEvent);
            }
        }

        public void DeliverReplies()
        {
            while (Next(MessageStream.Calls, out Span<byte> message)) TakeReply(message);
        }

        /// <summary>Fails the requests in order, and then the transfers.</summary>
        public void Close()
        {
            foreach ((long number, IPendingRequest request) in pending.OrderBy(pair => pair.Key))
            {
                request.Fail(Channel.Sender[MessageStream.Calls].Interrupted(number));
            }
            Payloads.Close();
        }

        /// <summary>Ends the session unless a message was read to its end without fault.</summary>
        public bool Finish(ref BitReader reader)
        {
            if (!reader.Finish()) Malformed(reader.Fault!);
            return reader.Ok;
        }

        public void Malformed(string fault) => Failure = new EarshotException(ErrorCode.Malformed, $"A message is faulty: {fault}.");

        /// <summary>Takes a stream's next message that is not cancelled.</summary>
        private bool Next(MessageStream id, out Span<byte> data)
        {
            InStream stream = Channel.Receiver[id];
            data = default;
            while (MayDeliver && stream.Next is Incoming message)
            {
                stream.Take();
                data = message.Data.Span;
                if (!message.Cancelled) return true;
            }
            return false;
        }

        private void TakeNotice(ReadOnlySpan<byte> notice)
        {
            if (notice.IsEmpty) Malformed("a notice is empty");
            else if ((Notice)notice[0] == Notice.Schema) TakeSchema(notice.Slice(1));
            else if ((Notice)notice[0] is not (Notice.Complete or Notice.Cancel)) return;
            else if (notice.Length != 5) Malformed("a notice is of the wrong length");
            else if ((Notice)notice[0] == Notice.Complete) CompleteEpoch = BinaryPrimitives.ReadUInt32LittleEndian(notice.Slice(1));
            else Payloads.Refused(BinaryPrimitives.ReadUInt32LittleEndian(notice.Slice(1)));
        }

        private void TakeSchema(ReadOnlySpan<byte> description)
        {
            var reader = new BitReader(description);
            if (Schema != Schema.Empty) reader.Fail("it is a second schema");
            if (reader.Read(8) != Description.LayoutVersion && reader.Ok)
            {
                Failure = new EarshotException(ErrorCode.Version, $"The schema's layout is of version {description[0]}.");
                return;
            }
            Schema schema = Description.Read(ref reader);
            if (!Finish(ref reader)) return;
            try
            {
                definitions.Bind(schema);
                Channel.Open(Schema = schema);
            }
            catch (EarshotException mismatch)
            {
                Failure = mismatch;
            }
        }

        private bool ReadEvent(ReadOnlySpan<byte> message)
        {
            var reader = new BitReader(message);
            lastEvent.Kind = reader.Count(0, Schema.Events.Count - 1);
            lastEvent.Tick += reader.LongCount(0, PacketStream.TickLimit);
            lastEvent.Value.Read(ref reader, Schema.Events[lastEvent.Kind].Record);
            Spent += lastEvent.Value.Footprint;
            return Finish(ref reader);
        }

        private void TakeReply(ReadOnlySpan<byte> message)
        {
            var reader = new BitReader(message);
            bool refused = reader.Count(0, 1) == 1;
            long number = reader.LongCount(0, PacketStream.TickLimit);
            if (!pending.TryGetValue(number, out IPendingRequest? request))
            {
                // The game knows it as a message that has no reply.
                if (!reader.Ok) Malformed(reader.Fault!);
                return;
            }
            string? reason = refused ? Encoding.UTF8.GetString(reader.Name()) : null;
            if (!refused) reply.Read(ref reader, request.Reply);
            if (!Finish(ref reader)) return;
            Spent += reader.Spent;
            pending.Remove(number);
            if (reason != null) request.Fail(new EarshotException(reason == OutcomeUnknown ? ErrorCode.OutcomeUnknown : ErrorCode.Refused, reason));
            else request.Answer(reply);
        }
    }
}
