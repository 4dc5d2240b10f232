using System;
using System.Collections.Generic;

namespace Earshot
{
    /// <summary>
    /// What one input may change: the entity that the client follows, and those that it controls, of
    /// the kinds given to <see cref="Prediction{TInput}.Predict"/>. It is only for use within a step.
    /// </summary>
    public sealed class Scene
    {
        /// <summary>Of the last spawn in this step.</summary>
        private int ordinal;
        private uint provisionalKeys;

        internal Scene(PredictionOptions options) => (Smoothing, MaxInputs) = (Nanos.OfFrame(options.Smoothing), options.MaxInputs);

        /// <summary>The entity that was followed at the tick that steps build on, or none.</summary>
        public EntityKey Followed { get; internal set; }

        internal List<IPredicted> Kinds { get; } = new();

        internal long Smoothing { get; }

        internal int MaxInputs { get; }

        /// <summary>The input of the present step, or of the last.</summary>
        internal long Input { get; private set; }

        /// <summary>The newest input to have had a step.</summary>
        internal long Latest { get; private set; }

        internal bool Replaying { get; private set; }

        internal bool Stepping { get; private set; }

        /// <summary>Gets an entity's state, if it is of this kind and in the scene.</summary>
        public bool TryGet<T>(Kind<T> kind, EntityKey key, out T value) where T : struct, IRecord
        {
            value = default;
            return Find(kind)?.TryGet(key, out value) == true;
        }

        /// <summary>Every entity of a kind in the scene. They may be set meanwhile.</summary>
        public EntityList<T> All<T>(Kind<T> kind) where T : struct, IRecord => Find(kind)?.Stepped ?? default;

        /// <summary>
        /// Changes an entity, if it is in the scene. After the step it is rounded as on the server,
        /// and if it is then out of range, it stays as it was.
        /// </summary>
        public void Set<T>(Kind<T> kind, EntityKey key, in T value) where T : struct, IRecord
        {
            CheckStepping();
            Find(kind)?.Set(key, value);
        }

        /// <summary>Says that this step's change of an entity is a jump, which is not blended or eased.</summary>
        public void Teleport(EntityKey key)
        {
            CheckStepping();
            foreach (IPredicted kind in Kinds) kind.Teleport(key);
        }

        /// <summary>
        /// Shows a new entity at once, until the server's takes its place or is known not to come. The
        /// server's step must spawn the same ones in the same order. It is not part of the scene.
        /// </summary>
        public void Spawn<T>(Kind<T> kind, in T value) where T : struct, IRecord
        {
            CheckStepping();
            if (++ordinal <= byte.MaxValue && !Replaying) Find(kind)?.Spawns.Add(value, new Claim((ushort)Input, (byte)ordinal));
        }

        internal Predicted<T>? Find<T>(Kind<T> kind) where T : struct, IRecord
        {
            foreach (IPredicted candidate in Kinds)
            {
                if (candidate is Predicted<T> predicted && predicted.Kind == kind) return predicted;
            }
            return null;
        }

        /// <summary>Returns a key whose index no entity of the server's has.</summary>
        internal EntityKey NextProvisionalKey()
        {
            provisionalKeys++;
            return new EntityKey(EntityKey.MaxIndex + 1 + (provisionalKeys >> 16), (ushort)provisionalKeys);
        }

        internal void Run<TInput>(Action<Scene, TInput> step, long number, in TInput input)
        {
            (Input, Replaying, Latest, ordinal, Stepping) = (number, number <= Latest, Math.Max(Latest, number), 0, true);
            foreach (IPredicted kind in Kinds) kind.BeginStep();
            try
            {
                step(this, input);
            }
            finally
            {
                Stepping = false;
                foreach (IPredicted kind in Kinds) kind.EndStep();
            }
        }

        private void CheckStepping()
        {
            if (!Stepping) throw new InvalidOperationException("A scene changes only within a step.");
        }
    }
}
