using System;
using System.Collections.Generic;

namespace Earshot
{
    /// <summary>The messages of one stream that are arriving.</summary>
    internal sealed class InStream : StreamEnd
    {
        /// <summary>How many more of a message's bytes may be missing than have arrived, so that a far offset cannot claim a payload's memory.</summary>
        private const int MaxLeap = 1 << 16;

        private readonly Ring<Incoming> queue = new();
        private readonly Stack<Incoming> spare = new();
        private int bytes;

        /// <summary>The next message, if it is whole or cancelled.</summary>
        public Incoming? Next => queue.Count > 0 && queue[0].Complete ? queue[0] : null;

        /// <summary>How many bytes of the next message have arrived.</summary>
        public int Progress => queue.Count > 0 ? queue[0].Received : 0;

        /// <summary>Lets go of the next message, whose bytes stay valid until the next packet.</summary>
        public void Take()
        {
            Incoming message = queue.Pop();
            Taken++;
            bytes -= message.Data.Count;
            if (message.Data.Count <= Channel.PooledBytes) spare.Push(message);
        }

        /// <summary>Returns false for a fragment that must be dropped.</summary>
        public bool Store(in Fragment fragment, ReadOnlySpan<byte> data)
        {
            long place = Bits.Ahead(fragment.Message, Taken);
            if (place is < 0 or >= Channel.Window) return place < 0;
            while (queue.Count <= place) queue.Push(spare.Count > 0 ? spare.Pop().Reset() : new Incoming());
            Incoming message = queue[(int)place];
            if (message.Complete) return true;
            if (fragment.Cancelled)
            {
                bytes -= message.Data.Count;
                queue[(int)place] = new Incoming { Cancelled = true };
                return true;
            }
            int growth = Math.Max(fragment.End - message.Data.Count, 0);
            if (growth > 0 && (message.Ended || bytes + growth > Capacity || fragment.Offset > (2 * message.Received) + MaxLeap)) return false;
            if (fragment.Last && fragment.End < message.Data.Count) return false;
            bytes += growth;
            message.Add(fragment, data, growth);
            return true;
        }
    }

    /// <summary>A message that has not been taken.</summary>
    internal sealed class Incoming
    {
        /// <summary>A bit for each byte of the data that has arrived.</summary>
        private readonly Buffer<uint> have = new();

        /// <summary>Its bytes, as far as the furthest so far.</summary>
        public Buffer<byte> Data { get; } = new();

        public int Received { get; private set; }

        /// <summary>Whether the data has its full length.</summary>
        public bool Ended { get; private set; }

        public bool Cancelled { get; set; }

        public bool Complete => Cancelled || (Ended && Received == Data.Count);

        public Incoming Reset()
        {
            Data.Clear();
            have.Clear();
            (Received, Ended, Cancelled) = (0, false, false);
            return this;
        }

        public void Add(in Fragment fragment, ReadOnlySpan<byte> data, int growth)
        {
            Ended |= fragment.Last;
            Data.Extend(growth);
            have.Extend(((Data.Count + 31) / 32) - have.Count).Clear();
            data.CopyTo(Data.Span.Slice(fragment.Offset));
            for (int at = fragment.Offset; at < fragment.End; at++)
            {
                uint bit = 1U << (at % 32);
                if ((have[at / 32] & bit) == 0) Received++;
                have[at / 32] |= bit;
            }
        }
    }
}
