using System;

namespace Earshot
{
    /// <summary>What an update says about the ticks before its own.</summary>
    internal readonly struct Timing
    {
        private const int Most = 64;

        /// <summary>The entity stood still until so many ticks ago; or 0.</summary>
        public readonly byte Hold;
        /// <summary>It was teleported so many ticks ago, counting the update's own as 1; or 0.</summary>
        public readonly byte Jump;

        private Timing(int hold, int jump) => (Hold, Jump) = ((byte)hold, (byte)jump);

        public static Timing Read(ref BitReader reader) => reader.Flag() ? new Timing(reader.Count(0, Most), reader.Count(0, Most)) : default;

        public bool JumpedWithin(long ticks) => Jump != 0 && Jump <= ticks;

        /// <summary>How far to draw an entity, from 0 to 1, between its updates of two ticks.</summary>
        public float Progress(long from, long to, double at)
        {
            long gap = to - from;
            if (JumpedWithin(gap)) return at < to + 1 - Jump ? 0 : 1;
            if (Hold != 0) gap = Math.Min(gap, Hold);
            return (float)Math.Max(0, (at - (to - gap)) / gap);
        }
    }

    /// <summary>What one packet said about an entity, less its state.</summary>
    internal struct Sample
    {
        public const int Bytes = 32;

        public long Seq, Tick;
        public Collection?[]? Collections;
        public Shape Shape;
        public Timing Timing;
        /// <summary>Its collections are of an earlier tick.</summary>
        public bool Behind;
        /// <summary>It is a departure, and the rest describes the entity's last tick.</summary>
        public bool Gone;
    }

    /// <summary>The two poses between which an entity is drawn. With no progress there is only the first.</summary>
    internal struct Tween
    {
        public Pose From, To;
        public float Progress;
    }

    /// <summary>One entity's recent samples, oldest first, as baselines and for drawing.</summary>
    internal sealed class Track
    {
        // A ring of Count samples from first, whose packets rise and whose ticks never fall.
        private readonly Sample[] samples;
        private readonly uint[] states;
        private readonly int words;
        private int first;
        /// <summary>Whether the oldest sample is not the first that it had.</summary>
        private bool pruned;

        public Track(ServerKind kind, int capacity)
        {
            (Kind, words) = (kind, kind.Record.Words);
            samples = new Sample[capacity];
            states = new uint[capacity * words];
            Texts = kind.Record.Texts == 0 ? Array.Empty<string>() : new string?[2 * kind.Record.Texts];
        }

        public ServerKind Kind { get; }

        public EntityKey Key { get; set; }

        public int Count { get; private set; }

        public int Capacity => samples.Length;

        /// <summary>The strings that the game was last given.</summary>
        public string?[] Texts { get; }

        /// <summary>The last reading of a packet that named it.</summary>
        public long Visit { get; set; }

        /// <summary>The last reading of a packet that made it enter or change.</summary>
        public long Changed { get; set; }

        /// <summary>The packet that began its present stay; 0 once one has ended it.</summary>
        public long Entered { get; set; }

        /// <summary>What the game has been told. It outlasts the stay while a departure waits to be reported.</summary>
        public bool Held { get; set; }

        /// <summary>What the game must be told of first, or none.</summary>
        public EntityKey Parent { get; set; }

        /// <summary>Which of the client's predicted spawns it is.</summary>
        public Claim Claim { get; set; }

        public ref Sample Newest => ref this[Count - 1];

        public Pose NewestPose => PoseAt(Count - 1);

        public ref Sample this[int index] => ref samples[Place(index)];

        /// <summary>After pruning, all samples but the oldest are after the base or within the history.</summary>
        public static int CapacityFor(int history) => Math.Max(PacketStream.Window, history) + 1;

        public static long BytesFor(Record kind, int capacity) => capacity * (Sample.Bytes + (4L * kind.Words));

        public Span<uint> StateAt(int index) => states.AsSpan(Place(index) * words, words);

        /// <summary>The newest sample that came in a packet or an earlier one, or -1.</summary>
        public int UpTo(long seq)
        {
            int index = Count - 1;
            while (index >= 0 && this[index].Seq > seq) index--;
            return index;
        }

        public bool PresentAt(long seq)
        {
            if (Entered != 0 && Entered <= seq) return true;
            int index = UpTo(seq);
            return index >= 0 && !this[index].Gone;
        }

        /// <summary>Whether both the server and the game know that the entity has left.</summary>
        public bool Spent(long baseSeq) => Entered == 0 && !Held && Newest.Seq <= baseSeq;

        /// <summary>Adds a sample, and drops those that nothing can need again. Returns by how many bytes its collections grew.</summary>
        public long Push(in Position at, in Sample sample, ReadOnlySpan<uint> state)
        {
            long growth = 0;
            while (Count == samples.Length || (Count > 1 && this[1].Seq <= at.Base && this[1].Tick + at.Greeting.History <= at.Tick)) growth -= DropOldest();
            this[Count] = sample;
            state.CopyTo(StateAt(Count));
            growth += Unshared(Count, Count - 1);
            Count++;
            return growth;
        }

        /// <summary>Empties it for another entity, and returns how many bytes of collections that frees.</summary>
        public long Clear()
        {
            long freed = 0;
            while (Count > 0) freed += DropOldest();
            (Entered, Held, pruned, Parent, Claim) = (0, false, false, default, default);
            return freed;
        }

        /// <summary>Finds what to draw at a tick, from the packets up to one. Outside its life it returns false, with the nearest pose if any.</summary>
        public bool TryTween(double tick, long seq, out Tween tween)
        {
            tween = default;
            int newest = UpTo(seq), index = newest;
            if (newest < 0 || !Parent.IsNone) return false;
            while (index > 0 && this[index].Tick > tick) index--;
            ref Sample sample = ref this[index];
            tween.From = PoseAt(index);
            if (sample.Tick > tick) return pruned;
            if (sample.Gone) return tick < sample.Tick + 1;
            if (index == newest) return true;
            ref Sample next = ref this[index + 1];
            tween.To = PoseAt(index + 1);
            tween.Progress = next.Timing.Progress(sample.Tick, next.Tick, tick);
            return true;
        }

        private int Place(int index) => first + index < samples.Length ? first + index : first + index - samples.Length;

        private Pose PoseAt(int index)
        {
            int place = Place(index);
            return new Pose(states, place * words, samples[place].Shape, samples[place].Collections);
        }

        private long DropOldest()
        {
            long freed = Unshared(0, 1);
            samples[first].Collections = null;
            (first, pruned) = (Place(1), true);
            Count--;
            return freed;
        }

        /// <summary>The bytes of a sample's collections that its neighbour, which need not exist, does not also have.</summary>
        private long Unshared(int index, int neighbour)
        {
            if (this[index].Collections is not { } own) return 0;
            Collection?[]? other = neighbour >= 0 && neighbour < Count ? this[neighbour].Collections : null;
            long bytes = 0;
            for (int i = 0; i < own.Length; i++)
            {
                if (own[i] != other?[i]) bytes += own[i]?.Footprint ?? 0;
            }
            return bytes;
        }
    }

    /// <summary>Names an entity that the client spawned ahead of the server. With no ordinal it is none.</summary>
    internal readonly struct Claim
    {
        /// <summary>The low bits of the number of the input that spawned it.</summary>
        public readonly ushort Input;
        /// <summary>Which of that input's it was, from 1.</summary>
        public readonly byte Ordinal;

        public Claim(ushort input, byte ordinal) => (Input, Ordinal) = (input, ordinal);
    }
}
