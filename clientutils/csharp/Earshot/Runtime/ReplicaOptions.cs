using System;

namespace Earshot
{
    /// <summary>Configures a <see cref="Replica"/>.</summary>
    public sealed class ReplicaOptions
    {
        /// <summary>
        /// The most entities present at once. Those that have just left are kept too, up to twice the
        /// limit in all. A packet that would exceed either is refused with <see cref="ErrorCode.Limit"/>.
        /// </summary>
        public int EntityLimit { get; set; } = 65_536;

        /// <summary>
        /// How far behind the arriving packets to draw. With zero it follows their jitter, and the gaps
        /// between an entity's updates, from two ticks to 250 ms; or to 1 s if packets are sent far apart.
        /// </summary>
        public TimeSpan RenderDelay { get; set; }

        /// <summary>The bits a second within which messages and uploads are sent. Inputs count against it, and always go.</summary>
        public int Budget { get; set; } = 128_000;
    }
}
