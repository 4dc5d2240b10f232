using System;

namespace Earshot
{
    /// <summary>Times, paces and writes what a client sends.</summary>
    internal sealed class Uplink
    {
        /// <summary>The most bits in an acknowledgement of one input, less its state.</summary>
        private const int MaxAckBits = 640;

        private readonly BitWriter writer = new();
        private readonly PacketStream stream;
        private readonly int budget;
        private Pacer? pacer;
        /// <summary>The sum of the frames. For a game that has none, each acknowledgement is a tick.</summary>
        private long now;
        private bool hasFrames;

        public Uplink(PacketStream stream, int budget) => (this.stream, this.budget) = (stream, budget);

        public InputQueue Inputs { get; } = new();

        /// <summary>When the newest numbered packet arrived, on the game's clock.</summary>
        public TimeSpan? Arrived { get; set; }

        /// <summary>Forgets a stream that has ended.</summary>
        public void Reset()
        {
            Inputs.Reset();
            (pacer, now, hasFrames) = (null, 0, false);
        }

        public void Advance(long nanos) => (now, hasFrames) = (now + nanos, true);

        /// <summary>The inputs, and any report, always go. Fragments get what those leave of the budget.</summary>
        public ReadOnlySpan<byte> Write(Session session, TimeSpan? time)
        {
            ref readonly Position newest = ref stream.Newest;
            pacer ??= new Pacer(budget, newest.Greeting);
            if (!hasFrames) now += newest.Greeting.Interval;
            writer.Truncate(0);
            stream.WriteReceipts(writer);
            WriteArrival(time);

            Channel channel = session.Channel;
            Record? input = session.Schema.Input;
            int limit = (8 * newest.Greeting.Limit) - 1, wanted = channel.Wanted;
            Inputs.Write(writer, input, newest, Math.Min(limit - 1, Math.Max(limit - wanted, MaxAckBits + (input?.MaxBits ?? 0))));
            int before = writer.Length;
            long room = pacer.Accrue(now) - 1;
            channel.Write(writer, Math.Min(Math.Max(room, before + channel.Overhead), limit));
            writer.Flag(false); // No extensions.
            pacer.Spend(writer.Length, now);
            if (before + wanted > room) pacer.SaveFor(before + wanted + 1);
            return writer.Span;
        }

        private void WriteArrival(TimeSpan? time)
        {
            if (!writer.Flag(time.HasValue && Arrived.HasValue)) return;
            long arrived = Arrived.GetValueOrDefault().Ticks, held = time.GetValueOrDefault().Ticks - arrived;
            writer.Write((ulong)(arrived / TimeSpan.TicksPerMillisecond), 16);
            writer.Golomb(Math.Clamp(held / TimeSpan.TicksPerMillisecond, 0, ushort.MaxValue), 4);
        }
    }
}
