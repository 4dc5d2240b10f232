using System.Collections.Generic;

namespace Earshot
{
    /// <summary>Holds events until their ticks are drawn.</summary>
    internal sealed class DrawnEvents
    {
        // Beyond either of these, the oldest go early.
        private const int MaxEvents = 4096;
        private const long MaxBytes = 4L * Record.MaxFootprint;

        private readonly Buffer<(IEvent Kind, SentEvent Event)> waiting = new();
        private readonly Stack<SentEvent> spare = new();
        private long bytes;

        public void Add(IEvent kind, SentEvent sent)
        {
            SentEvent copy = spare.Count > 0 ? spare.Pop() : new SentEvent();
            copy.Tick = sent.Tick;
            copy.Value.CopyFrom(sent.Value);
            waiting.Add((kind, copy));
            bytes += copy.Value.Footprint;
            if (waiting.Count > MaxEvents || bytes > MaxBytes) Reach(waiting[0].Event.Tick);
        }

        /// <summary>Hands over the events up to a tick, in order of arrival.</summary>
        public void Reach(double tick)
        {
            foreach ((IEvent kind, SentEvent sent) in waiting.Span)
            {
                if (sent.Tick > tick) continue;
                kind.Draw(sent);
                bytes -= sent.Value.Footprint;
                sent.Value.Collections = null;
                spare.Push(sent);
            }
            waiting.RemoveAll(tick, static (entry, reached) => entry.Event.Tick <= reached);
        }
    }
}
