using System;
using System.Diagnostics.CodeAnalysis;

namespace Earshot
{
    /// <summary>A failure to send something, or of a request or a transfer.</summary>
    [SuppressMessage("Design", "CA1032", Justification = "It always has a code.")]
    public sealed class EarshotException : Exception
    {
        internal EarshotException(ErrorCode code, string message) : base(message) => Code = code;

        /// <summary>What went wrong.</summary>
        public ErrorCode Code { get; }
    }
}
