using System;

namespace Earshot
{
    /// <summary>The entities of one kind that the client follows or controls, or lately did.</summary>
    internal sealed class Bodies<T> where T : struct, IRecord
    {
        private readonly Scene scene;
        private readonly Kind<T> kind;
        private readonly Editor<T> editor;
        /// <summary>In order of key.</summary>
        private readonly Buffer<Body> bodies = new();

        public Bodies(Scene scene, Kind<T> kind, Editor<T> editor) => (this.scene, this.kind, this.editor) = (scene, kind, editor);

        /// <summary>How a body is drawn.</summary>
        public enum Phase
        {
            /// <summary>Ahead of the server. Only these are in the scene.</summary>
            Stepped,
            /// <summary>Easing back to where the replica draws it.</summary>
            Released,
            /// <summary>Not at all, though the replica still draws its past.</summary>
            Departed,
        }

        /// <summary>Why a synced packet may move a body.</summary>
        public enum Change
        {
            /// <summary>Only if the prediction was wrong.</summary>
            Corrected,
            /// <summary>It was drawn in the past until now.</summary>
            Taken,
            /// <summary>It has just arrived, or the server has teleported it.</summary>
            Placed,
        }

        public ReadOnlySpan<Body> All => bodies.Span;

        /// <summary>Whether synced packets leave a track exact.</summary>
        public static bool IsPredicted(Track track) => track.Held && track.Entered != 0 && (track.Newest.Shape & (Shape.Followed | Shape.Controlled)) != 0;

        public Body? Find(EntityKey key)
        {
            foreach (Body body in All)
            {
                if (body.Key == key) return body;
            }
            return null;
        }

        public Body? FindStepped(EntityKey key) => Find(key) is { Phase: Phase.Stepped } body ? body : null;

        public void Clear() => bodies.Clear();

        public void BeginStep()
        {
            foreach (Body body in All) (body.Previous, body.Edited) = (body.State, false);
        }

        public void EndStep()
        {
            foreach (Body body in All)
            {
                if (body.Edited && !editor.TryRound(ref body.State)) body.State = body.Previous; // As on the server.
                if (body.JumpedAt != scene.Input) continue;
                body.Previous = body.State;
                if (!scene.Replaying) body.EaseLeft = 0;
            }
        }

        /// <summary>Takes out of the scene the bodies that are no longer the client's.</summary>
        public void Release() => bodies.RemoveAll(this, static (body, self) => self.Release(body));

        /// <summary>Puts an entity in the scene, in place of any body that it had.</summary>
        public Body Take(Track track, in T seen, Change change)
        {
            bodies.RemoveAll(track, static (body, taken) => body.Key == taken.Key);
            int place = 0;
            while (place < bodies.Count && bodies[place].Key.Order < track.Key.Order) place++;
            bodies.Insert(place, new Body { Key = track.Key, Entered = track.Entered, Tick = (long)kind.Replica.DrawnTick, Seen = seen, Change = change });
            return bodies[place];
        }

        /// <summary>Gives a body the server's state, for the replay to build on.</summary>
        public void Rewind(Body body, Track track, bool taken)
        {
            if (!taken) (body.Before, body.Seen, body.Change) = (body.State, Ahead(body), Change.Corrected);
            if (JumpedSince(track, body.Tick)) body.Change = Change.Placed;
            (body.State, body.Shape, body.Tick) = (kind.Newest(track, default), track.Newest.Shape, track.Newest.Tick);
        }

        /// <summary>Starts to ease whatever the replay has moved, and returns whether it was wrong.</summary>
        public bool Judge(long run)
        {
            bool wrong = false;
            foreach (Body body in All)
            {
                if (body.Phase != Phase.Stepped) continue;
                bool mayJump = body.JumpedAt != 0; // A correction may then span the jump.
                if (run >= body.JumpedAt) body.JumpedAt = 0;
                if (body.Change == Change.Corrected && editor.Close(body.Before, body.State, body.Shape)) continue;
                wrong |= body.Change == Change.Corrected;
                (body.EaseFrom, body.EaseLeft) = (body.Seen, body.Change == Change.Placed || mayJump ? 0 : scene.Smoothing);
                if (run >= scene.Latest) body.Previous = body.State; // Nothing was replayed.
            }
            return wrong;
        }

        public void Advance(long nanos)
        {
            foreach (Body body in All) body.EaseLeft = Math.Max(body.EaseLeft - nanos, 0);
            bodies.RemoveAll(0, static (body, _) => body.Phase == Phase.Released && body.EaseLeft == 0);
        }

        public bool TryDraw(Body body, Track track, float alpha, out T value)
        {
            body.Alpha = alpha;
            if (body.Phase != Phase.Released)
            {
                value = Ahead(body);
                return body.Phase == Phase.Stepped;
            }
            bool alive = kind.Sample(track, kind.Replica.DrawnTick, kind.Replica.Clock.DrawnPacket, default, out value);
            value = Eased(body, value);
            return alive;
        }

        private static bool JumpedSince(Track track, long tick) => track.Newest.Timing.JumpedWithin(track.Newest.Tick - tick);

        /// <summary>Returns whether the body is finished with.</summary>
        private bool Release(Body body)
        {
            Track? track = kind.Replica.Store.Find(body.Key);
            if (track == null || (track.Entered != 0 && track.Entered != body.Entered)) return true;
            if (body.Phase != Phase.Stepped || IsPredicted(track)) return false;
            body.Phase = track.Entered == 0 ? Phase.Departed : Phase.Released;
            (body.EaseFrom, body.EaseLeft) = (Ahead(body), JumpedSince(track, body.Tick) ? 0 : scene.Smoothing);
            return false;
        }

        private T Ahead(Body body) => Eased(body, editor.Towards(body.Previous, body.State, body.Alpha));

        private T Eased(Body body, T live) =>
            body.EaseLeft == 0 ? live : editor.Towards(body.EaseFrom, live, (float)((double)(scene.Smoothing - body.EaseLeft) / scene.Smoothing));

        public sealed class Body
        {
            public EntityKey Key;
            public Phase Phase;
            /// <summary>The stay that it belongs to.</summary>
            public long Entered;
            // Those of the last state taken.
            public Shape Shape;
            public long Tick;

            // Before and after the last step.
            public T Previous, State;
            public bool Edited;
            /// <summary>The share of that step which was last drawn.</summary>
            public float Alpha = 1;
            /// <summary>The last input in which a step teleported it, until the server has run that.</summary>
            public long JumpedAt;

            // Where a correction began, and the nanoseconds until it is eased out.
            public T EaseFrom;
            public long EaseLeft;

            // These hold from Rewind to Judge: the prediction, the picture, and why they may move.
            public T Before, Seen;
            public Change Change;
        }
    }
}
