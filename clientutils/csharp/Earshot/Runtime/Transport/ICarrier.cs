using System;

namespace Earshot
{
    /// <summary>How far a carrier has got.</summary>
    public enum CarrierState
    {
        /// <summary>It is still shaking hands.</summary>
        Connecting,
        /// <summary>It can send.</summary>
        Open,
        /// <summary>It has failed or been closed. Frames that arrived before can still be taken.</summary>
        Closed,
    }

    /// <summary>
    /// One encrypted connection to the server, which keeps the boundaries of frames: an engine's DTLS,
    /// say, or a <see cref="WebSocketCarrier"/>. A <see cref="Client"/> calls it on the game's thread.
    /// Nothing may block or throw. Disposing of it closes the connection.
    /// </summary>
    public interface ICarrier : IDisposable
    {
        /// <summary>Whether frames arrive once and in order.</summary>
        bool Reliable { get; }

        /// <summary>Why it closed, for a log; or null.</summary>
        Exception? Failure { get; }

        /// <summary>Does any work that is due, and returns the state. It is called once a frame, before frames are taken.</summary>
        CarrierState Poll();

        /// <summary>Takes the next frame that has arrived, if any.</summary>
        /// <param name="frame">It must stay valid until the next call.</param>
        /// <param name="waited">How long ago it arrived, or null if that is not known.</param>
        bool TryReceive(out ReadOnlySpan<byte> frame, out TimeSpan? waited);

        /// <summary>Sends or queues a frame, and keeps no reference to it.</summary>
        void Send(ReadOnlySpan<byte> frame);
    }
}
