using System;

namespace Earshot
{
    /// <summary>One entity's part of a packet. A departure has a shape only if it has a final state.</summary>
    internal struct Update
    {
        public Sample Sample;
        /// <summary>Null if there is none yet.</summary>
        public Track? Track;
        public ServerKind? Kind;
        public EntityKey Key, Parent;
        public Claim Claim;
        public bool Whole;
        /// <summary>Where its state starts among the packet's.</summary>
        public int At;
        public Departure? Leaves;
        /// <summary>How many reliable events must be taken before a departure is reported.</summary>
        public long WaitsFor;
    }

    /// <summary>The body of a packet that has been read, and not yet applied. Reading changes nothing else.</summary>
    internal sealed class Packet
    {
        public const int MaxBytes = 65535;

        private const int MaxUnreliable = 256, MaxAge = 65535, MaxHistory = 2047;

        private readonly Store store;
        private readonly Motion motion = new();
        private readonly Buffer<uint> states = new();
        private readonly Buffer<SentEvent> eventPool = new();
        private Position position;
        private int eventCount;

        public Packet(Store store) => this.store = store;

        public ref readonly Position Position => ref position;

        public PacketType Type { get; private set; }

        public Session Session { get; private set; } = null!;

        /// <summary>Counts the packets read.</summary>
        public long Visit { get; private set; }

        public InputStatus? Status { get; private set; }

        public Buffer<Update> Updates { get; } = new();

        /// <summary>How many updates need a new track.</summary>
        public int Fresh { get; private set; }

        public bool Synced { get; private set; }

        public ReadOnlySpan<SentEvent> Events => eventPool.Span.Slice(0, eventCount);

        public bool HasCrowds { get; private set; }

        public Buffer<(ushort X, ushort Z, int Count)> Crowds { get; } = new();

        public Part Part { get; } = new();

        /// <summary>The tracks that the packet is read by.</summary>
        private ReadOnlySpan<Track> Known => Type == PacketType.Start ? default : store.Tracks;

        public ReadOnlySpan<uint> StateOf(in Update update) => states.Span.Slice(update.At, update.Kind!.Record.Words);

        public void Read(ref BitReader reader, in Position at, PacketType type, Session session)
        {
            (position, Type, Session) = (at, type, session);
            (Status, Fresh, Synced, HasCrowds, eventCount) = (null, 0, false, false, 0);
            Visit++;
            Updates.Clear();
            states.Clear();
            Part.Clear();
            if (type != PacketType.Further)
            {
                Status = InputStatus.Read(ref reader);
                ReadDifferences(ref reader);
                ReadKeyed(ref reader);
                Synced = reader.Flag();
                if (!reader.Flag()) return;
                while (reader.More()) ReadEvent(ref reader);
                ReadCrowds(ref reader);
            }
            if (reader.Flag()) session.Channel.Read(ref reader, Part);
            while (reader.More()) reader.Skip(reader.Count(4, 8 * MaxBytes)); // No extension is defined.
        }

        /// <summary>
        /// Whether it would leave more than <paramref name="limit"/> entities present, or more than twice as
        /// many tracks: those of entities that have left are freed only once the server hears of that.
        /// </summary>
        public bool Exceeds(int limit)
        {
            if (Known.Length + Fresh <= limit) return false;
            int present = 0, tracks = Fresh;
            foreach (Track track in Known)
            {
                if (track.Entered != 0 && track.Visit != Visit) present++;
                if (!track.Spent(position.Base) || track.Visit == Visit) tracks++;
            }
            foreach (ref Update update in Updates.Span) present += update.Leaves == null ? 1 : 0;
            return present > limit || tracks - limit > limit;
        }

        /// <summary>The most memory that its new tracks take.</summary>
        public long FreshBytes()
        {
            long bytes = 0;
            for (int i = 0; Fresh > 0 && i < Updates.Count; i++)
            {
                if (Updates[i].Track == null) bytes += Track.BytesFor(Updates[i].Kind!.Record, Track.CapacityFor(position.Greeting.History));
            }
            return bytes;
        }

