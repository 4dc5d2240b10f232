namespace Earshot
{
    /// <summary>Why a packet was refused, or a call failed.</summary>
    public enum ErrorCode
    {
        /// <summary>All is well.</summary>
        None,
        /// <summary>The packet was overtaken, or is of another stream. This is routine.</summary>
        Stale,
        /// <summary>The bytes break the format's rules.</summary>
        Malformed,
        /// <summary>The packet is not in format 2, or the schema's description is of a later layout.</summary>
        Version,
        /// <summary>The packet would leave too many entities, or they would take too much memory.</summary>
        Limit,
        /// <summary>A definition cannot be reconciled with the server's, or the server lacks what was to be sent.</summary>
        Schema,
        /// <summary><see cref="Replica.SchemaVersion"/> is below the oldest that the server takes.</summary>
        Outdated,
        /// <summary>The replica is not <see cref="Replica.Ready"/>.</summary>
        NotConnected,
        /// <summary>A value is outside its field's range.</summary>
        Range,
        /// <summary>A payload is larger than the schema allows.</summary>
        TooLarge,
        /// <summary>1,024 calls, or 256 uploads, are already waiting.</summary>
        QueueFull,
        /// <summary>The server refused a request. The exception's message is its reason.</summary>
        Refused,
        /// <summary>The session ended before any of a request or an upload was sent.</summary>
        NeverSent,
        /// <summary>The session ended, or a gateway lost its server. That may or may not have acted.</summary>
        OutcomeUnknown,
    }
}
