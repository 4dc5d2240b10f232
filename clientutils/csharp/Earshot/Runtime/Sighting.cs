using System.Diagnostics.CodeAnalysis;

namespace Earshot
{
    /// <summary>How a replica holds an entity.</summary>
    [SuppressMessage("Performance", "CA1815", Justification = "It is only for reading.")]
    public readonly struct Sighting
    {
        private readonly Shape shape;

        internal Sighting(in Sample sample) => (shape, Tick, Behind) = (sample.Shape, sample.Tick, sample.Behind);

        /// <summary>The tick at which the server held its newest state.</summary>
        public long Tick { get; }

        /// <summary>Whether it is within the viewer's radius.</summary>
        public bool Near => shape.Has(Shape.Near);

        /// <summary>Whether it is subscribed to, or always relevant.</summary>
        public bool Subscribed => shape.Has(Shape.Subscribed);

        /// <summary>Whether its owner-only fields are shown.</summary>
        public bool Owned => shape.Has(Shape.Owned);

        /// <summary>Whether its group-only fields are shown.</summary>
        public bool Grouped => shape.Has(Shape.Grouped);

        /// <summary>Whether this client's inputs move it.</summary>
        public bool Controlled => shape.Has(Shape.Controlled);

        /// <summary>Whether its collections are of an earlier tick, while a change too large for a packet is on its way.</summary>
        public bool Behind { get; }
    }
}
