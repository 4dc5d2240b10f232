using System;
using System.Buffers.Binary;

namespace Earshot
{
    /// <summary>A session's downloads and uploads. Each is two messages: its header, and its bytes.</summary>
    internal sealed class Payloads
    {
        private const int MaxQueued = 256;

        private readonly Session session;
        private readonly Definitions definitions;
        /// <summary>The uploads whose messages have not been taken.</summary>
        private readonly Ring<Transfer> outgoing = new();
        /// <summary>The transfers that are over, and whose tasks are yet to be completed.</summary>
        private readonly Ring<Transfer> untold = new();
        private readonly Value header = new();
        /// <summary>The download whose bytes are next, even if it is over.</summary>
        private Transfer? incoming;

        public Payloads(Session session, Definitions definitions) => (this.session, this.definitions) = (session, definitions);

        private OutStream Up => session.Channel.Sender[MessageStream.Payloads];

        private InStream Down => session.Channel.Receiver[MessageStream.Payloads];

        public Transfer Send(int kind, Value value, ReadOnlySpan<byte> data)
        {
            PayloadDescription described = session.Schema.Payloads[kind];
            if (data.Length > described.MaxBytes) throw new EarshotException(ErrorCode.TooLarge, $"A {described.Header.Name} has at most {described.MaxBytes} bytes.");
            if (outgoing.Count == MaxQueued) throw new EarshotException(ErrorCode.QueueFull, "256 uploads are already waiting.");
            Up.Push(session.Compose(kind, data.Length, described.Header, value));
            var transfer = new Transfer(this, Up.Push(data), data.Length, isUpload: true);
            outgoing.Push(transfer);
            return transfer;
        }

        public int Progress(Transfer transfer) => transfer.IsUpload
            ? Up.Find(transfer.Message)?.Arrived ?? transfer.Size
            : Math.Min(Down.Progress, transfer.Size);

        /// <summary>Tells the server that a transfer is cancelled.</summary>
        public void Cancel(Transfer transfer)
        {
            OutStream control = session.Channel.Sender[MessageStream.Control];
            if (transfer.IsUpload)
            {
                Up.Cancel(transfer.Message);
            }
            else if (control.Count < MaxQueued) // Or else it is not listening.
            {
                Span<byte> notice = stackalloc byte[5];
                notice[0] = (byte)Session.Notice.Cancel;
                BinaryPrimitives.WriteUInt32LittleEndian(notice.Slice(1), (uint)transfer.Message);
                control.Push(notice);
            }
        }

        /// <summary>Takes the server's wish to cancel an upload. It comes before Settle, since the server also takes the bytes that it has refused.</summary>
        public void Refused(uint message)
        {
            for (int i = 0; i < outgoing.Count; i++)
            {
                if ((uint)outgoing[i].Message != message || !outgoing[i].End(null)) continue;
                Cancel(outgoing[i]);
                untold.Push(outgoing[i]);
            }
        }

        /// <summary>Ends the uploads that the server has taken. The game is told later.</summary>
        public void Settle()
        {
            while (outgoing.Count > 0 && outgoing[0].Message < Up.Taken)
            {
                outgoing[0].End(Array.Empty<byte>());
                untold.Push(outgoing.Pop());
            }
        }

        /// <summary>Begins and ends transfers.</summary>
        public void Deliver()
        {
            Tell();
            while (session.MayDeliver && Down.Next is Incoming message)
            {
                if (incoming == null) TakeHeader(message);
                else TakeBytes(message, incoming);
            }
        }

        public void Close()
        {
            while (outgoing.Count > 0)
            {
                outgoing[0].End(null, Up.Interrupted(outgoing[0].Message));
                untold.Push(outgoing.Pop());
            }
            if (incoming?.End(null) == true) untold.Push(incoming);
            Tell();
        }

        private void Tell()
        {
            while (untold.Count > 0) untold.Pop().Tell();
        }

        private void TakeHeader(Incoming message)
        {
            Down.Take();
            var reader = new BitReader(message.Data.Span);
            int kind = reader.Count(0, session.Schema.Payloads.Count - 1);
            PayloadDescription described = session.Schema.Payloads[kind];
            int size = reader.Count(0, described.MaxBytes);
            header.Read(ref reader, described.Header);
            if (described.IsUpload) reader.Fail("a payload is going the wrong way");
            if (!session.Finish(ref reader)) return;
            session.Spent += header.Footprint;
            incoming = new Transfer(this, Down.Taken, size, isUpload: false);
            definitions.Deliver(kind, header, incoming);
        }

        private void TakeBytes(Incoming message, Transfer transfer)
        {
            incoming = null;
            if (message.Cancelled)
            {
                transfer.End(null);
            }
            else if (message.Data.Count != transfer.Size)
            {
                session.Malformed("a payload is not of the size announced");
                transfer.End(null, session.Failure);
            }
            else
            {
                transfer.End(message.Data.Span.ToArray());
            }
            Down.Take();
            transfer.Tell();
        }
    }
}
