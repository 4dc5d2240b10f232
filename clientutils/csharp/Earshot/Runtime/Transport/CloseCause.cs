using System;

namespace Earshot
{
    /// <summary>Why a connection ended. The values are those of the Close frame, and one that is not named here is final.</summary>
    public enum CloseReason
    {
        /// <summary>The carrier failed, or could not connect.</summary>
        Lost,
        /// <summary>The game called <see cref="Client.Close"/>.</summary>
        Quit,
        /// <summary>The server's game ended the seat.</summary>
        Kicked,
        /// <summary>The server is closing.</summary>
        Shutdown,
        /// <summary>One end heard nothing for too long, or a login took too long.</summary>
        Timeout,
        /// <summary>The token did not pass.</summary>
        Refused,
        /// <summary>The world has no room for another viewer.</summary>
        Full,
        /// <summary>The seat's secret was wrong, had expired or had been replaced.</summary>
        NoSeat,
        /// <summary>A newer connection has the seat.</summary>
        Replaced,
        /// <summary>The ends share no version or format, or the carrier's frames are too small.</summary>
        Unsupported,
        /// <summary>One end sent what the other could not accept, such as a schema that does not fit.</summary>
        Protocol,
        /// <summary>A queue filled on a reliable carrier.</summary>
        Slow,
    }

    /// <summary>Says why a connection or a seat ended.</summary>
    public sealed class CloseCause
    {
        internal CloseCause(CloseReason reason, string text = "", bool remote = false, Exception? failure = null) =>
            (Reason, Text, Remote, Failure) = (reason, text, remote, failure);

        /// <summary>What happened.</summary>
        public CloseReason Reason { get; }

        /// <summary>For a person. The server may have written it, so show it as plain text.</summary>
        public string Text { get; }

        /// <summary>Whether the server gave the reason.</summary>
        public bool Remote { get; }

        /// <summary>What lay behind it on this end, if anything. For a packet that was refused, an <see cref="EarshotException"/>.</summary>
        public Exception? Failure { get; }

        /// <summary>Whether a seat outlives a connection that ends so.</summary>
        internal bool Resumable => Reason is CloseReason.Lost or CloseReason.Timeout or CloseReason.Slow;

        /// <inheritdoc/>
        public override string ToString() => Reason + (Text.Length > 0 ? ": " + Text : "") + (Failure != null ? ": " + Failure.Message : "");
    }
}
