using System;

namespace Earshot
{
    /// <summary>
    /// Keeps what a client sends within its budget. A log of the last second's packets is the
    /// guarantee, and credit that accrues between them spreads the bits evenly. All sizes are in bits.
    /// </summary>
    internal sealed class Pacer
    {
        /// <summary>About what a packet holds besides its news.</summary>
        private const long Headers = 56;

        private readonly Ring<(long At, long Bits)> log = new();
        private readonly long budget, largest, interval;
        /// <summary>The size of a packet worth its headers, if that takes saving for; or 0.</summary>
        private readonly long least;
        /// <summary>The size of a packet that is waiting for credit.</summary>
        private long saving;
        private long credit, logged;
        private long? last;

        public Pacer(int budget, in Greeting greeting)
        {
            (this.budget, largest, interval) = (budget, 8 * greeting.Limit, greeting.Interval);
            long worthwhile = Math.Min(Math.Clamp(budget / 8, 2 * Headers, 4 * Headers) & ~7, Within(budget));
            least = worthwhile > ShareOf(interval) ? worthwhile : 0;
        }

        /// <summary>Adds the credit since the last call, and returns the size of the largest packet that may go now.</summary>
        public long Accrue(long now)
        {
            while (log.Count > 0 && now - log[0].At > Nanos.Second) logged -= log.Pop().Bits;
            long share = ShareOf(Math.Min(now - last ?? interval, Nanos.Second));
            last = now;
            credit = Math.Min(credit + Math.Max(share, 1), Math.Max(credit, share + Math.Max(share / 2, Math.Max(saving, least))));
            long room = Math.Min(credit, budget - logged);
            return Within(least == 0 ? room : Math.Min(room, Math.Max(least, saving)));
        }

        public void Spend(int size, long now)
        {
            long cost = Cost(size);
            (credit, saving) = (Math.Max(credit - cost, 0), 0);
            logged += cost;
            if (log.Count > 0 && log[log.Count - 1].At == now) log[log.Count - 1].Bits += cost;
            else log.Push((now, cost));
        }

        /// <summary>Lets credit build up until it covers a packet of a size.</summary>
        public void SaveFor(int size) => saving = Cost(size);

        private static long Cost(int size) => (size + 7) & ~7;

        private long Within(long cost) => Math.Min(cost & ~7, largest);

        /// <summary>A second, with both its ends, holds one packet more than it holds intervals.</summary>
        private long ShareOf(long nanos) => (long)((double)budget * nanos / (Nanos.Second + interval));
    }
}
