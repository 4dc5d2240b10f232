using System;
using System.Collections.Generic;
using System.Linq;

namespace Earshot
{
    /// <summary>Something that the game has defined, and that each session's schema must be matched to.</summary>
    internal interface IDefinition
    {
        /// <summary>Finds its record, if the server has one, or throws an <see cref="ErrorCode.Schema"/>.</summary>
        void Bind(Schema schema);
    }

    internal interface IKind : IDefinition
    {
        /// <summary>Whether anything handles entries, or else changes.</summary>
        bool Listens(bool entered);

        void Report(Track track, bool entered);

        void ReportDeparture(Track track, Departure why);
    }

    internal interface IEvent : IDefinition
    {
        void Arrive(SentEvent sent);

        void Draw(SentEvent sent);
    }

    internal interface IDownload : IDefinition
    {
        void Begin(Value header, Transfer transfer);
    }

    /// <summary>The lists within which names differ.</summary>
    internal enum Role { Kind, Event, Input, Call, Payload }

    /// <summary>The game's definitions, and which of the server's each stands for.</summary>
    internal sealed class Definitions
    {
        private readonly Dictionary<(Role, string), IDefinition> all = new();
        private readonly Store store;
        // By the server's numbers.
        private IEvent?[] events = Array.Empty<IEvent>();
        private IDownload?[] downloads = Array.Empty<IDownload>();

        public Definitions(Store store) => this.store = store;

        public uint Version { get; set; }

        /// <summary>Told of a schema before anything is bound to it, for structs that are made at run time.</summary>
        public Action<Schema>? Binding { get; set; }

        /// <summary>The number of the record with a name, or -1.</summary>
        public static int Find(IEnumerable<Record> records, string name) => records.ToList().FindIndex(record => record.Name == name);

        public T Add<T>(Role role, string name, T definition) where T : IDefinition =>
            all.TryAdd((role, name), definition) ? definition : throw new InvalidOperationException($"The {role} \"{name}\" is already defined.");

        public void Bind(Schema schema)
        {
            if (Version < schema.OldestVersion)
            {
                throw new EarshotException(ErrorCode.Outdated, $"This is version {Version}, and the server wants {schema.OldestVersion} or later.");
            }
            Binding?.Invoke(schema);
            foreach (IDefinition definition in all.Values) definition.Bind(schema);
            store.Use(schema.Kinds.Select(kind => new ServerKind(kind, Own(Role.Kind, kind) as IKind)).ToArray());
            events = schema.Events.Select(e => Own(Role.Event, e.Record) as IEvent).ToArray();
            downloads = schema.Payloads.Select(payload => Own(Role.Payload, payload.Header) as IDownload).ToArray();
        }

        public void Deliver(SentEvent sent) => events[sent.Kind]?.Arrive(sent);

        public void Deliver(int payload, Value header, Transfer transfer)
        {
            if (downloads[payload] is IDownload download) download.Begin(header, transfer);
            else transfer.Cancel();
        }

        private IDefinition? Own(Role role, Record record) => all.GetValueOrDefault((role, record.Name));
    }
}
