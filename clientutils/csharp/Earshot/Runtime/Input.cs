namespace Earshot
{
    /// <summary>
    /// What a client sends each tick, such as its stick and buttons. Every acknowledgement repeats the
    /// inputs that the server has not confirmed, and the server runs each at most once and in order.
    /// </summary>
    public sealed class Input<T> : IDefinition where T : struct, IRecord
    {
        private Binding? binding;

        internal Input(Replica replica) => Replica = replica;

        internal Replica Replica { get; }

        /// <summary>Queues an input, clamped to any range of the server's that is narrower than its own, and returns its number from 1. Call it once a tick.</summary>
        /// <exception cref="EarshotException">The replica is not ready, the server has no input, or a field is out of range.</exception>
        public long Send(T input) => SendRounded(ref input);

        void IDefinition.Bind(Schema schema) => binding = schema.Input == null ? null : Binding.Of<T>(schema.Input);

        /// <summary>Also leaves the input as the server will get it.</summary>
        internal long SendRounded(ref T input)
        {
            Replica.Encode(binding, "input", ref input, EncoderMode.Clamp);
            return Replica.Inputs.Push(Replica.Encoder.Value, Replica.Clock);
        }
    }
}
