using System;

namespace Earshot
{
    /// <summary>What runs ahead of the server on a replica.</summary>
    internal interface IPredictor
    {
        /// <summary>Takes each packet before any handler. If it is synced, what is predicted is exact after the input <paramref name="run"/>.</summary>
        void Applied(long run, bool synced);

        void Advance(long nanos);

        /// <summary>Drops whatever was predicted for a stream that has ended. It runs nothing of the game's.</summary>
        void Forget();
    }

    /// <summary>
    /// A client's copy of what its viewer sees. It takes and gives bytes, and has no socket, clock or
    /// thread of its own. It is for one thread. Define what the game knows before applying a packet.
    /// </summary>
    public sealed class Replica
    {
        /// <summary>The most bytes that a server's entities may take.</summary>
        private const long MaxMemory = 1 << 30;

        private static readonly Action<IPredictor, long, bool> TellApplied = (predictor, run, synced) => predictor.Applied(run, synced);
        private static readonly Action<IPredictor, long> TellAdvance = (predictor, nanos) => predictor.Advance(nanos);

        private readonly int entityLimit;
        private readonly Packet packet;
        private readonly World world;
        private readonly Uplink uplink;
        private readonly Buffer<Crowd> crowds = new();
        /// <summary>Null while there is no stream.</summary>
        private Session? session;

        /// <summary>Makes an empty replica, which follows the first stream that it meets.</summary>
        public Replica(ReplicaOptions? options = null)
        {
            options ??= new ReplicaOptions();
            if (options.EntityLimit < 1 || options.Budget < 1 || options.RenderDelay < TimeSpan.Zero)
            {
                throw new ArgumentException("EntityLimit and Budget must be positive, and RenderDelay not negative.", nameof(options));
            }
            entityLimit = options.EntityLimit;
            Clock = new RenderClock(Stream, Nanos.OfFrame(options.RenderDelay));
            Definitions = new Definitions(Store);
            packet = new Packet(Store);
            world = new World(Store, Clock);
            uplink = new Uplink(Stream, options.Budget);
        }

        /// <summary>The game's version of its schema, which a server may find <see cref="ErrorCode.Outdated"/>.</summary>
        public uint SchemaVersion { get => Definitions.Version; set => Definitions.Version = value; }

        /// <summary>Whether the server's schema has arrived and its session goes on, so that inputs and messages can be sent.</summary>
        public bool Ready => Tick != 0 && session is { Failure: null } && session.Schema != Schema.Empty;

        /// <summary>Whether all that was in view when the stream began has arrived, so that a loading screen can end.</summary>
        public bool Complete => session?.CompleteEpoch == Stream.Newest.Greeting.Epoch;

        /// <summary>What was wrong with the last packet for which <see cref="Apply"/> returned an error, for a log.</summary>
        public string LastError { get; private set; } = "";

        /// <summary>The server's tick in the newest packet applied, or 0 without a stream.</summary>
        public long Tick => Stream.Newest.Tick;

        /// <summary>The time between the server's ticks, or zero before the first packet.</summary>
        public TimeSpan TickInterval => Nanos.ToTimeSpan(Stream.Newest.Greeting.Interval);

        /// <summary>The tick that <see cref="Kind{T}.Drawn"/> shows. Inputs carry it to the server, which can rewind to it.</summary>
        public double DrawnTick => Clock.DrawnTick;

        /// <summary>How far that is behind the arriving packets.</summary>
        public TimeSpan RenderDelay => Clock.Delay;

        /// <summary>The entity that the viewer follows, or none until it has arrived.</summary>
        public EntityKey Followed => world.Followed;

        /// <summary>How many entities are held.</summary>
        public int Count => world.Count;

        /// <summary>How many packets have been applied.</summary>
        public long Packets { get; private set; }

        /// <summary>The latest crowds, which are valid until the next packet.</summary>
        public ReadOnlySpan<Crowd> Crowds => crowds.Span;

        internal PacketStream Stream { get; } = new();

        internal Store Store { get; } = new();

        internal RenderClock Clock { get; }

        internal Definitions Definitions { get; }

        internal HandlerGuard Handlers { get; } = new();

        internal DrawnEvents DrawnEvents { get; } = new();

        internal Decoder Decoder { get; } = new();

        internal Encoder Encoder { get; } = new();

        internal InputQueue Inputs => uplink.Inputs;

        internal RefFilter HeldRefs => RefFilter.Held(Store);

