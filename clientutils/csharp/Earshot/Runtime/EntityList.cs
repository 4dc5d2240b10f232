using System.Collections;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;

namespace Earshot
{
    /// <summary>Entities in order of key. A foreach over them makes no garbage. Apply no packet meanwhile.</summary>
    [SuppressMessage("Performance", "CA1815", Justification = "It is only for enumerating.")]
    [SuppressMessage("Naming", "CA1710", Justification = "It is not a collection of its own.")]
    public readonly struct EntityList<T> : IEnumerable<KeyValuePair<EntityKey, T>>
    {
        private readonly Step? step;

        internal EntityList(Step step) => this.step = step;

        /// <summary>Finds the next entity from a place, and moves that on.</summary>
        internal delegate bool Step(ref int place, out KeyValuePair<EntityKey, T> entity);

        /// <summary>Starts from the first.</summary>
        public Enumerator GetEnumerator() => new(step);

        IEnumerator<KeyValuePair<EntityKey, T>> IEnumerable<KeyValuePair<EntityKey, T>>.GetEnumerator() => GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        /// <summary>A place among the entities.</summary>
        public struct Enumerator : IEnumerator<KeyValuePair<EntityKey, T>>
        {
            private readonly Step? step;
            private int place;
            private KeyValuePair<EntityKey, T> current;

            internal Enumerator(Step? step) => (this.step, place, current) = (step, 0, default);

            /// <inheritdoc/>
            public readonly KeyValuePair<EntityKey, T> Current => current;

            readonly object IEnumerator.Current => current;

            /// <inheritdoc/>
            public bool MoveNext() => step != null && step(ref place, out current);

            /// <inheritdoc/>
            public void Reset() => place = 0;

            /// <inheritdoc/>
            public readonly void Dispose() { }
        }
    }
}
