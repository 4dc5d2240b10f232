using System;

namespace Earshot
{
    /// <summary>
    /// Estimates the tick that a packet arriving now should carry. It runs on frame time, at the
    /// server's pace, and may step either way. Its times are in ticks.
    /// </summary>
    internal sealed class ServerTime
    {
        /// <summary>An error that would take too long to slew away.</summary>
        private const long SnapBeyond = 250 * Nanos.Millisecond;
        /// <summary>Over about how long errors are averaged.</summary>
        private const long DriftMemory = Nanos.Second / 3;
        private const long PaceWindow = 400 * Nanos.Millisecond;
        /// <summary>The least pace that is left to slewing.</summary>
        private const double FullPace = 0.97;

        /// <summary>Whether the last packet was far behind, and was ignored.</summary>
        private bool doubted;
        // The ticks that the server runs in the time of one; and the start, length and pace of the windows that measure it.
        private double pace = 1, windowStart, windowElapsed, lastRate = 1, earlierRate = 1;

        public ServerTime(double tick, long interval) => (Now, Newest, windowStart, Interval) = (tick, tick, tick, interval);

        public long Interval { get; }

        public double Now { get; private set; }

        /// <summary>What Now should still gain.</summary>
        public double Drift { get; private set; }

        /// <summary>The tick of the last packet observed.</summary>
        public double Newest { get; private set; }

        public double Ticks(double nanos) => nanos / Interval;

        public void Run(double frame)
        {
            Now += frame * pace;
            windowElapsed += frame;
        }

        /// <summary>Notes the tick of a newer packet that arrives now, and returns how late it is.</summary>
        public double Observe(double tick)
        {
            double gap = tick - Newest, off = tick - Now;
            bool wasDoubted = doubted;
            (Newest, doubted) = (tick, false);
            MeasurePace(tick);
            if (Math.Abs(off) <= Math.Max(Ticks(SnapBeyond), 4))
            {
                Drift += (off - Drift) * Math.Clamp(gap / Ticks(DriftMemory), 0.1, 0.5);
            }
            else if (off < 0 && !wasDoubted)
            {
                doubted = true; // One packet may just have been held up.
            }
            else
            {
                (Now, Drift) = (tick, 0);
                return 0;
            }
            return Math.Max(-off, 0);
        }

        /// <summary>Closes the error by at most an allowance, and returns what Now gained.</summary>
        public double Slew(double allowance)
        {
            double gain = Math.Clamp(Drift, -allowance, allowance);
            Now += gain;
            Drift -= gain;
            return gain;
        }

        /// <summary>It takes three slow windows in a row to tell a slow server from a freeze, or from jitter.</summary>
        private void MeasurePace(double tick)
        {
            if (windowElapsed < Ticks(PaceWindow)) return;
            double a = earlierRate, b = lastRate, c = (tick - windowStart) / windowElapsed;
            (earlierRate, lastRate, windowStart, windowElapsed) = (b, c, tick, 0);
            double median = Math.Max(Math.Min(a, b), Math.Min(Math.Max(a, b), c));
            if (median >= FullPace) pace = 1;
            else if (pace < 1 || Math.Max(Math.Max(a, b), c) < FullPace) pace = median;
        }
    }
}
