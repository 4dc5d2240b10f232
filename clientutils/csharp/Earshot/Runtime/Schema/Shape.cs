using System;

namespace Earshot
{
    /// <summary>Why the client has an entity, and which of its fields it is shown.</summary>
    [Flags]
    internal enum Shape : ushort
    {
        None = 0,
        Near = 1,
        Subscribed = 2,
        Followed = 4,
        Owned = 8,
        Grouped = 16,
        /// <summary>The first of eight bits, each of which says that a Ref's target is in view.</summary>
        FirstRef = 32,
        Controlled = FirstRef << Record.MaxRefs,

        Reasons = Near | Subscribed,
        Sighting = Reasons | Followed,
        Access = Owned | Grouped,
        All = ushort.MaxValue,
    }

    internal static class ShapeExtensions
    {
        /// <summary>HasFlag, which Mono would box.</summary>
        public static bool Has(this Shape shape, Shape need) => (shape & need) == need;
    }
}
