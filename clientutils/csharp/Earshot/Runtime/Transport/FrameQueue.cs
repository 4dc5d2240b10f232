using System;

namespace Earshot
{
    /// <summary>Passes frames from one thread to another, in memory that it uses again.</summary>
    internal sealed class FrameQueue
    {
        private const int MaxBytes = 256 << 10;
        /// <summary>What each frame counts as besides its bytes, so that empty ones are bounded too.</summary>
        private const int Overhead = 16;

        private readonly object gate = new();
        private Batch filling = new(), draining = new();
        private int next;

        /// <summary>Returns false if the queue is full.</summary>
        public bool TryPush(ReadOnlySpan<byte> frame, long time)
        {
            lock (gate)
            {
                if (filling.Bytes.Count + frame.Length + (Overhead * filling.Frames.Count) > MaxBytes) return false;
                filling.Frames.Add((filling.Bytes.Count, frame.Length, time));
                frame.CopyTo(filling.Bytes.Extend(frame.Length));
                return true;
            }
        }

        /// <summary>Takes the oldest frame, which is valid until the next call.</summary>
        public bool TryPop(out ReadOnlyMemory<byte> frame, out long time)
        {
            if (next == draining.Frames.Count)
            {
                draining.Frames.Clear();
                draining.Bytes.Clear();
                lock (gate) (filling, draining, next) = (draining, filling, 0);
            }
            (frame, time) = (default, 0);
            if (next == draining.Frames.Count) return false;
            (int at, int length, long arrived) = draining.Frames[next++];
            (frame, time) = (draining.Bytes.Items.AsMemory(at, length), arrived);
            return true;
        }

        private sealed class Batch
        {
            public Buffer<byte> Bytes { get; } = new();

            public Buffer<(int At, int Length, long Time)> Frames { get; } = new();
        }
    }
}
