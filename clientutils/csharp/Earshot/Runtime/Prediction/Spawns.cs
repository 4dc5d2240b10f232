using System;
using System.Collections.Generic;

namespace Earshot
{
    /// <summary>
    /// The entities of one kind that the client made ahead of the server. Until the server's arrives,
    /// a ghost is drawn at the pace of the inputs, which is ahead of the drawn tick. The handover then
    /// slows time for it until that lead is used up, and meanwhile blends the ghost into the server's
    /// entity of the same age. So it follows one path, and a bounce or a stop is drawn once.
    /// </summary>
    internal sealed class Spawns<T> where T : struct, IRecord
    {
        /// <summary>The share of its speed that a spawn gives up during the handover.</summary>
        private const double Slowdown = 0.5;
        /// <summary>The fewest ticks that a handover takes.</summary>
        private const double LeastHandover = 4;

        private readonly Scene scene;
        private readonly Kind<T> kind;
        private readonly Editor<T> editor;
        private readonly Mover<T>? move;
        /// <summary>Those that wait for the server's word, oldest first.</summary>
        private readonly Buffer<Spawn> waiting = new();
        private readonly Buffer<Spawn> matched = new();
        private readonly Stack<Spawn> spare = new();

        public Spawns(Scene scene, Kind<T> kind, Editor<T> editor, Mover<T>? move) => (this.scene, this.kind, this.editor, this.move) = (scene, kind, editor, move);

        public ReadOnlySpan<Spawn> Waiting => waiting.Span;

        /// <summary>What has become of spawns, until the game is told.</summary>
        public Queue<(EntityKey Provisional, EntityKey Key)> Settled { get; } = new();

        private Replica Replica => kind.Replica;

        public Spawn? FindWaiting(EntityKey key) => Find(waiting, key);

        public Spawn? FindMatched(EntityKey key) => Find(matched, key);

        public void Add(T value, Claim claim)
        {
            if (!editor.TryRound(ref value)) return; // The server will refuse it too.
            Spawn spawn = spare.Count > 0 ? spare.Pop() : new Spawn();
            (spawn.Key, spawn.Input, spawn.Claim, spawn.After) = (scene.NextProvisionalKey(), scene.Input, claim, Replica.Stream.Newest.Seq);
            (spawn.From, spawn.To, spawn.Moves, spawn.Age, spawn.Progress, spawn.Reached) = (value, value, 0, 0, 0, 0);
            waiting.Add(spawn);
        }

        /// <summary>Begins the handover, if a track that has just arrived is a waiting spawn.</summary>
        public void Match(Track track, long run)
        {
            if (track.Claim.Ordinal == 0 || track.Newest.Seq != Replica.Stream.Newest.Seq || FindMatched(track.Key) != null) return;
            foreach (Spawn spawn in Waiting)
            {
                if (spawn.Claim.Input != track.Claim.Input || spawn.Claim.Ordinal != track.Claim.Ordinal || track.Entered <= spawn.After) continue;
                Settled.Enqueue((spawn.Key, track.Key));
                // The server runs about one input a tick. The blend takes up what that is out by.
                (spawn.Key, spawn.Born) = (track.Key, Replica.Tick - Math.Max(run - spawn.Input, 0));
                spawn.Lead = spawn.Born + spawn.Age - Replica.DrawnTick;
                waiting.RemoveAll(spawn, static (other, found) => other == found);
                matched.Add(spawn);
                return;
            }
        }

        /// <summary>Forgets a matched spawn that is now predicted as a body.</summary>
        public void Unmatch(EntityKey key) => matched.RemoveAll(key, static (spawn, taken) => spawn.Key == taken);

        /// <summary>Drops the waiting spawns of the inputs up to one.</summary>
        public void RefuseUpTo(long input)
        {
            foreach (Spawn spawn in Waiting)
            {
                if (spawn.Input > input) break;
                Settled.Enqueue((spawn.Key, default));
                spare.Push(spawn);
            }
            waiting.RemoveAll(input, static (spawn, last) => spawn.Input <= last);
        }

