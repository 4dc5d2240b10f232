using System;

namespace Earshot
{
    /// <summary>The sending half of the channel.</summary>
    internal sealed class Sender
    {
        /// <summary>The fewest bytes worth cutting from a longer message.</summary>
        private const int MinFragment = 16;
        private const int AddressBits = 3 + Bits.SerialWidth;
        private const int MaxFragmentOverhead = 103, UsualFragmentOverhead = 20;

        private readonly OutStream[] streams = { new(), new(), new(), new(), new() };
        /// <summary>The fragments whose fate is unknown, in order of section.</summary>
        private readonly Ring<Flight> flights = new();
        /// <summary>How many sections have had fragments, not counting the one being written.</summary>
        private long sections;

        /// <summary>A bit for each stream with messages that were sent, and are not known to be taken.</summary>
        public uint Outstanding
        {
            get
            {
                uint set = 0;
                for (int i = 0; i < streams.Length; i++) set |= streams[i].Started > streams[i].Taken ? 1U << i : 0;
                return set;
            }
        }

        private bool Blocked => flights.Count > 0 && sections - flights[0].Section >= Channel.Window - 1;

        /// <summary>Whether the section being written has fragments.</summary>
        private bool Open => flights.Count > 0 && flights[flights.Count - 1].Section > sections;

        public OutStream this[MessageStream stream] => streams[(int)stream];

        /// <summary>The bits in which the next fragment would be worth sending, or 0 if none is due.</summary>
        public int Demand()
        {
            if (Blocked) return 0;
            foreach (OutStream stream in streams)
            {
                for (long number = stream.Taken, limit = stream.Limit(); number < limit; number++)
                {
                    Outgoing message = stream.Find(number)!;
                    if (message.IsDue) return MaxFragmentOverhead + Math.Min(UsualFragmentOverhead + (8 * message.Unsent), 8 * MinFragment);
                }
            }
            return 0;
        }

        /// <summary>Writes fragments, in order of stream and number, while the packet stays within <paramref name="limit"/> bits.</summary>
        public void WriteFragments(BitWriter writer, int limit)
        {
            for (int id = 0; id < streams.Length && !Blocked; id++)
            {
                OutStream stream = streams[id];
                for (long number = stream.Taken, end = stream.Limit(); number < end;)
                {
                    if (!stream.Find(number)!.IsDue) number++;
                    else if (!WriteFragment(writer, id, number, limit)) break;
                }
            }
        }

        /// <summary>Ends a section.</summary>
        public void WritePoll(BitWriter writer)
        {
            if (Open) sections++;
            writer.Flag(false);
            if (!writer.Flag(Outstanding != 0)) return;
            writer.Write(Outstanding, Channel.Streams);
            writer.Serial(sections);
        }

        /// <summary>Whether a report speaks only of what has been sent.</summary>
        public bool Fits(Report report)
        {
            if (!report.Present) return true;
            for (int i = 0; i < streams.Length; i++)
            {
                if (report.Taken[i] is uint taken && Bits.Ahead(taken, streams[i].Started) > 0) return false;
            }
            return Bits.Ahead(report.Newest, sections) <= 0;
        }

        public void Settle(Report report)
        {
            if (!report.Present) return;
            for (int i = 0; i < streams.Length; i++)
            {
                if (report.Taken[i] is uint taken) streams[i].Settle(taken);
            }
            long newest = sections + Bits.Ahead(report.Newest, sections);
            while (flights.Count > 0 && flights[0].Section <= newest)
            {
                Flight flight = flights.Pop();
                Outgoing? message = streams[flight.Stream].Find(flight.Message);
                if (message == null || message.Cancelled != flight.Cancelled) continue;
                if (report.Arrived(newest - flight.Section)) message.Arrived += Math.Min(flight.To, message.Data.Count) - flight.From;
                else message.Lose(flight.From, flight.To);
            }
            if (Outstanding == 0) flights.Clear(); // No poll will ask about them.
        }

        /// <summary>Writes as much of what is due of a message as fits, unless that is too little.</summary>
        private bool WriteFragment(BitWriter writer, int stream, long number, int limit)
        {
            Outgoing message = streams[stream].Find(number)!;
            (int from, int to) = message.Due;
            int length = Math.Min(to, message.Data.Count) - from;
            bool follows = Open && flights[flights.Count - 1].Stream == stream && flights[flights.Count - 1].Message == number - 1;
            int room = limit - writer.Length - 3 - (follows ? 0 : AddressBits);
            if (!message.Cancelled) room -= Bits.GolombSize(from, Fragment.OffsetOrder) + 1 + Bits.GolombSize(Math.Min(length, Packet.MaxBytes), Fragment.LengthOrder);
            if (room < 8 * Math.Min(length, MinFragment)) return false;
            if (room < 8 * length) (length, to) = (room / 8, from + (room / 8));

            writer.Flag(true);
            if (!writer.Flag(follows))
            {
                writer.Write((ulong)stream, 3);
                writer.Serial(number);
            }
            if (!writer.Flag(message.Cancelled))
            {
                writer.Golomb(from, Fragment.OffsetOrder);
                writer.Flag(to > message.Data.Count);
                writer.Golomb(length, Fragment.LengthOrder);
                writer.Bytes(message.Data.Span.Slice(from, length));
            }
            message.Sent(to);
            flights.Push(new Flight { Section = sections + 1, Stream = stream, Message = number, From = from, To = to, Cancelled = message.Cancelled });
            streams[stream].Started = Math.Max(streams[stream].Started, number + 1);
            return true;
        }

        private struct Flight
        {
            public long Section, Message;
            public int Stream, From, To;
            public bool Cancelled;
        }
    }
}