        private void ReadDifferences(ref BitReader reader)
        {
            ReadOnlySpan<Track> known = Known;
            int next = 0;
            for (int n = reader.Count(4, known.Length); n > 0 && reader.Ok; n--)
            {
                int id = reader.Count(0, (2 * known.Length) + 1);
                Track? track = null;
                for (int gap = id >> 1; track == null && next < known.Length; next++)
                {
                    if (known[next].PresentAt(position.Base) && gap-- == 0) track = known[next];
                }
                if (track == null) reader.Fail("it updates an entity that is not present");
                else ReadDifference(ref reader, track, flagged: (id & 1) != 0);
            }
        }

        private void ReadDifference(ref BitReader reader, Track track, bool flagged)
        {
            bool alone = flagged && reader.Flag();
            Timing timing = alone ? Timing.Read(ref reader) : default;
            int a = track.UpTo(position.Base);
            long age = position.Tick - track[a].Tick;
            int b = alone ? a : FindBaseline(track, a, 1 + (age / 4));
            if (b < 0 || age > MaxAge)
            {
                reader.Fail("it predicts from a state that is not kept");
                return;
            }
            int c = alone ? -1 : FindBaseline(track, b, 3);
            motion.SetAges(age, alone ? 0 : position.Tick - track[b].Tick, c < 0 ? 0 : position.Tick - track[c].Tick);

            ref Update update = ref Begin(track.Key, track);
            (update.Kind, update.Sample.Shape, update.Sample.Timing) = (track.Kind, track[a].Shape, timing);
            Span<uint> state = NewState(ref reader, ref update);
            track.StateAt(a).CopyTo(state);
            motion.Read(ref reader, track.Kind.Record.Lanes, update.Sample, flagged, state, track.StateAt(b), track.StateAt(c < 0 ? b : c));
            ReadCollections(ref reader, ref update);
            track.Visit = Visit;
        }

        /// <summary>The last sample at least so many ticks before another, or -1 if that is too old, or a departure or another shape comes first.</summary>
        private int FindBaseline(Track track, int from, long gap)
        {
            ref Sample later = ref track[from];
            for (int i = from - 1; i >= 0; i--)
            {
                ref Sample sample = ref track[i];
                if (sample.Gone || sample.Shape != later.Shape) break;
                if (position.Tick - sample.Tick >= position.Greeting.History || position.Seq - sample.Seq >= PacketStream.Window) break;
                if (sample.Tick + gap <= later.Tick) return i;
            }
            return -1;
        }

        private void ReadKeyed(ref BitReader reader)
        {
            EntityKey last = default;
            for (int n = reader.Count(0, 8 * MaxBytes); n > 0 && reader.Ok; n--)
            {
                var key = new EntityKey(last.Index + (uint)reader.Count(4, (int)(EntityKey.MaxIndex - last.Index)), (ushort)reader.Count(0, ushort.MaxValue));
                Track? track = Type == PacketType.Start ? null : store.Find(key);
                if (key.Order <= last.Order || track?.Visit == Visit) reader.Fail("it names an entity twice or out of order");
                last = key;
                ref Update update = ref Begin(key, track);
                if (reader.Flag()) ReadFarewell(ref reader, ref update);
                else ReadWhole(ref reader, ref update);

                if (update.Leaves != null && (track == null || track.Entered == 0)) Updates.Truncate(Updates.Count - 1); // It never arrived, or has left already.
                else if (track == null) Fresh++;
                else track.Visit = Visit;
            }
        }

        private void ReadFarewell(ref BitReader reader, ref Update update)
        {
            update.Leaves = reader.Flag() ? Departure.Destroyed : Departure.OutOfView;
            update.Sample.Tick -= reader.Count(0, MaxHistory);
            if (reader.Flag()) update.WaitsFor = Session.EventsTaken + Bits.Ahead(reader.Serial(), Session.EventsTaken);
            if (reader.Flag()) ReadWhole(ref reader, ref update);
        }

