using System;
using System.Collections.Generic;

namespace Earshot
{
    /// <summary>Takes a spawned entity a tick further, as the server does on each tick after the one in which it was spawned.</summary>
    public delegate void Mover<T>(ref T state);

    /// <summary>A <see cref="Predicted{T}"/> of any kind, as its scene needs it.</summary>
    internal interface IPredicted
    {
        void BeginStep();

        void EndStep();

        void Teleport(EntityKey key);

        /// <summary>Takes in a packet, before any replay.</summary>
        void Observe(long run, bool synced);

        /// <summary>Returns whether the replay found the prediction wrong.</summary>
        bool Judge(long run);

        void Advance(long nanos);

        void Forget();

        void Report();
    }

    /// <summary>One kind of entity as a predicting client shows it.</summary>
    public sealed class Predicted<T> : IPredicted where T : struct, IRecord
    {
        private readonly Scene scene;
        private readonly Editor<T> editor;
        private readonly Bodies<T> bodies;
        private readonly EntityList<T> drawn;
        private float drawnAlpha;

        internal Predicted(Scene scene, Kind<T> kind, Mover<T>? move)
        {
            (this.scene, Kind, editor) = (scene, kind, new Editor<T>(kind));
            bodies = new Bodies<T>(scene, kind, editor);
            Spawns = new Spawns<T>(scene, kind, editor, move);
            drawn = new EntityList<T>(NextDrawn);
            Stepped = new EntityList<T>(NextStepped);
        }

        /// <summary>
        /// Raised once for each spawn, with the provisional key under which it has been drawn. From then
        /// on it is drawn under the second key, which is the server's, or if that is none, is gone.
        /// </summary>
        public event Action<EntityKey, EntityKey>? Settled;

        internal Kind<T> Kind { get; }

        internal Spawns<T> Spawns { get; }

        internal EntityList<T> Stepped { get; }

        private Replica Replica => Kind.Replica;

        /// <summary>Gets the predicted state of an entity in the scene, for game rules.</summary>
        public bool TryGet(EntityKey key, out T value)
        {
            Bodies<T>.Body? body = bodies.FindStepped(key);
            value = body == null ? default : editor.Filter(body.State, Replica.HeldRefs);
            return body != null;
        }

        /// <summary>
        /// Every entity of the kind, once: <see cref="Kind{T}.Drawn"/> with the prediction. Corrections are eased
        /// out. A spawn moves at once with the inputs, and when the server's arrives goes at half speed until it
        /// has fallen back with everything else. Send no input meanwhile.
        /// </summary>
        /// <param name="alpha">The share of the last input's step to draw, for frames that are shorter than a tick.</param>
        public EntityList<T> Drawn(float alpha = 1)
        {
            drawnAlpha = alpha;
            return drawn;
        }

        /// <summary>Gets one entity of <see cref="Drawn"/>.</summary>
        public bool TryDraw(EntityKey key, float alpha, out T value)
        {
            if (Spawns.FindWaiting(key) is { } spawn)
            {
                value = Ghost(spawn);
                return true;
            }
            if (Replica.Store.Find(key) is Track track && Kind.Owns(track) && TryDraw(track, alpha, out value)) return true;
            value = default;
            return false;
        }

        void IPredicted.BeginStep() => bodies.BeginStep();

        void IPredicted.EndStep()
        {
            bodies.EndStep();
            Spawns.RefuseUpTo(scene.Latest - scene.MaxInputs);
        }

        void IPredicted.Teleport(EntityKey key)
        {
            if (bodies.FindStepped(key) is { } body) body.JumpedAt = scene.Input;
        }

        void IPredicted.Observe(long run, bool synced)
        {
            bodies.Release();
            if (!synced && Spawns.Waiting.IsEmpty) return;
            foreach (Track track in Replica.Store.Tracks)
            {
                if (!Kind.Owns(track)) continue;
                Spawns.Match(track, run);
                if (!synced || !Bodies<T>.IsPredicted(track)) continue;
                Bodies<T>.Body? body = bodies.FindStepped(track.Key);
                bodies.Rewind(body ?? Take(track), track, taken: body == null);
            }
            if (synced) Spawns.RefuseUpTo(run);
        }

        bool IPredicted.Judge(long run) => bodies.Judge(run);

        void IPredicted.Advance(long nanos)
        {
            bodies.Advance(nanos);
            Spawns.Advance((double)nanos / Replica.Stream.Newest.Greeting.Interval);
        }

        void IPredicted.Forget()
        {
            bodies.Clear();
            Spawns.Clear();
        }

        void IPredicted.Report()
        {
            while (Spawns.Settled.TryDequeue(out (EntityKey Provisional, EntityKey Key) keys)) Replica.Handlers.Call(Settled, keys.Provisional, keys.Key);
        }

        internal void Set(EntityKey key, in T value)
        {
            if (bodies.FindStepped(key) is { } body) (body.State, body.Edited) = (value, true);
        }

        private Bodies<T>.Body Take(Track track)
        {
            bool arrived = track.Entered == Replica.Stream.Newest.Seq && Spawns.FindMatched(track.Key) == null;
            bool placed = !TryDraw(track, 1, out T seen) || arrived;
            Spawns.Unmatch(track.Key);
            return bodies.Take(track, seen, placed ? Bodies<T>.Change.Placed : Bodies<T>.Change.Taken);
        }

        private T Ghost(Spawns<T>.Spawn spawn) => editor.Filter(Spawns.Ghost(spawn), Replica.HeldRefs);

        private bool TryDraw(Track track, float alpha, out T value)
        {
            bool shown;
            if (bodies.Find(track.Key) is { } body) shown = bodies.TryDraw(body, track, alpha, out value);
            else if (Spawns.FindMatched(track.Key) is { } spawn) shown = Spawns.TryDraw(spawn, track, out value);
            else shown = Kind.Sample(track, Replica.DrawnTick, Replica.Clock.DrawnPacket, default, out value);
            value = editor.Filter(value, Replica.DrawnRefs);
            return shown;
        }

        private bool NextDrawn(ref int place, out KeyValuePair<EntityKey, T> entity)
        {
            ReadOnlySpan<Track> tracks = Replica.Store.Tracks;
            while (place < tracks.Length)
            {
                Track track = tracks[place++];
                if (!Kind.Owns(track) || !TryDraw(track, drawnAlpha, out T value)) continue;
                entity = new(track.Key, value);
                return true;
            }
            int index = place++ - tracks.Length;
            entity = index < Spawns.Waiting.Length ? new(Spawns.Waiting[index].Key, Ghost(Spawns.Waiting[index])) : default;
            return index < Spawns.Waiting.Length;
        }

        private bool NextStepped(ref int place, out KeyValuePair<EntityKey, T> entity)
        {
            while (place < bodies.All.Length)
            {
                EntityKey key = bodies.All[place++].Key;
                if (!TryGet(key, out T value)) continue;
                entity = new(key, value);
                return true;
            }
            entity = default;
            return false;
        }
    }
}
