using System;

namespace Earshot
{
    /// <summary>Follows the server's time, and picks the tick to draw.</summary>
    internal sealed class RenderClock
    {
        /// <summary>The parts of a tick in which the drawn one is counted.</summary>
        public const int Steps = 256;

        /// <summary>Bounds the delay that follows the link. Packets that are sent far apart raise it, as far as a second.</summary>
        private const long MaxDelay = 250 * Nanos.Millisecond;
        /// <summary>How far the drawn tick runs past the newest packet. It cannot come back.</summary>
        private const long MaxOverrun = Nanos.Second;
        /// <summary>The share of a frame by which the drawn time may gain or lose, to close an error.</summary>
        private const double MaxSlew = 0.1;
        /// <summary>The weight of each new arrival.</summary>
        private const double ArrivalWeight = 0.1;

        private readonly PacketStream stream;
        /// <summary>In nanoseconds; 0 to follow the link.</summary>
        private readonly long fixedDelay;
        /// <summary>Null until the first frame of a stream.</summary>
        private ServerTime? server;
        private GapMeter gaps = new();
        private long lastSeq, lastTick, drawnPacket;
        /// <summary>The mean age of a packet on arrival, in nanoseconds; null before the first.</summary>
        private double? lateness;
        private double jitter, behind, drawnTick;

        public RenderClock(PacketStream stream, long fixedDelay) => (this.stream, this.fixedDelay) = (stream, fixedDelay);

        /// <summary>The tick to draw: the newest, for a game that never advances.</summary>
        public double DrawnTick => server == null ? stream.Newest.Tick : drawnTick;

        /// <summary>The newest packet when that was fixed.</summary>
        public long DrawnPacket => server == null ? stream.Newest.Seq : drawnPacket;

        public TimeSpan Delay => Nanos.ToTimeSpan(behind * (server?.Interval ?? 0));

        /// <summary>The tick that a packet arriving now should carry.</summary>
        public long ServerTick => server == null ? stream.Newest.Tick : (long)Math.Clamp(server.Now + server.Drift, 0, PacketStream.TickLimit);

        public void Reset() => (server, lateness, jitter, drawnTick) = (null, null, 0, 0);

        public void Advance(long nanos)
        {
            ref readonly Position newest = ref stream.Newest;
            if (server == null)
            {
                (server, gaps, lastSeq, lastTick) = (new ServerTime(newest.Tick, newest.Greeting.Interval), new GapMeter(), newest.Seq, newest.Tick);
                behind = fixedDelay == 0 ? 3 : server.Ticks(fixedDelay);
            }
            else if (nanos > 0)
            {
                RunFrame(server, server.Ticks(nanos));
            }
            double tick = Math.Min(Math.Min(server.Now - behind, newest.Tick + server.Ticks(MaxOverrun)), PacketStream.TickLimit);
            (drawnTick, drawnPacket) = (Math.Max(Math.Floor(tick * Steps) / Steps, drawnTick), newest.Seq);
        }

        /// <summary>Notes an update that follows one from so many ticks before.</summary>
        public void CountGap(long ticks, Timing timing)
        {
            if (server != null) gaps.Count(ticks, timing);
        }

        /// <summary>Notes the packet that has just been applied, after its gaps.</summary>
        public void Observe()
        {
            if (server == null) return;
            gaps.EndPacket((double)(stream.Newest.Tick - lastTick) / (stream.Newest.Seq - lastSeq));
            (lastSeq, lastTick) = (stream.Newest.Seq, stream.Newest.Tick);
        }

        /// <summary>
        /// Times only the newest of a frame's packets, as if it came in the frame's last tick. The
        /// others may have waited for the frame, or have been held up together.
        /// </summary>
        private void RunFrame(ServerTime time, double frame)
        {
            double afterArrival = Math.Min(frame, 1);
            time.Run(frame - afterArrival);
            if (stream.Newest.Tick > time.Newest) NoteLateness(Math.Floor(Math.Min(time.Observe(stream.Newest.Tick), time.Ticks(MaxDelay)) * time.Interval));
            time.Run(afterArrival);

            // The server's time and the delay share one allowance, which bounds the drawn speed.
            double allowance = frame * MaxSlew, gain = time.Slew(allowance);
            if (fixedDelay == 0 && lateness is double late) behind += Math.Clamp(WantedDelay(time, late) - behind, gain - allowance, gain + allowance);
        }

        private void NoteLateness(double late)
        {
            double mean = lateness ?? late;
            jitter += (Math.Abs(late - mean) - jitter) * ArrivalWeight;
            lateness = mean + ((late - mean) * ArrivalWeight);
        }

        /// <summary>The ticks by which an entity's next update is usually here before it is needed.</summary>
        private double WantedDelay(ServerTime time, double late)
        {
            double margin = Math.Round(late, MidpointRounding.AwayFromZero) + (2 * Math.Round(jitter, MidpointRounding.AwayFromZero));
            double need = Math.Max(gaps.Usual, gaps.Spacing) + time.Ticks(margin);
            double limit = Math.Min(Math.Max(time.Ticks(MaxDelay), 1.5 * gaps.Spacing), time.Ticks(Nanos.Second));
            return Math.Max(Math.Min(need, limit), 2);
        }
    }
}