        private void ReadWhole(ref BitReader reader, ref Update update)
        {
            int kinds = Session.Schema.Kinds.Count;
            uint number = reader.Read(Bits.Length((ulong)Math.Max(kinds - 1, 0)));
            if (number >= kinds || (update.Track != null && update.Track.Kind != store.Kinds[number])) reader.Fail("an entity is of the wrong kind");
            if (!reader.Ok) return;
            (update.Kind, update.Whole) = (store.Kinds[number], true);
            Record record = update.Kind.Record;
            Shape shape = reader.Flag() ? (Shape)reader.Read(5 + record.Refs.Length) : Shape.Near;
            if ((shape & Shape.Reasons) == 0) reader.Fail("an entity is in view for no reason");
            update.Sample.Timing = Timing.Read(ref reader);
            if (shape.Has(Shape.Subscribed) && reader.Flag()) shape |= Shape.Controlled;
            byte ordinal = shape.Has(Shape.Owned) ? (byte)reader.Count(0, byte.MaxValue) : default;
            if (ordinal != 0) update.Claim = new Claim((ushort)reader.Read(16), ordinal);
            if (reader.Flag()) update.Parent = reader.Key();
            update.Sample.Shape = shape;
            record.ReadState(ref reader, NewState(ref reader, ref update), shape);
            ReadCollections(ref reader, ref update);
        }

        private void ReadCollections(ref BitReader reader, ref Update update)
        {
            Record record = update.Kind!.Record;
            ref Sample sample = ref update.Sample;
            if (!record.ShowsCollections(sample.Shape)) return;
            Track? track = update.Track;
            Collection?[]? baseline = track != null && track.PresentAt(position.Base) ? track[track.UpTo(position.Base)].Collections : null;
            Collection?[]? newest = track != null && track.Entered != 0 ? track.Newest.Collections : null;
            bool other = reader.Flag();
            sample.Behind = other && reader.Flag();
            if (other && reader.Flag()) baseline = ReadTransfer(ref reader, record, sample.Shape, baseline);
            else if (sample.Behind) baseline = newest;
            sample.Collections = other && !sample.Behind ? Edits.Read(ref reader, record, sample.Shape, baseline) : Edits.Shown(record, sample.Shape, baseline);
            if (Collection.Same(sample.Collections, newest)) sample.Collections = newest; // Keep sharing what the game has been handed.
        }

        private Collection?[]? ReadTransfer(ref BitReader reader, Record record, Shape shape, Collection?[]? baseline)
        {
            var transfer = new BitReader(Session.Slots[reader.Read(4)]);
            transfer.Skip(4);
            Collection?[]? result = Edits.Read(ref transfer, record, shape, transfer.Flag() ? null : baseline);
            if (!transfer.Finish()) reader.Fail("it names a transfer that does not fit");
            reader.Spend(Collection.FootprintOf(result));
            return result;
        }

        private void ReadEvent(ref BitReader reader)
        {
            var described = Session.Schema.Events;
            int kind = reader.Count(0, Description.MaxCount);
            long age = reader.LongCount(0, position.Tick - 1);
            if (kind >= described.Count || described[kind].Reliable || eventCount == MaxUnreliable) reader.Fail("an unreliable event is out of place");
            if (!reader.Ok) return;
            if (eventCount == eventPool.Count) eventPool.Add(new SentEvent());
            SentEvent sent = eventPool[eventCount++];
            (sent.Kind, sent.Tick) = (kind, position.Tick - age);
            sent.Value.Read(ref reader, described[kind].Record);
        }

        private void ReadCrowds(ref BitReader reader)
        {
            HasCrowds = reader.Flag();
            Crowds.Clear();
            for (uint n = HasCrowds ? reader.Read(8) : 0; n > 0; n--)
            {
                Crowds.Add(((ushort)reader.Read(16), (ushort)reader.Read(16), reader.Count(0, (int)EntityKey.MaxIndex) + 1));
            }
        }

        private ref Update Begin(EntityKey key, Track? track)
        {
            ref Update update = ref Updates.Extend(1)[0];
            update = default;
            (update.Key, update.Track, update.Sample.Seq, update.Sample.Tick) = (key, track, position.Seq, position.Tick);
            return ref update;
        }

        private Span<uint> NewState(ref BitReader reader, ref Update update)
        {
            int words = update.Kind!.Record.Words;
            reader.Spend(4L * words);
            update.At = states.Count;
            return states.Extend(words);
        }
    }
}
