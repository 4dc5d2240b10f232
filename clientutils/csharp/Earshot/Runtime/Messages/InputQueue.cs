using System;

namespace Earshot
{
    /// <summary>What the server says of a client's inputs.</summary>
    internal struct InputStatus
    {
        /// <summary>The low bits of the last input run.</summary>
        public ushort Run;
        public int Backlog, Lead;

        public static InputStatus? Read(ref BitReader reader) =>
            reader.Flag() ? new InputStatus { Run = (ushort)reader.Read(16), Backlog = reader.Count(2, 255), Lead = reader.Count(2, 16379) } : null;
    }

    /// <summary>Stamps inputs, and repeats them until the server has them.</summary>
    internal sealed class InputQueue
    {
        private const int MaxInputs = 32;
        /// <summary>How many ticks later than need be inputs may be stamped, before the stamps are pulled back.</summary>
        private const int StampSlack = 2;

        /// <summary>The latest inputs, each at its number mod their count.</summary>
        private readonly (Stamp Stamp, Value? Value)[] latest = new (Stamp, Value?)[MaxInputs];
        private long received, lead, stamp;

        /// <summary>The number of the latest input. Run ≤ received ≤ Last.</summary>
        public long Last { get; private set; }

        /// <summary>The last input whose effect is in the newest packet's world.</summary>
        public long Run { get; private set; }

        /// <summary>Gives up on every input so far. The numbers run on.</summary>
        public void Reset() => (Run, received, lead, stamp) = (Last, Last, 0, 0);

        /// <summary>Stamps run one a tick, and break step only to avoid being late, or to give back a lead no longer needed.</summary>
        public long Push(Value input, RenderClock clock)
        {
            long now = clock.ServerTick, want = now + lead, next = stamp + 1;
            if (next < want || next > want + PacketStream.Window) stamp = want;
            else if (next <= want + StampSlack) stamp = next;
            ref (Stamp Stamp, Value? Value) slot = ref latest[++Last % MaxInputs];
            slot.Stamp = new Stamp { Tick = stamp, Ahead = stamp - now, Saw = (long)(clock.DrawnTick * RenderClock.Steps), Packet = clock.DrawnPacket };
            (slot.Value ??= new Value()).CopyFrom(input);
            return Last;
        }

        public void Confirm(InputStatus status)
        {
            long behind = (ushort)(Last - status.Run);
            if (behind > Last || status.Backlog > behind) return; // It is about an earlier replica's inputs, or those of long ago.
            (Run, received, lead) = (Math.Max(Run, Last - behind), Math.Max(received, Last - behind + status.Backlog), status.Lead);
        }

        /// <summary>Writes the newest unconfirmed inputs that keep the packet within <paramref name="limit"/> bits.</summary>
        public void Write(BitWriter writer, Record? record, in Position newest, long limit)
        {
            int start = writer.Length;
            for (long count = Math.Min(Last - received, MaxInputs); count > 0; count /= 2)
            {
                WriteLatest(writer, record!, newest, count);
                if (writer.Length <= limit) return;
                writer.Truncate(start);
            }
            writer.Golomb(0, 0);
        }

        private void WriteLatest(BitWriter writer, Record record, in Position newest, long count)
        {
            writer.Golomb(count, 0);
            writer.Golomb(Last - count, 12);
            var previous = new Stamp { Tick = newest.Tick, Saw = newest.Tick * RenderClock.Steps, Packet = newest.Seq };
            Value? previousValue = null;
            for (long number = Last - count + 1; number <= Last; number++)
            {
                (Stamp at, Value? value) = latest[number % MaxInputs];
                writer.SignedGolomb(at.Tick - previous.Tick - 1, 0);
                writer.SignedGolomb(at.Ahead - previous.Ahead, 0);
                writer.SignedGolomb(at.Saw - previous.Saw - RenderClock.Steps, 7);
                writer.SignedGolomb(at.Packet - previous.Packet - 1, 0);
                if (previousValue == null || !writer.Flag(value!.State.SequenceEqual(previousValue.State))) record.WriteState(writer, value!.State, Shape.All);
                (previous, previousValue) = (at, value);
            }
        }

        private struct Stamp
        {
            public long Tick, Ahead, Saw, Packet;
        }
    }
}
