using System;
using System.Collections.Generic;

namespace Earshot
{
    /// <summary>The messages of one stream that the server is not known to have taken.</summary>
    internal sealed class OutStream : StreamEnd
    {
        private readonly Ring<Outgoing> queue = new();
        private readonly Stack<Outgoing> spare = new();

        /// <summary>No message from this one on has had a fragment sent. It is at least Taken.</summary>
        public long Started { get; set; }

        public int Count => queue.Count;

        /// <summary>Queues a copy of a message, and returns its number.</summary>
        public long Push(ReadOnlySpan<byte> data)
        {
            Outgoing message = spare.Count > 0 ? spare.Pop() : new Outgoing();
            message.Reset(data);
            queue.Push(message);
            return Taken + queue.Count - 1;
        }

        /// <summary>Returns null for a message that has been taken.</summary>
        public Outgoing? Find(long number) => number < Taken ? null : queue[(int)(number - Taken)];

        /// <summary>Replaces a message that is not taken with the news that it was cancelled.</summary>
        public void Cancel(long number)
        {
            if (Find(number) is { Cancelled: false }) queue[(int)(number - Taken)] = new Outgoing { Cancelled = true };
        }

        /// <summary>The number of the first message that must be held back, or of the next to be queued.</summary>
        public long Limit()
        {
            int count = 0;
            for (int room = Capacity; count < Math.Min(queue.Count, Channel.Window); count++)
            {
                room -= queue[count].Data.Count;
                if (room < 0) break;
            }
            return Taken + count;
        }

        /// <summary>Lets go of the messages that a report counts as taken.</summary>
        public void Settle(uint taken)
        {
            for (long n = Math.Min(Bits.Ahead(taken, Taken), Started - Taken); n > 0; n--, Taken++)
            {
                Outgoing message = queue.Pop();
                if (message.Data.Count <= Channel.PooledBytes) spare.Push(message);
            }
        }

        /// <summary>What became of a message, when its session ends.</summary>
        public EarshotException Interrupted(long number) => number < Started
            ? new EarshotException(ErrorCode.OutcomeUnknown, "The session ended, and the server may have had it.")
            : new EarshotException(ErrorCode.NeverSent, "The session ended before it was sent.");
    }

    /// <summary>
    /// A message to send. It has a unit for each byte, and one for its end. Each unit before
    /// <c>next</c> is in flight, is lost, or has arrived.
    /// </summary>
    internal sealed class Outgoing
    {
        private readonly List<(int From, int To)> lost = new();
        private int next;

        public Buffer<byte> Data { get; } = new();

        public bool Cancelled { get; set; }

        /// <summary>The bytes that are known to have arrived.</summary>
        public int Arrived { get; set; }

        /// <summary>The units to send next, if <see cref="IsDue"/>.</summary>
        public (int From, int To) Due => lost.Count > 0 ? lost[0] : (next, Data.Count + 1);

        public bool IsDue => lost.Count > 0 || next <= Data.Count;

        /// <summary>About how many bytes are yet to be sent.</summary>
        public int Unsent
        {
            get
            {
                int bytes = Math.Max(Data.Count - next, 0);
                foreach ((int from, int to) in lost) bytes += to - from;
                return bytes;
            }
        }

        public void Reset(ReadOnlySpan<byte> data)
        {
            lost.Clear();
            Data.Clear();
            data.CopyTo(Data.Extend(data.Length));
            (next, Arrived, Cancelled) = (0, 0, false);
        }

        /// <summary>Records that what was due has been sent, up to a unit.</summary>
        public void Sent(int to)
        {
            if (lost.Count == 0) next = to;
            else if (to < lost[0].To) lost[0] = (to, lost[0].To);
            else lost.RemoveAt(0);
        }

        public void Lose(int from, int to)
        {
            if (lost.Count > 0 && lost[^1].To == from) lost[^1] = (lost[^1].From, to);
            else lost.Add((from, to));
        }
    }
}
