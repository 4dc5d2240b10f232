using System;
using System.Linq;

namespace Earshot
{
    /// <summary>One kind of event from the server. Its handlers take the event and its tick.</summary>
    public sealed class Event<T> : IEvent where T : struct, IRecord
    {
        private readonly Replica replica;
        private readonly string name;
        private Binding? binding;

        internal Event(Replica replica, string name) => (this.replica, this.name) = (replica, name);

        /// <summary>Raised by <see cref="Replica.Apply"/>, for game rules and chat.</summary>
        public event Action<T, long>? Arrived;

        /// <summary>
        /// Raised by <see cref="Replica.Advance"/> once the event's tick is drawn, for effects and sounds.
        /// It comes early if over 4,096 are waiting, or the stream ends.
        /// </summary>
        public event Action<T, long>? Drawn;

        void IDefinition.Bind(Schema schema)
        {
            int number = Definitions.Find(schema.Events.Select(e => e.Record), name);
            binding = number < 0 ? null : Binding.Of<T>(schema.Events[number].Record);
        }

        void IEvent.Arrive(SentEvent sent)
        {
            Raise(Arrived, sent, replica.HeldRefs);
            if (Drawn != null) replica.DrawnEvents.Add(this, sent);
        }

        void IEvent.Draw(SentEvent sent) => Raise(Drawn, sent, RefFilter.ForEvent(replica.Store, sent.Tick));

        private void Raise(Action<T, long>? handler, SentEvent sent, RefFilter refs)
        {
            if (handler != null) replica.Handlers.Call(handler, replica.Decoder.Decode<T>(binding!, sent.Value.Pose, refs), sent.Tick);
        }
    }
}
