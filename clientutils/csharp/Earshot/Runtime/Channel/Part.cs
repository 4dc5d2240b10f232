using System;

namespace Earshot
{
    /// <summary>The channel's separately ordered streams of messages.</summary>
    internal enum MessageStream { Control, Calls, Events, Collections, Payloads }

    /// <summary>A stretch of a message, or the news that it was cancelled.</summary>
    internal struct Fragment
    {
        public const int OffsetOrder = 6, LengthOrder = 4;

        public MessageStream Stream;
        public uint Message;
        public bool Cancelled, Last;
        public int Offset, Length;
        /// <summary>Where its bytes start among those of its part.</summary>
        public int At;

        public readonly int End => Offset + Length;
    }

    /// <summary>What one end says of the sections that it has had.</summary>
    internal sealed class Report
    {
        public const int MaxRuns = 8;

        public bool Present { get; set; }

        /// <summary>The serial of the highest section in any poll, from which the runs go back.</summary>
        public uint Newest { get; set; }

        public Buffer<(int Missing, int Arrived)> Runs { get; } = new();

        /// <summary>For each stream that it speaks of, the serial of how many messages are taken.</summary>
        public uint?[] Taken { get; } = new uint?[Channel.Streams];

        public int Size
        {
            get
            {
                if (!Present) return 1;
                int size = 1 + Bits.SerialWidth + Bits.GolombSize(Runs.Count, 0) + Channel.Streams;
                foreach ((int missing, int arrived) in Runs.Span) size += Bits.GolombSize(missing, 0) + Bits.GolombSize(arrived - 1, 0);
                foreach (uint? taken in Taken) size += taken.HasValue ? Bits.SerialWidth : 0;
                return size;
            }
        }

        public void Read(ref BitReader reader)
        {
            Present = reader.Flag();
            if (!Present) return;
            Newest = reader.Serial();
            Runs.Clear();
            for (int n = reader.Count(0, MaxRuns); n > 0; n--) Runs.Add((reader.Count(0, Channel.Window), reader.Count(0, Channel.Window - 1) + 1));
            for (int i = 0; i < Taken.Length; i++) Taken[i] = reader.Flag() ? reader.Serial() : null;
        }

        public void Write(BitWriter writer)
        {
            if (!writer.Flag(Present)) return;
            writer.Serial(Newest);
            writer.Golomb(Runs.Count, 0);
            foreach ((int missing, int arrived) in Runs.Span)
            {
                writer.Golomb(missing, 0);
                writer.Golomb(arrived - 1, 0);
            }
            foreach (uint? taken in Taken)
            {
                if (writer.Flag(taken.HasValue)) writer.Serial(taken.GetValueOrDefault());
            }
        }

        /// <summary>Whether the section so many before the newest arrived.</summary>
        public bool Arrived(long back)
        {
            foreach ((int missing, int arrived) in Runs.Span)
            {
                if (back < missing + arrived) return back >= missing;
                back -= missing + arrived;
            }
            return false;
        }
    }

    /// <summary>A packet's part of the channel, as read.</summary>
    internal sealed class Part
    {
        private readonly Buffer<byte> bytes = new();

        public Report Report { get; } = new();

        public Buffer<Fragment> Fragments { get; } = new();

        /// <summary>A bit for each stream that is polled.</summary>
        public uint Polled { get; private set; }

        public uint Section { get; private set; }

        public ReadOnlySpan<byte> BytesOf(in Fragment fragment) => bytes.Span.Slice(fragment.At, fragment.Length);

        public void Clear()
        {
            (Report.Present, Polled) = (false, 0);
            Fragments.Clear();
            bytes.Clear();
        }

        public void Read(ref BitReader reader)
        {
            Report.Read(ref reader);
            while (reader.More()) Fragments.Add(ReadFragment(ref reader));
            if (reader.Flag()) (Polled, Section) = (reader.Read(Channel.Streams), reader.Serial());
            if (Fragments.Count > 0 && Polled == 0) reader.Fail("a section has fragments and no poll");
        }

        private Fragment ReadFragment(ref BitReader reader)
        {
            var fragment = new Fragment { At = bytes.Count };
            if (!reader.Flag())
            {
                fragment.Stream = (MessageStream)reader.AtMost(reader.Read(3), Channel.Streams - 1);
                fragment.Message = reader.Serial();
            }
            else if (Fragments.Count > 0)
            {
                Fragment previous = Fragments[Fragments.Count - 1];
                (fragment.Stream, fragment.Message) = (previous.Stream, (previous.Message + 1) & Bits.SerialMask);
            }
            else
            {
                reader.Fail("a fragment follows none");
            }
            fragment.Cancelled = reader.Flag();
            if (fragment.Cancelled) return fragment;
            fragment.Offset = reader.Count(Fragment.OffsetOrder, Description.MaxPayload);
            fragment.Last = reader.Flag();
            fragment.Length = reader.Count(Fragment.LengthOrder, Packet.MaxBytes);
            if (reader.HasBytes(fragment.Length)) reader.Bytes(bytes.Extend(fragment.Length));
            return fragment;
        }
    }
}
