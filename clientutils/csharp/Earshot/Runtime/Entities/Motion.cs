using System;

namespace Earshot
{
    /// <summary>Reads the lanes of a difference, each as its residual from a guess made from up to three baselines.</summary>
    internal sealed class Motion
    {
        /// <summary>The bits of fraction in a weight, and so in a line, a bend and a spread.</summary>
        private const int Fraction = 12;
        private const long MaxWeight = 1 << 20;

        // Most of a packet's entities share their baselines' ages, and so these weights.
        private (long A, long B, long C) ages;
        private long slope, newer, older;

        /// <summary>Takes how many ticks old the baselines are, with 0 for one that is absent.</summary>
        public void SetAges(long a, long b, long c)
        {
            if (ages == (a, b, c)) return;
            ages = (a, b, c);
            if (b == 0) return;
            slope = Math.Min((a << Fraction) / (b - a), MaxWeight);
            (newer, older) = (slope / 4, 0);
            if (c == 0) return;
            long reach = (a * b) << Fraction, p = reach / ((b - a) * (c - a)), q = reach / ((c - b) * (c - a));
            if (Math.Max(p, q) <= MaxWeight) (newer, older) = (p, q);
        }

        /// <summary>Reads a difference into a state that holds A. For one that is alone, B and C are A.</summary>
        public void Read(ref BitReader reader, Lane[] lanes, in Sample sample, bool flagged, Span<uint> state, ReadOnlySpan<uint> b, ReadOnlySpan<uint> c)
        {
            long totalBend = 0, age = ages.A;
            foreach (ref readonly Lane lane in lanes.AsSpan())
            {
                if (!lane.Smooth || lane.Angular || !sample.Shape.Has(lane.Need)) continue;
                totalBend += Math.Abs((lane.Distance(state[lane.Word], b[lane.Word]) * newer) - (lane.Distance(b[lane.Word], c[lane.Word]) * older));
            }
            bool curved = totalBend > 2 * (newer + older) && reader.Flag();
            int sharedOrder = OrderOf(curved ? (totalBend >> 3) + (128 * age * age) : (totalBend >> 2) + (totalBend >> 5) + (2048 * age));

            foreach (ref readonly Lane lane in lanes.AsSpan())
            {
                if (!sample.Shape.Has(lane.Need)) continue;
                int word = lane.Word;
                uint a = state[word];
                if (lane.Smooth && (a != b[word] || b[word] != c[word]))
                {
                    long step = lane.Distance(a, b[word]), line = step * slope;
                    long bend = (step * newer) - (lane.Distance(b[word], c[word]) * older);
                    long move = curved && !lane.Angular ? line + bend : line;
                    int order = lane.Angular ? AngularOrder(lane, line, bend, curved) : sharedOrder;
                    state[word] = Add(ref reader, lane, a + (uint)((move + 2048) >> Fraction), reader.Rice(order, lane.Width));
                }
                else if (flagged && reader.Flag())
                {
                    ReadChange(ref reader, lane, sample.Timing, state);
                }
            }
        }

        private static int OrderOf(long spread) => Bits.Length((ulong)spread >> Fraction);

        private static uint Add(ref BitReader reader, in Lane lane, uint from, ulong residual) =>
            (uint)reader.AtMost((from + (uint)Bits.Unzigzag(residual)) & ((1UL << lane.Width) - 1), lane.Max);

        private int AngularOrder(in Lane lane, long line, long bend, bool curved)
        {
            long least = ages.A << Math.Min(lane.Width, 16);
            return OrderOf(curved ? (Math.Abs(bend) >> 1) + (least >> 3) : ((3 * (Math.Abs(line) + Math.Abs(bend))) >> 3) + least);
        }

        /// <summary>Reads a lane that changed, though it was not moving.</summary>
        private void ReadChange(ref BitReader reader, in Lane lane, Timing timing, Span<uint> state)
        {
            if (lane.Smooth)
            {
                int extra = lane.Angular ? Math.Clamp(lane.Width - 10, 0, 6) : ages.B == 0 ? 2 : 0;
                int order = Bits.Length(timing.Hold != 0 ? timing.Hold : (ulong)ages.A) + extra;
                state[lane.Word] = Add(ref reader, lane, state[lane.Word], reader.Rice(order, lane.Width) + 1);
            }
            else if (lane.IsText || lane.Width <= 4)
            {
                lane.ReadWhole(ref reader, state);
            }
            else
            {
                state[lane.Word] = Add(ref reader, lane, state[lane.Word], reader.Golomb(lane.Width / 4) + 1);
            }
        }
    }
}
