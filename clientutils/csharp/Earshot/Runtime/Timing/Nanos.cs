using System;

namespace Earshot
{
    /// <summary>Times are whole nanoseconds inside, as the server's interval is.</summary>
    internal static class Nanos
    {
        public const long Millisecond = 1_000_000, Second = 1000 * Millisecond, Hour = 3600 * Second;

        /// <summary>Converts a frame's length, which counts as no less than nothing and no more than an hour.</summary>
        public static long OfFrame(TimeSpan frame) => 100 * Math.Clamp(frame.Ticks, 0, TimeSpan.TicksPerHour);

        public static TimeSpan ToTimeSpan(double nanos) => new((long)Math.Round(nanos / 100));
    }
}
