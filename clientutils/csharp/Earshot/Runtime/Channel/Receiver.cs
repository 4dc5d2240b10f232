using System;

namespace Earshot
{
    /// <summary>The receiving half of the channel.</summary>
    internal sealed class Receiver
    {
        private readonly InStream[] streams = { new(), new(), new(), new(), new() };
        private readonly Report report = new();
        /// <summary>Whether each section up to the newest arrived, in a ring.</summary>
        private readonly bool[] arrived = new bool[Channel.Window];
        private long newest;

        /// <summary>A bit for each stream that has been polled since the last report.</summary>
        public uint Polled { get; set; }

        public InStream this[MessageStream stream] => streams[(int)stream];

        public bool Fits(Part part)
        {
            foreach (ref Fragment fragment in part.Fragments.Span)
            {
                int capacity = this[fragment.Stream].Capacity;
                if (capacity == 0 || fragment.End > capacity) return false;
            }
            return true;
        }

        public void Accept(Part part)
        {
            if (part.Polled == 0) return;
            Polled |= part.Polled;
            long section = newest + Bits.Ahead(part.Section, newest);
            for (long n = Math.Max(newest, section - Channel.Window); n < section; n++) Arrived(n + 1) = false;
            newest = Math.Max(newest, section);
            bool all = part.Fragments.Count > 0;
            foreach (ref Fragment fragment in part.Fragments.Span) all &= this[fragment.Stream].Store(fragment, part.BytesOf(fragment));
            if (all && newest - section < Channel.Window) Arrived(section) = true;
        }

        /// <summary>Answers the polls since the last report. The result is valid until the next call.</summary>
        public Report MakeReport()
        {
            report.Present = Polled != 0;
            if (!report.Present) return report;
            report.Newest = (uint)newest;
            for (int i = 0; i < streams.Length; i++) report.Taken[i] = ((Polled >> i) & 1) != 0 ? (uint)streams[i].Taken : null;
            report.Runs.Clear();
            for (int back = 0; report.Runs.Count < Report.MaxRuns;)
            {
                int missing = Stretch(back, false), present = Stretch(back + missing, true);
                if (present == 0) break;
                report.Runs.Add((missing, present));
                back += missing + present;
            }
            return report;
        }

        private ref bool Arrived(long section) => ref arrived[section & (Channel.Window - 1)];

        /// <summary>Counts the sections with one fate, going back from so many before the newest.</summary>
        private int Stretch(int from, bool fate)
        {
            int back = from;
            for (long end = Math.Min(newest, Channel.Window); back < end && Arrived(newest - back) == fate;) back++;
            return back - from;
        }
    }
}
