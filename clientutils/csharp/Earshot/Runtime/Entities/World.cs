using System;

namespace Earshot
{
    /// <summary>Commits a packet's updates to the store, and then tells the game of entries, changes and departures.</summary>
    internal sealed class World
    {
        /// <summary>How many levels of a family one packet lets in, when children have lower keys than their parents.</summary>
        private const int MaxGenerations = 64;

        private readonly Store store;
        private readonly RenderClock clock;
        /// <summary>Includes every track that waits for a parent, once.</summary>
        private readonly Buffer<Track> orphans = new();
        private readonly Buffer<(Track Track, bool Entered)> news = new();
        private readonly Buffer<(Track Track, Departure Why, long WaitsFor)> leaving = new();
        private bool anyEntered;

        public World(Store store, RenderClock clock) => (this.store, this.clock) = (store, clock);

        /// <summary>The followed entity, which is held; or none.</summary>
        public EntityKey Followed { get; private set; }

        /// <summary>How many entities are held.</summary>
        public int Count { get; private set; }

        /// <summary>Stores everything, and calls no handler.</summary>
        public void Commit(Packet packet)
        {
            anyEntered = false;
            foreach (ref Update update in packet.Updates.Span)
            {
                if (update.Leaves is Departure why) CommitDeparture(packet, update, why);
                else CommitState(packet, update);
            }
            store.Merge();
            AdoptOrphans(packet);
            if (anyEntered) AddReferrers(packet);
        }

        public void ReportChanges()
        {
            foreach ((Track track, bool entered) in news.Span) track.Kind.Own!.Report(track, entered);
            news.Clear();
        }

        /// <summary>Leaves out those that wait for more reliable events than have been taken.</summary>
        public void ReportDepartures(long eventsTaken)
        {
            foreach ((Track track, Departure why, long waitsFor) in leaving.Span)
            {
                if (waitsFor <= eventsTaken) Leave(track, why);
            }
            leaving.RemoveAll(0, static (entry, _) => !entry.Track.Held);
        }

        /// <summary>Makes every entity leave, at the end of a stream.</summary>
        public void Disconnect()
        {
            foreach (Track track in store.Tracks)
            {
                if (track.Held) Leave(track, Departure.Disconnected);
            }
            store.Clear();
            leaving.Clear();
            orphans.Clear();
        }

        private static bool Differs(Track track, in Sample sample, ReadOnlySpan<uint> state)
        {
            ref Sample last = ref track.Newest;
            return last.Shape != sample.Shape || last.Behind != sample.Behind ||
                !state.SequenceEqual(track.StateAt(track.Count - 1)) || !Collection.Same(last.Collections, sample.Collections);
        }

        private void CommitState(Packet packet, in Update update)
        {
            Track track = update.Track ?? store.Add(update.Key, update.Kind!, packet.Position.Greeting.History);
            if (update.Track != null && track.Entered == 0)
            {
                track.Parent = default;
                store.Lingering--;
                leaving.RemoveAll(track, static (entry, returned) => entry.Track == returned);
            }
            if (update.Whole) Tie(track, update);
            ReadOnlySpan<uint> state = packet.StateOf(update);
            if (!track.Held)
            {
                if (track.Parent.IsNone) Enter(packet, track);
            }
            else if (Differs(track, update.Sample, state))
            {
                AddNews(packet, track, entered: false);
                clock.CountGap(packet.Position.Tick - track.Newest.Tick, update.Sample.Timing);
            }
            if (track.Entered == 0) track.Entered = packet.Position.Seq;
            store.Memory += track.Push(packet.Position, update.Sample, state);
            if (track.Held && update.Sample.Shape.Has(Shape.Followed)) Followed = track.Key;
            else if (Followed == track.Key) Followed = default;
        }

        /// <summary>Ends a stay with a sample of the entity's last state.</summary>
        private void CommitDeparture(Packet packet, in Update update, Departure why)
        {
            Track track = update.Track!;
            Sample last = track.Newest, sample = update.Whole ? update.Sample : last;
            (sample.Seq, sample.Tick, sample.Gone) = (packet.Position.Seq, Math.Max(last.Tick, update.Sample.Tick), true);
            sample.Timing = update.Sample.Timing;
            sample.Shape = (last.Shape & Shape.Sighting) | (sample.Shape & ~Shape.Sighting);
            store.Memory += track.Push(packet.Position, sample, update.Whole ? packet.StateOf(update) : track.StateAt(track.Count - 1));
            track.Entered = 0;
            // One that was still waiting keeps its parent, and so is never drawn.
            if (!track.Parent.IsNone) orphans.RemoveAll(track, static (orphan, departed) => orphan == departed);
            store.Lingering++;
            if (track.Held) leaving.Add((track, why, update.WaitsFor));
        }

        private void Tie(Track track, in Update update)
        {
            track.Claim = update.Claim;
            if (track.Held) return;
            if (track.Parent.IsNone && !update.Parent.IsNone) orphans.Add(track);
            track.Parent = update.Parent;
        }

        /// <summary>Makes an entity held, unless the game lacks its kind.</summary>
        private void Enter(Packet packet, Track track)
        {
            if (track.Kind.Own == null) return;
            track.Held = anyEntered = true;
            Count++;
            AddNews(packet, track, entered: true);
        }

        private void AddNews(Packet packet, Track track, bool entered)
        {
            track.Changed = packet.Visit;
            if (track.Kind.Own!.Listens(entered)) news.Add((track, entered));
        }

        /// <summary>Lets in the entities whose parents have arrived, each after its parent.</summary>
        private void AdoptOrphans(Packet packet)
        {
            bool adopted = true;
            for (int level = 0; adopted && level < MaxGenerations; level++)
            {
                adopted = false;
                foreach (Track track in orphans.Span)
                {
                    if (track.Parent.IsNone || store.Find(track.Parent) is not Track parent || !parent.Parent.IsNone || parent.Entered == 0) continue;
                    (track.Parent, adopted) = (default, true);
                    Enter(packet, track);
                    if (track.Held && track.Newest.Shape.Has(Shape.Followed)) Followed = track.Key;
                }
            }
            orphans.RemoveAll(0, static (track, _) => track.Parent.IsNone);
        }

        /// <summary>Adds a change for each entity whose Ref read as none until this packet brought its target.</summary>
        private void AddReferrers(Packet packet)
        {
            foreach (Track track in store.Tracks)
            {
                if (!track.Held || track.Entered == 0) continue;
                foreach (Field reference in track.Kind.Record.Refs)
                {
                    if (track.Changed == packet.Visit || !track.Newest.Shape.Has(reference.Need)) continue;
                    if (store.FindHeld(Record.Target(track.NewestPose.State, reference))?.Entered == packet.Position.Seq) AddNews(packet, track, entered: false);
                }
            }
        }

        private void Leave(Track track, Departure why)
        {
            track.Held = false;
            Count--;
            if (Followed == track.Key) Followed = default;
            track.Kind.Own!.ReportDeparture(track, why);
        }
    }
}
