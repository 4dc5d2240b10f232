using System.Linq;
using System.Threading.Tasks;

namespace Earshot
{
    /// <summary>One kind of reliable message to the server. Messages and requests arrive exactly once and in order, whatever their kinds.</summary>
    public sealed class Message<T> : IDefinition where T : struct, IRecord
    {
        private readonly Replica replica;
        private readonly string name;
        private Binding? binding;
        private int number;

        internal Message(Replica replica, string name) => (this.replica, this.name) = (replica, name);

        /// <summary>Queues a message for the next acknowledgements.</summary>
        /// <exception cref="EarshotException">The replica is not ready, the server lacks this kind, a field is out of range, or the queue is full.</exception>
        public void Send(T value) => Send(value, null);

        void IDefinition.Bind(Schema schema) => Bind(schema);

        internal void Send(T value, IPendingRequest? request) =>
            replica.Encode(binding, name, ref value, EncoderMode.Exact).Call(number, replica.Encoder.Value, request);

        internal CallDescription? Bind(Schema schema)
        {
            number = Definitions.Find(schema.Calls.Select(call => call.Record), name);
            binding = number < 0 ? null : Binding.Of<T>(schema.Calls[number].Record);
            return number < 0 ? null : schema.Calls[number];
        }
    }

    /// <summary>A kind of message to which the server replies.</summary>
    public sealed class Request<TRequest, TReply> : IDefinition where TRequest : struct, IRecord where TReply : struct, IRecord
    {
        private readonly Replica replica;
        private readonly Message<TRequest> message;
        private Binding? reply;

        internal Request(Replica replica, string name) => (this.replica, message) = (replica, new Message<TRequest>(replica, name));

        /// <summary>
        /// Queues a request. <see cref="Replica.Apply"/> completes the task, once the entities that the
        /// client follows or owns are as new as the reply, so never block the replica's thread on it. It
        /// fails with <see cref="ErrorCode.Refused"/>, <see cref="ErrorCode.NeverSent"/> or <see cref="ErrorCode.OutcomeUnknown"/>.
        /// </summary>
        /// <exception cref="EarshotException">As <see cref="Message{T}.Send(T)"/>.</exception>
        public Task<TReply> SendAsync(TRequest request)
        {
            var pending = new Pending(this);
            message.Send(request, pending);
            return pending.Task;
        }

        void IDefinition.Bind(Schema schema)
        {
            if (message.Bind(schema) is not CallDescription call) return;
            reply = Binding.Of<TReply>(call.Reply ?? throw new EarshotException(ErrorCode.Schema, $"{call.Record.Name} has no reply on the server."));
        }

        private sealed class Pending : TaskCompletionSource<TReply>, IPendingRequest
        {
            private readonly Request<TRequest, TReply> kind;

            public Pending(Request<TRequest, TReply> kind) => this.kind = kind;

            public Record Reply => kind.reply!.Record;

            public void Answer(Value reply) => SetResult(kind.replica.Decoder.Decode<TReply>(kind.reply!, reply.Pose, kind.replica.HeldRefs));

            public void Fail(EarshotException why) => SetException(why);
        }
    }
}
