using System;
using System.Collections.Generic;

namespace Earshot
{
    /// <summary>One of the server's kinds, as the game knows it.</summary>
    internal sealed class ServerKind
    {
        public ServerKind(Record record, IKind? own) => (Record, Own) = (record, own);

        public Record Record { get; }

        /// <summary>The game's kind of that name, if it has one.</summary>
        public IKind? Own { get; }

        public Stack<Track> Spare { get; } = new();
    }

    /// <summary>Owns the tracks: those of entities that are present, and those that linger after leaving.</summary>
    internal sealed class Store
    {
        private readonly Buffer<Track> tracks = new(), added = new();

        /// <summary>The kinds, by the server's numbers.</summary>
        public ServerKind[] Kinds { get; private set; } = Array.Empty<ServerKind>();

        /// <summary>Every track, in order of key.</summary>
        public ReadOnlySpan<Track> Tracks => tracks.Span;

        /// <summary>How many tracks are of entities that have left.</summary>
        public int Lingering { get; set; }

        /// <summary>About the bytes in all tracks, spare ones too.</summary>
        public long Memory { get; set; }

        /// <summary>Changes the kinds of a store that is empty.</summary>
        public void Use(ServerKind[] kinds) => (Kinds, Memory) = (kinds, 0);

        public Track? Find(EntityKey key)
        {
            for (int low = 0, high = tracks.Count - 1; low <= high;)
            {
                int middle = (low + high) >> 1;
                Track track = tracks.Items[middle];
                if (track.Key == key) return track;
                if (track.Key.Order < key.Order) low = middle + 1;
                else high = middle - 1;
            }
            return null;
        }

        public Track? FindHeld(EntityKey key) => Find(key) is { Held: true } track ? track : null;

        /// <summary>Returns an empty track, which can be found after <see cref="Merge"/>. Keys must rise until then.</summary>
        public Track Add(EntityKey key, ServerKind kind, int history)
        {
            int capacity = Track.CapacityFor(history);
            if (kind.Spare.TryPop(out Track? track) && track.Capacity < capacity)
            {
                Memory -= Track.BytesFor(kind.Record, track.Capacity);
                track = null;
            }
            if (track == null)
            {
                track = new Track(kind, capacity);
                Memory += Track.BytesFor(kind.Record, capacity);
            }
            track.Key = key;
            added.Add(track);
            return track;
        }

        public void Merge()
        {
            int old = tracks.Count - 1, fresh = added.Count - 1;
            tracks.Extend(added.Count);
            for (int to = tracks.Count - 1; fresh >= 0; to--)
            {
                tracks[to] = old >= 0 && tracks[old].Key.Order > added[fresh].Key.Order ? tracks[old--] : added[fresh--];
            }
            added.Clear();
        }

        /// <summary>Lets go of the entities whose departure the server now builds on, and that were last there before a tick.</summary>
        public void Sweep(long baseSeq, long before)
        {
            if (Lingering == 0) return;
            int kept = 0;
            foreach (Track track in Tracks)
            {
                if (track.Spent(baseSeq) && track.Newest.Tick < before) Release(track);
                else tracks[kept++] = track;
            }
            Lingering -= tracks.Count - kept;
            tracks.Truncate(kept);
        }

        public void Clear()
        {
            foreach (Track track in Tracks) Release(track);
            tracks.Clear();
            Lingering = 0;
        }

        private void Release(Track track)
        {
            Memory -= track.Clear();
            track.Kind.Spare.Push(track);
        }
    }
}
