using System.Diagnostics.CodeAnalysis;

namespace Earshot
{
    /// <summary>Stands for distant entities that the client is not told of one by one.</summary>
    [SuppressMessage("Performance", "CA1815", Justification = "It is only for reading.")]
    public readonly struct Crowd
    {
        internal Crowd(Schema schema, (ushort X, ushort Z, int Count) coded) =>
            (X, Z, Count) = (Decode(schema.XBounds, coded.X), Decode(schema.ZBounds, coded.Z), coded.Count);

        /// <summary>Their centre, on the X axis.</summary>
        public float X { get; }

        /// <summary>Their centre, on the Z axis.</summary>
        public float Z { get; }

        /// <summary>How many there are.</summary>
        public int Count { get; }

        private static float Decode((double Lo, double Hi) bounds, ushort code) => (float)(bounds.Lo + ((bounds.Hi - bounds.Lo) * code / ushort.MaxValue));
    }
}