        public void Clear()
        {
            RefuseUpTo(long.MaxValue);
            matched.Clear();
        }

        public void Advance(double ticks)
        {
            foreach (Spawn spawn in Waiting)
            {
                long inputs = scene.Latest - spawn.Input;
                spawn.Age = Math.Clamp(spawn.Age + ticks, inputs - 1, inputs);
            }
            int kept = 0;
            foreach (Spawn spawn in matched.Span)
            {
                spawn.Progress = Math.Min(1, spawn.Progress + (ticks / Math.Max(Math.Abs(spawn.Lead) / Slowdown, LeastHandover)));
                if (Replica.Store.Find(spawn.Key) == null) spare.Push(spawn);
                else matched[kept++] = spawn;
            }
            matched.Truncate(kept);
        }

        /// <summary>The client's own idea of a spawn, at its age.</summary>
        public T Ghost(Spawn spawn)
        {
            double age = Math.Min(spawn.Age, (double)spawn.Moves + scene.MaxInputs);
            for (; spawn.Moves < age; spawn.Moves++) (spawn.From, spawn.To) = (spawn.To, Moved(spawn.To));
            return editor.Towards(spawn.From, spawn.To, (float)(age - (spawn.Moves - 1)));
        }

        public bool TryDraw(Spawn spawn, Track track, out T value)
        {
            Sample last = track.Newest;
            double tick = Math.Max(spawn.Born + spawn.Age, Replica.DrawnTick + (spawn.Lead * (1 - spawn.Progress))), beyond = tick - last.Tick;
            spawn.Age = tick - spawn.Born;
            bool alive = kind.Sample(track, tick, Replica.Clock.DrawnPacket, default, out value);
            if (beyond > 0 && last.Gone) return false; // It may have been drawn past its end already.
            if (beyond > 0 && (spawn.Progress < 1 || last.Seq == Replica.Stream.Newest.Seq))
            {
                (value, alive, spawn.Reached) = (Extrapolate(track, beyond), true, tick);
            }
            else if (beyond > 0 && spawn.Reached > last.Tick && beyond < Replica.Stream.Newest.Greeting.History)
            {
                // Packets come without it, as when its departure was lost. It waits where it is.
                value = Extrapolate(track, spawn.Reached - last.Tick);
            }
            if (spawn.Progress == 1) return alive;
            value = editor.Towards(Ghost(spawn), value, (float)spawn.Progress);
            return true;
        }

        private static Spawn? Find(Buffer<Spawn> spawns, EntityKey key)
        {
            foreach (Spawn spawn in spawns.Span)
            {
                if (spawn.Key == key) return spawn;
            }
            return null;
        }

        private T Moved(T value)
        {
            move?.Invoke(ref value);
            return value;
        }

        private T Extrapolate(Track track, double ticks)
        {
            T value = kind.Newest(track, default);
            for (ticks = Math.Min(ticks, scene.MaxInputs); ticks > 1; ticks--) value = Moved(value);
            return editor.Towards(value, Moved(value), (float)ticks);
        }

        public sealed class Spawn
        {
            /// <summary>Provisional, and once matched the server's.</summary>
            public EntityKey Key;
            public long Input;
            public Claim Claim;
            /// <summary>The newest packet when it was made.</summary>
            public long After;

            /// <summary>In ticks, as drawn. It never falls.</summary>
            public double Age;
            // The moves that the ghost has made, and the ghost before and after the last.
            public long Moves;
            public T From, To;

            /// <summary>The server's tick at age 0.</summary>
            public double Born;
            /// <summary>In ticks, at the start of the handover.</summary>
            public double Lead;
            /// <summary>Of the handover, from 0 to 1.</summary>
            public double Progress;
            /// <summary>The last tick to which it was extrapolated.</summary>
            public double Reached;
        }
    }
}