        internal RefFilter DrawnRefs => RefFilter.DrawnAt(Store, DrawnTick, Clock.DrawnPacket);

        internal IPredictor? Predictor { get; set; }

        /// <summary>Defines a kind of entity. One that the game does not define is kept from it.</summary>
        public Kind<T> DefineKind<T>(string name) where T : struct, IRecord => Define(Role.Kind, name, new Kind<T>(this, name));

        /// <summary>Defines a kind of event.</summary>
        public Event<T> DefineEvent<T>(string name) where T : struct, IRecord => Define(Role.Event, name, new Event<T>(this, name));

        /// <summary>Defines the one kind of input.</summary>
        public Input<T> DefineInput<T>() where T : struct, IRecord => Define(Role.Input, "input", new Input<T>(this));

        /// <summary>Defines a kind of message.</summary>
        public Message<T> DefineMessage<T>(string name) where T : struct, IRecord => Define(Role.Call, name, new Message<T>(this, name));

        /// <summary>Defines a kind of request.</summary>
        public Request<TRequest, TReply> DefineRequest<TRequest, TReply>(string name) where TRequest : struct, IRecord where TReply : struct, IRecord =>
            Define(Role.Call, name, new Request<TRequest, TReply>(this, name));

        /// <summary>Defines a kind of download.</summary>
        public Download<THeader> DefineDownload<THeader>(string name) where THeader : struct, IRecord => Define(Role.Payload, name, new Download<THeader>(this, name));

        /// <summary>Defines a kind of upload.</summary>
        public Upload<THeader> DefineUpload<THeader>(string name) where THeader : struct, IRecord => Define(Role.Payload, name, new Upload<THeader>(this, name));

        /// <summary>
        /// Takes a packet whole or not at all, and keeps no reference to it. Once every state is in place it
        /// raises entries and changes, then events, then departures, and last replies and downloads. Handlers
        /// may read and send, but not apply a packet. If one throws, the rest still run, and then it is thrown.
        /// </summary>
        /// <param name="data">The server's packet.</param>
        /// <param name="arrived">When it arrived, on any steady clock. It helps the server to find congestion.</param>
        /// <returns>Why it was refused. After a faulty message or schema, every packet is, until a new session begins.</returns>
        public ErrorCode Apply(ReadOnlySpan<byte> data, TimeSpan? arrived = null)
        {
            if (Handlers.Active) throw new InvalidOperationException("Apply was called from a handler.");
            ErrorCode error = Read(data);
            if (error != ErrorCode.None) return error;
            Packets++;
            Handlers.Enter();
            try
            {
                if (packet.Type == PacketType.Start) Restart(packet.Session);
                if (packet.Type != PacketType.Further) Commit(arrived);
                Report(packet.Session);
            }
            finally
            {
                Handlers.Leave();
            }
            return Ended(packet.Session);
        }

        /// <summary>
        /// Returns the client's packet for the server: what it has applied, its inputs and its messages. Send
        /// one every tick. It is valid until the next call, and empty while there is nothing to answer.
        /// </summary>
        /// <param name="now">The time on the clock that <see cref="Apply"/> is given.</param>
        public ReadOnlySpan<byte> Acknowledge(TimeSpan? now = null) => Tick != 0 && session is { Failure: null } ? uplink.Write(session, now) : default;

        /// <summary>
        /// Moves the clock on by one frame, and fixes <see cref="DrawnTick"/>. Call it after applying the
        /// frame's packets. A client that never does draws the newest states, without interpolation.
        /// </summary>
        public void Advance(TimeSpan frame) => AdvanceNanos(Nanos.OfFrame(frame));

        /// <summary>
        /// Empties the replica for another server, or one that has restarted. Every entity leaves as disconnected,
        /// requests and transfers fail, and definitions and handlers stay. From a handler it does nothing.
        /// </summary>
        public void Reset()
        {
            if (Handlers.Active) return;
            Handlers.Enter();
            try
            {
                Restart(null);
            }
            finally
            {
                Handlers.Leave();
            }
        }

        /// <summary>Describes an entity that is held.</summary>
        public bool TryGetSighting(EntityKey key, out Sighting sighting)
        {
            Track? track = Store.FindHeld(key);
            sighting = track == null ? default : new Sighting(track.Newest);
            return track != null;
        }

