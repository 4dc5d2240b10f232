using System;
using System.Linq;

namespace Earshot
{
    /// <summary>One kind of large message from the server, with a header.</summary>
    public sealed class Download<THeader> : IDownload where THeader : struct, IRecord
    {
        private readonly Replica replica;
        private readonly string name;
        private Binding? binding;

        internal Download(Replica replica, string name) => (this.replica, this.name) = (replica, name);

        /// <summary>One has begun to arrive. Without a handler it is cancelled.</summary>
        public event Action<THeader, Transfer>? Started;

        void IDefinition.Bind(Schema schema) => binding = PayloadBinding.Of<THeader>(schema, name, upload: false, out _);

        void IDownload.Begin(Value header, Transfer transfer)
        {
            if (Started == null) transfer.Cancel();
            else replica.Handlers.Call(Started, replica.Decoder.Decode<THeader>(binding!, header.Pose), transfer);
        }
    }

    /// <summary>One kind of large message to the server, with a header.</summary>
    public sealed class Upload<THeader> : IDefinition where THeader : struct, IRecord
    {
        private readonly Replica replica;
        private readonly string name;
        private Binding? binding;
        private int number;

        internal Upload(Replica replica, string name) => (this.replica, this.name) = (replica, name);

        /// <summary>Queues a copy of the bytes, which go within <see cref="ReplicaOptions.Budget"/>.</summary>
        /// <exception cref="EarshotException">As <see cref="Message{T}.Send(T)"/>, or it is too large.</exception>
        public Transfer Send(THeader header, ReadOnlySpan<byte> data) =>
            replica.Encode(binding, name, ref header, EncoderMode.Exact).Payloads.Send(number, replica.Encoder.Value, data);

        void IDefinition.Bind(Schema schema) => binding = PayloadBinding.Of<THeader>(schema, name, upload: true, out number);
    }

    internal static class PayloadBinding
    {
        public static Binding? Of<T>(Schema schema, string name, bool upload, out int number) where T : struct, IRecord
        {
            number = Definitions.Find(schema.Payloads.Select(payload => payload.Header), name);
            if (number < 0) return null;
            if (schema.Payloads[number].IsUpload != upload) throw new EarshotException(ErrorCode.Schema, $"{name} goes the other way on the server.");
            return Binding.Of<T>(schema.Payloads[number].Header);
        }
    }
}
