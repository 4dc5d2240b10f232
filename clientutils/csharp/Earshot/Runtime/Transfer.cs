using System;
using System.Threading.Tasks;

namespace Earshot
{
    /// <summary>A download or an upload on its way. It is for the replica's thread.</summary>
    public sealed class Transfer
    {
        private readonly TaskCompletionSource<ReadOnlyMemory<byte>> completion = new();
        /// <summary>Null once it is over.</summary>
        private Payloads? owner;
        private byte[]? data;
        private EarshotException? failure;
        private int done;

        internal Transfer(Payloads owner, long message, int size, bool isUpload) =>
            (this.owner, Message, Size, IsUpload) = (owner, message, size, isUpload);

        /// <summary>Its length in bytes.</summary>
        public int Size { get; }

        /// <summary>How many of those have arrived.</summary>
        public int Done => owner?.Progress(this) ?? done;

        /// <summary>
        /// Gives a download's bytes, or none once the server has an upload's. It is cancelled if either
        /// end cancels, or a session ends during a download. An upload then fails with
        /// <see cref="ErrorCode.NeverSent"/> or <see cref="ErrorCode.OutcomeUnknown"/>.
        /// </summary>
        public Task<ReadOnlyMemory<byte>> Completion => completion.Task;

        /// <summary>The number of its bytes in their stream.</summary>
        internal long Message { get; }

        internal bool IsUpload { get; }

        /// <summary>Ends a transfer that is not over, and tells the server.</summary>
        public void Cancel()
        {
            Payloads? payloads = owner;
            if (End(null)) payloads!.Cancel(this);
            Tell();
        }

        /// <summary>Ends it with bytes, with a failure, or with neither as cancelled, unless it is over. It runs nothing of the game's.</summary>
        internal bool End(byte[]? bytes, EarshotException? why = null)
        {
            if (owner == null) return false;
            (done, owner, data, failure) = (bytes != null ? Size : Done, null, bytes, why);
            return true;
        }

        /// <summary>Completes the task of a transfer that is over.</summary>
        internal void Tell()
        {
            if (data != null) completion.TrySetResult(data);
            else if (failure != null) completion.TrySetException(failure);
            else completion.TrySetCanceled();
        }
    }
}
