using System;

namespace Earshot
{
    /// <summary>Finds how many ticks pass between an entity's updates.</summary>
    internal sealed class GapMeter
    {
        private const int MaxGap = 32;
        /// <summary>The share of gaps that may outlast the render delay.</summary>
        private const float Uncovered = 0.02f;
        /// <summary>Over about how many packets each is averaged.</summary>
        private const int GapMemory = 64, SpacingMemory = 4;

        // The gaps, less one: in this packet, and as shares of recent ones.
        private readonly int[] counted = new int[MaxGap];
        private readonly float[] shares = new float[MaxGap];
        /// <summary>The shortest gap in this packet, or 0.</summary>
        private long least;

        /// <summary>A gap that few exceed.</summary>
        public int Usual { get; private set; }

        /// <summary>The ticks between packets, while entities keep changing.</summary>
        public double Spacing { get; private set; }

        public void Count(long ticks, Timing timing)
        {
            if (timing.Hold != 0) ticks = Math.Min(ticks, timing.Hold);
            if (ticks <= MaxGap) counted[ticks - 1]++;
            if (least == 0 || ticks < least) least = ticks;
        }

        /// <summary>Takes in the counts of a packet, which was sent so many ticks after the one before.</summary>
        public void EndPacket(double spacing)
        {
            if (least != 0) Spacing += (Math.Min(spacing, least) - Spacing) / SpacingMemory;
            int updates = 0;
            foreach (int count in counted) updates += count;
            (Usual, least) = (1, 0);
            float longer = 0;
            for (int i = MaxGap - 1; i >= 0; i--)
            {
                if (updates > 0) shares[i] += (((float)counted[i] / updates) - shares[i]) / GapMemory;
                longer += shares[i];
                if (longer > Uncovered) Usual = Math.Max(Usual, i + 1);
            }
            counted.AsSpan().Clear();
        }
    }
}