        internal void AdvanceNanos(long nanos)
        {
            if (Handlers.Active) throw new InvalidOperationException("Advance was called from a handler.");
            Handlers.Enter();
            try
            {
                if (Predictor != null) Handlers.Call(TellAdvance, Predictor, nanos);
                if (Tick == 0) return;
                uplink.Advance(nanos);
                Clock.Advance(nanos);
                DrawnEvents.Reach(DrawnTick);
            }
            finally
            {
                Handlers.Leave();
            }
        }

        /// <summary>Leaves a struct in the <see cref="Encoder"/>, and returns the session to send it in.</summary>
        internal Session Encode<T>(Binding? binding, string name, ref T value, EncoderMode mode) where T : struct, IRecord
        {
            if (!Ready) throw new EarshotException(ErrorCode.NotConnected, "The replica is not ready.");
            Encoder.Encode(binding ?? throw new EarshotException(ErrorCode.Schema, $"The server has no {name}."), ref value, mode);
            return session!;
        }

        private T Define<T>(Role role, string name, T definition) where T : IDefinition =>
            session == null ? Definitions.Add(role, name, definition) : throw new InvalidOperationException("Define everything before applying a packet.");

        /// <summary>Fills the packet, and changes nothing else.</summary>
        private ErrorCode Read(ReadOnlySpan<byte> data)
        {
            if (data.Length > Packet.MaxBytes) return Refuse(ErrorCode.Malformed, "it has over 65,535 bytes");
            var reader = new BitReader(data);
            ErrorCode error = Stream.Locate(ref reader, out Position at, out PacketType type);
            if (error != ErrorCode.None) return Refuse(error, reader.Fault ?? (error == ErrorCode.Stale ? "it is stale" : "it is not in format 2"));
            Session target = session != null && at.Greeting.Session == Stream.Newest.Greeting.Session ? session : new Session(Definitions);
            if (target.Failure != null) return Ended(target);
            packet.Read(ref reader, at, type, target);
            if (!reader.Finish()) return Refuse(ErrorCode.Malformed, reader.Fault!);
            if (packet.Exceeds(entityLimit)) return Refuse(ErrorCode.Limit, "it would leave more entities than EntityLimit");
            long kept = type == PacketType.Start ? 0 : Store.Memory;
            return kept + reader.Spent + packet.FreshBytes() > MaxMemory ? Refuse(ErrorCode.Limit, "its entities would take over 1 GiB") : ErrorCode.None;
        }

        private ErrorCode Refuse(ErrorCode error, string why)
        {
            LastError = why;
            return error;
        }

        private ErrorCode Ended(Session ended) => ended.Failure is EarshotException failure ? Refuse(failure.Code, failure.Message) : ErrorCode.None;

        /// <summary>Ends the stream, and its session too unless that is the next one's.</summary>
        private void Restart(Session? next)
        {
            DrawnEvents.Reach(double.PositiveInfinity);
            world.Disconnect();
            Predictor?.Forget();
            crowds.Clear();
            Stream.Reset();
            Clock.Reset();
            uplink.Reset();
            Session? old = session;
            session = next;
            if (old != next) old?.Close();
        }

        private void Commit(TimeSpan? arrived)
        {
            if (packet.Type != PacketType.Start && packet.Status is InputStatus status) Inputs.Confirm(status);
            Stream.Applied(packet.Position);
            uplink.Arrived = arrived;
            if (packet.HasCrowds)
            {
                crowds.Clear();
                foreach ((ushort, ushort, int) coded in packet.Crowds.Span) crowds.Add(new Crowd(packet.Session.Schema, coded));
            }
            world.Commit(packet);
            Clock.Observe();
        }

        private void Report(Session current)
        {
            current.Channel.Accept(packet.Part);
            current.DeliverNotices();
            if (Predictor != null) Handlers.Call(TellApplied, Predictor, Inputs.Run, packet.Synced);
            world.ReportChanges();
            foreach (SentEvent sent in packet.Events) Definitions.Deliver(sent);
            current.DeliverEvents();
            world.ReportDepartures(current.EventsTaken);
            current.DeliverReplies();
            current.Payloads.Deliver();

            // Entities that have left are kept for drawing, unless there are too many.
            ref readonly Position newest = ref Stream.Newest;
            bool crowded = Store.Tracks.Length - entityLimit > entityLimit;
            Store.Sweep(newest.Base, crowded ? long.MaxValue : Math.Min(newest.Tick - newest.Greeting.History, (long)DrawnTick));
        }
    }
}
