using System;

namespace Earshot
{
    /// <summary>The content of an event, a call, a reply or a payload's header, in memory that is used again.</summary>
    internal sealed class Value
    {
        private readonly Buffer<uint> words = new();

        public Span<uint> State => words.Span;

        public Collection?[]? Collections { get; set; }

        public Pose Pose => new(words.Items, 0, Shape.All, Collections);

        public long Footprint => (4L * words.Count) + Collection.FootprintOf(Collections);

        /// <summary>Makes it that of a record, with every field at its default.</summary>
        public void Reset(Record record)
        {
            words.Clear();
            record.Defaults.CopyTo(words.Extend(record.Words));
            Collections = null;
        }

        public void CopyFrom(Value other)
        {
            words.Clear();
            other.State.CopyTo(words.Extend(other.State.Length));
            Collections = other.Collections;
        }

        public void Read(ref BitReader reader, Record record)
        {
            reader.Spend(4L * record.Words);
            Reset(record);
            record.ReadState(ref reader, State, Shape.None);
            Collections = Edits.Read(ref reader, record, Shape.None, null);
            foreach (Field reference in record.Refs)
            {
                EntityKey key = reader.Key();
                State[reference.Word] = key.Index;
                State[reference.Word + 1] = key.Generation;
            }
        }

        public void Write(BitWriter writer, Record record)
        {
            record.WriteState(writer, State, Shape.None);
            Edits.Write(writer, record, Collections);
            foreach (Field reference in record.Refs)
            {
                writer.Golomb(State[reference.Word], 8);
                writer.Golomb(State[reference.Word + 1], 0);
            }
        }
    }
}
