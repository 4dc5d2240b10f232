using System;

namespace Earshot
{
    /// <summary>Names an entity. Keys are never reused, and the default one names nothing.</summary>
    public readonly struct EntityKey : IEquatable<EntityKey>
    {
        internal const uint MaxIndex = (1 << 24) - 1;

        /// <summary>Makes a key from its parts.</summary>
        public EntityKey(uint index, ushort generation) => Order = ((ulong)index << 16) | generation;

        /// <summary>The entity's slot on the server.</summary>
        public uint Index => (uint)(Order >> 16);

        /// <summary>Which of that slot's entities it is.</summary>
        public ushort Generation => (ushort)Order;

        /// <summary>Whether the key names nothing.</summary>
        public bool IsNone => Order == 0;

        /// <summary>The number by which keys sort.</summary>
        internal ulong Order { get; }

        /// <summary>Whether two keys are the same.</summary>
        public static bool operator ==(EntityKey left, EntityKey right) => left.Order == right.Order;

        /// <summary>Whether two keys differ.</summary>
        public static bool operator !=(EntityKey left, EntityKey right) => left.Order != right.Order;

        /// <inheritdoc/>
        public bool Equals(EntityKey other) => this == other;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is EntityKey other && this == other;

        /// <inheritdoc/>
        public override int GetHashCode() => Order.GetHashCode();

        /// <summary>Returns index:generation.</summary>
        public override string ToString() => $"{Index}:{Generation}";
    }
}
