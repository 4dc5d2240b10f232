using System;
using System.Runtime.CompilerServices;

namespace Earshot
{
    /// <summary>A queue that can be indexed from its oldest item.</summary>
    internal sealed class Ring<T>
    {
        private T[] items = new T[8];
        private int first;

        public int Count { get; private set; }

        public ref T this[int index] => ref items[(first + index) & (items.Length - 1)];

        public void Push(T item)
        {
            if (Count == items.Length)
            {
                var larger = new T[2 * Count];
                for (int i = 0; i < Count; i++) larger[i] = this[i];
                (items, first) = (larger, 0);
            }
            this[Count++] = item;
        }

        public T Pop()
        {
            T item = this[0];
            this[0] = default!;
            first = (first + 1) & (items.Length - 1);
            Count--;
            return item;
        }

        public void Clear()
        {
            while (Count > 0) Pop();
        }
    }

    /// <summary>A list whose items can be changed in place, and read as a span.</summary>
    internal sealed class Buffer<T>
    {
        private T[] items = Array.Empty<T>();

        public int Count { get; private set; }

        /// <summary>The items, and room for more. It is valid until the next is added.</summary>
        public T[] Items => items;

        public Span<T> Span => items.AsSpan(0, Count);

        public ref T this[int index] => ref items[index];

        public void Add(in T item) => Extend(1)[0] = item;

        /// <summary>Adds items, which hold whatever was there before, and returns them.</summary>
        public Span<T> Extend(int count)
        {
            if (Count + count > items.Length) Array.Resize(ref items, Math.Max(Count + count, 2 * items.Length));
            Count += count;
            return items.AsSpan(Count - count, count);
        }

        public void Insert(int index, T item)
        {
            Extend(1);
            Array.Copy(items, index, items, index + 1, Count - 1 - index);
            items[index] = item;
        }

        public void Truncate(int count)
        {
            if (RuntimeHelpers.IsReferenceOrContainsReferences<T>()) Span.Slice(count).Clear();
            Count = count;
        }

        public void Clear() => Truncate(0);

        /// <summary>Removes the items that match, with a state that saves the predicate a closure.</summary>
        public void RemoveAll<TState>(TState state, Func<T, TState, bool> match)
        {
            int kept = 0;
            for (int i = 0; i < Count; i++)
            {
                if (!match(items[i], state)) items[kept++] = items[i];
            }
            Truncate(kept);
        }
    }
}
