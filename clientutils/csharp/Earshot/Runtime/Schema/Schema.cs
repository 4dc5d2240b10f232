using System;
using System.Collections.Generic;

namespace Earshot
{
    /// <summary>The server's description of what it sends and takes.</summary>
    internal sealed class Schema
    {
        /// <summary>That of a session whose schema has yet to arrive.</summary>
        public static readonly Schema Empty = new();

        /// <summary>The game's version of it.</summary>
        public uint Version { get; set; }

        /// <summary>The oldest version that a client may have.</summary>
        public uint OldestVersion { get; set; }

        public IReadOnlyList<Record> Kinds { get; set; } = Array.Empty<Record>();

        public IReadOnlyList<EventDescription> Events { get; set; } = Array.Empty<EventDescription>();

        public Record? Input { get; set; }

        /// <summary>A client's messages and requests.</summary>
        public IReadOnlyList<CallDescription> Calls { get; set; } = Array.Empty<CallDescription>();

        public IReadOnlyList<PayloadDescription> Payloads { get; set; } = Array.Empty<PayloadDescription>();

        /// <summary>The range that the kinds' positions span on X.</summary>
        public (double Lo, double Hi) XBounds { get; set; }

        /// <summary>The same on Z.</summary>
        public (double Lo, double Hi) ZBounds { get; set; }
    }

    /// <summary>One kind of event in a <see cref="Schema"/>.</summary>
    internal sealed class EventDescription
    {
        public EventDescription(Record record, bool reliable) => (Record, Reliable) = (record, reliable);

        public Record Record { get; }

        /// <summary>Whether it is sent until it arrives.</summary>
        public bool Reliable { get; }
    }

    /// <summary>One kind of message or request in a <see cref="Schema"/>.</summary>
    internal sealed class CallDescription
    {
        public CallDescription(Record record, Record? reply) => (Record, Reply) = (record, reply);

        public Record Record { get; }

        /// <summary>The fields of a request's reply; null for a message.</summary>
        public Record? Reply { get; }
    }

    /// <summary>One kind of download or upload in a <see cref="Schema"/>.</summary>
    internal sealed class PayloadDescription
    {
        public PayloadDescription(Record header, bool upload, int maxBytes) => (Header, IsUpload, MaxBytes) = (header, upload, maxBytes);

        /// <summary>Its name, and the fields of its header.</summary>
        public Record Header { get; }

        public bool IsUpload { get; }

        public int MaxBytes { get; }
    }
}
