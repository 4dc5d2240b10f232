using System;
using System.Buffers.Binary;
using System.Text;

namespace Earshot
{
    internal enum FrameType : byte { Packet, Join, Resume, Welcome, Ping, Pong, Close }

    /// <summary>The frames that the two ends exchange, on any carrier.</summary>
    internal static class Frames
    {
        public const int MaxToken = 1024;

        private const byte Version = 1, Format = 2;
        private const int SecretBytes = 32, MaxText = 200;

        public static byte[] Join(string token)
        {
            byte[] frame = new byte[3 + Encoding.UTF8.GetByteCount(token)];
            (frame[0], frame[1], frame[2]) = ((byte)FrameType.Join, Version, 1 << (Format - 1));
            Encoding.UTF8.GetBytes(token, frame.AsSpan(3));
            return frame;
        }

        public static byte[] Resume(uint attempt, byte[] secret)
        {
            byte[] frame = new byte[6 + SecretBytes];
            (frame[0], frame[1]) = ((byte)FrameType.Resume, Version);
            BinaryPrimitives.WriteUInt32BigEndian(frame.AsSpan(2), attempt);
            secret.CopyTo(frame, 6);
            return frame;
        }

        /// <summary>The client's own texts are short, and ASCII.</summary>
        public static byte[] Close(CloseCause cause)
        {
            byte[] frame = new byte[2 + cause.Text.Length];
            (frame[0], frame[1]) = ((byte)FrameType.Close, (byte)cause.Reason);
            Encoding.ASCII.GetBytes(cause.Text, frame.AsSpan(2));
            return frame;
        }

        /// <summary>Returns why a frame ends its connection: it is faulty, or is a Close.</summary>
        public static CloseCause? Check(ReadOnlySpan<byte> frame)
        {
            if (frame.IsEmpty) return new CloseCause(CloseReason.Protocol, "an empty frame");
            var type = (FrameType)frame[0];
            int rest = frame.Length - 1;
            if (type is FrameType.Join or FrameType.Resume or FrameType.Welcome && rest > 0 && frame[1] != Version)
            {
                return new CloseCause(CloseReason.Unsupported, "an unknown version of the frames");
            }
            bool fits = type switch
            {
                FrameType.Packet => rest > 0,
                FrameType.Join => rest is >= 2 and <= 2 + MaxToken,
                FrameType.Resume => rest == 5 + SecretBytes,
                FrameType.Welcome => rest == 2 + SecretBytes,
                FrameType.Ping or FrameType.Pong => rest == 0,
                FrameType.Close => rest is >= 1 and <= 1 + MaxText,
                _ => true,
            };
            if (!fits) return new CloseCause(CloseReason.Protocol, "a frame of the wrong length");
            return type == FrameType.Close ? new CloseCause((CloseReason)frame[1], Encoding.UTF8.GetString(frame.Slice(2)), remote: true) : null;
        }

        /// <summary>Returns a Welcome's secret, or null if its format is not the one offered.</summary>
        public static byte[]? Secret(ReadOnlySpan<byte> welcome) => welcome[2] == Format ? welcome.Slice(3).ToArray() : null;
    }
}
