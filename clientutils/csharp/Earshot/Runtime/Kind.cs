using System;
using System.Collections.Generic;

namespace Earshot
{
    /// <summary>Why an entity is no longer held.</summary>
    public enum Departure
    {
        /// <summary>It left the view, and may come back under the same key.</summary>
        OutOfView,
        /// <summary>It was despawned while in view.</summary>
        Destroyed,
        /// <summary>The replica was reset, or began a new stream.</summary>
        Disconnected,
    }

    /// <summary>One kind of entity on a replica.</summary>
    public sealed class Kind<T> : IKind where T : struct, IRecord
    {
        private readonly string name;

        internal Kind(Replica replica, string name)
        {
            (Replica, this.name) = (replica, name);
            All = new EntityList<T>(NextHeld);
            Drawn = new EntityList<T>(NextDrawn);
        }

        /// <summary>An entity has arrived.</summary>
        public event Action<EntityKey, T>? Entered;

        /// <summary>Its state or its <see cref="Sighting"/> has changed, or the target of one of its Refs has arrived.</summary>
        public event Action<EntityKey, T>? Changed;

        /// <summary>It has gone, with this last state. It is still drawn until its last tick has been.</summary>
        public event Action<EntityKey, T, Departure>? Left;

        /// <summary>The newest state of every entity that is held.</summary>
        public EntityList<T> All { get; }

        /// <summary>Every entity at <see cref="Replica.DrawnTick"/>: blended between its updates, and never extrapolated.</summary>
        public EntityList<T> Drawn { get; }

        internal Replica Replica { get; }

        /// <summary>Null if the server lacks the kind.</summary>
        internal Binding? Binding { get; private set; }

        /// <summary>Gets the newest state of an entity that is held.</summary>
        public bool TryGet(EntityKey key, out T value)
        {
            Track? track = Replica.Store.FindHeld(key);
            bool found = track != null && Owns(track);
            value = found ? Newest(track!, Replica.HeldRefs) : default;
            return found;
        }

        /// <summary>Gets one entity of <see cref="Drawn"/>.</summary>
        public bool TryDraw(EntityKey key, out T value) => TryDraw(key, Replica.DrawnTick, Replica.Clock.DrawnPacket, out value);

        /// <summary>Gets an entity as it would be drawn at another tick, within the server's history.</summary>
        public bool TryDraw(EntityKey key, double tick, out T value) => TryDraw(key, tick, long.MaxValue, out value);

        void IDefinition.Bind(Schema schema)
        {
            int number = Definitions.Find(schema.Kinds, name);
            Binding = number < 0 ? null : Binding.Of<T>(schema.Kinds[number]);
        }

        bool IKind.Listens(bool entered) => (entered ? Entered : Changed) != null;

        void IKind.Report(Track track, bool entered) => Replica.Handlers.Call(entered ? Entered : Changed, track.Key, Newest(track, Replica.HeldRefs));

        void IKind.ReportDeparture(Track track, Departure why)
        {
            if (Left != null) Replica.Handlers.Call(Left, track.Key, Newest(track, Replica.HeldRefs), why);
        }

        internal bool Owns(Track track) => track.Kind.Own == this;

        internal T Newest(Track track, RefFilter refs) => Replica.Decoder.Decode<T>(Binding!, track.NewestPose, refs, track.Texts);

        /// <summary>Outside the entity's life it returns false, with the nearest state if there is one.</summary>
        internal bool Sample(Track track, double tick, long packet, RefFilter refs, out T value)
        {
            bool alive = track.TryTween(tick, packet, out Tween tween);
            value = tween.From.Shape == Shape.None ? default : Replica.Decoder.Decode<T>(Binding!, tween, refs, track.Texts);
            return alive;
        }

        private bool TryDraw(EntityKey key, double tick, long packet, out T value)
        {
            RefFilter refs = RefFilter.DrawnAt(Replica.Store, tick, packet);
            if (Replica.Store.Find(key) is Track track && Owns(track) && Remembers(track, tick) && Sample(track, tick, packet, refs, out value)) return true;
            value = default;
            return false;
        }

        /// <summary>Whether a tick is within the history, or no earlier than the one being drawn, or one that the samples still reach.</summary>
        private bool Remembers(Track track, double tick) =>
            tick >= Math.Min(Replica.Tick - Replica.Stream.Newest.Greeting.History, Replica.DrawnTick) || track[0].Tick <= tick;

        private bool NextHeld(ref int place, out KeyValuePair<EntityKey, T> entity)
        {
            for (ReadOnlySpan<Track> tracks = Replica.Store.Tracks; place < tracks.Length;)
            {
                Track track = tracks[place++];
                if (!track.Held || !Owns(track)) continue;
                entity = new(track.Key, Newest(track, Replica.HeldRefs));
                return true;
            }
            entity = default;
            return false;
        }

        private bool NextDrawn(ref int place, out KeyValuePair<EntityKey, T> entity)
        {
            for (ReadOnlySpan<Track> tracks = Replica.Store.Tracks; place < tracks.Length;)
            {
                Track track = tracks[place++];
                if (!Owns(track) || !track.TryTween(Replica.DrawnTick, Replica.Clock.DrawnPacket, out Tween tween)) continue;
                entity = new(track.Key, Replica.Decoder.Decode<T>(Binding!, tween, Replica.DrawnRefs, track.Texts));
                return true;
            }
            entity = default;
            return false;
        }
    }
}
