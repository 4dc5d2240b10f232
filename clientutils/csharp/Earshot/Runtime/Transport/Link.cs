using System;

namespace Earshot
{
    /// <summary>
    /// One connection: it asks for a seat, notices silence, and closes with a reason. It is open until
    /// it has a <see cref="Cause"/>, and then lingers to say that, until it is <see cref="Finished"/>.
    /// </summary>
    internal sealed class Link : IDisposable
    {
        /// <summary>Counting checks, and not time, keeps a game that was itself suspended from blaming the server.</summary>
        private const int ChecksPerTimeout = 8;
        /// <summary>The most frames taken in one poll, so that a flood cannot hold up the game.</summary>
        private const int MaxFrames = 4096;

        private static readonly TimeSpan RepeatHello = TimeSpan.FromMilliseconds(250), RepeatClose = TimeSpan.FromMilliseconds(100), Linger = TimeSpan.FromSeconds(1);

        private readonly ICarrier carrier;
        private readonly ClientOptions options;
        private readonly Buffer<byte> outgoing = new();
        /// <summary>The frame to repeat: the Join or Resume until there is a Welcome, and at the end the Close.</summary>
        private byte[]? repeated;
        /// <summary>When dialling, logging in or lingering has taken too long.</summary>
        private TimeSpan deadline;
        private TimeSpan now, nextRepeat, nextCheck;
        private CarrierState state;
        private bool opened;
        private int silences, framesLeft;

        public Link(ICarrier carrier, byte[] hello, ClientOptions options, TimeSpan now) =>
            (this.carrier, repeated, this.options, this.now, deadline) = (carrier, hello, options, now, now + options.DialTimeout);

        /// <summary>What gets the seat back, once the Welcome has come.</summary>
        public byte[]? Secret { get; private set; }

        public CloseCause? Cause { get; private set; }

        public bool Finished { get; private set; }

        public bool Reliable => carrier.Reliable;

        public TimeSpan HeardAt { get; private set; }

        /// <summary>Begins a frame of the game. Then call <see cref="TryReceive"/> until it fails.</summary>
        public void Poll(TimeSpan time)
        {
            (now, state, framesLeft) = (time, carrier.Poll(), MaxFrames);
            if (opened || state != CarrierState.Open) return;
            (opened, HeardAt, nextRepeat) = (true, now, now);
            (deadline, nextCheck) = (now + options.HandshakeTimeout, now + (options.Timeout / ChecksPerTimeout));
        }

        /// <summary>Handles frames up to the next Packet, whose content it gives, or the Welcome, for which it gives none.</summary>
        public bool TryReceive(out ReadOnlySpan<byte> packet, out TimeSpan? arrived)
        {
            packet = default;
            arrived = null;
            while (Cause == null && Next(out ReadOnlySpan<byte> frame, out TimeSpan? waited))
            {
                (HeardAt, silences, nextCheck) = (now, 0, now + (options.Timeout / ChecksPerTimeout));
                if (Frames.Check(frame) is CloseCause cause)
                {
                    if (cause.Remote && !Reliable) carrier.Send(frame);
                    End(cause);
                }
                else if (Secret == null)
                {
                    if ((FrameType)frame[0] == FrameType.Welcome) return Welcome(frame);
                }
                else if ((FrameType)frame[0] == FrameType.Packet)
                {
                    packet = frame.Slice(1);
                    arrived = now - waited;
                    return true;
                }
                else if ((FrameType)frame[0] == FrameType.Ping)
                {
                    Send(FrameType.Pong);
                }
            }
            if (Cause == null) RunTimers();
            return false;
        }

        public void Send(FrameType type, ReadOnlySpan<byte> body = default)
        {
            outgoing.Clear();
            outgoing.Add((byte)type);
            body.CopyTo(outgoing.Extend(body.Length));
            carrier.Send(outgoing.Span);
        }

        /// <summary>Begins to close. The first cause stands.</summary>
        public void End(CloseCause cause)
        {
            if (Cause != null) return;
            Cause = cause;
            if (cause.Remote || cause.Reason == CloseReason.Lost || state != CarrierState.Open)
            {
                Dispose();
                return;
            }
            carrier.Send(repeated = Frames.Close(cause));
            (deadline, nextRepeat) = (now + Linger, now + RepeatClose);
        }

        /// <summary>Carries on closing, until the server answers or closes too.</summary>
        public void PollClosing(TimeSpan time)
        {
            if (Finished) return;
            Poll(time);
            bool answered = false;
            while (!answered && Next(out ReadOnlySpan<byte> frame, out _)) answered = !frame.IsEmpty && (FrameType)frame[0] == FrameType.Close;
            if (answered || state != CarrierState.Open || now >= deadline) Dispose();
            else if (!Reliable) Repeat(RepeatClose);
        }

        public void Dispose()
        {
            if (!Finished) carrier.Dispose();
            Finished = true;
        }

        private bool Next(out ReadOnlySpan<byte> frame, out TimeSpan? waited)
        {
            frame = default;
            waited = null;
            return state != CarrierState.Connecting && --framesLeft >= 0 && carrier.TryReceive(out frame, out waited);
        }

        private bool Welcome(ReadOnlySpan<byte> frame)
        {
            Secret = Frames.Secret(frame);
            if (Secret == null) End(new CloseCause(CloseReason.Unsupported, "a packet format that was not offered"));
            else Send(FrameType.Pong); // It acknowledges the secret.
            return Secret != null;
        }

        private void RunTimers()
        {
            // A carrier that has closed may still hold the server's reason.
            if (state == CarrierState.Closed && framesLeft >= 0) End(new CloseCause(CloseReason.Lost, failure: carrier.Failure));
            else if (!opened && now >= deadline) End(new CloseCause(CloseReason.Lost, "connecting took too long"));
            else if (Secret == null && now >= deadline) End(new CloseCause(CloseReason.Timeout, "the login took too long"));
            else if (state == CarrierState.Open) KeepAlive();
        }

        private void KeepAlive()
        {
            if (Secret == null) Repeat(RepeatHello);
            if (now < nextCheck) return;
            nextCheck = now + (options.Timeout / ChecksPerTimeout);
            if (++silences >= ChecksPerTimeout) End(new CloseCause(CloseReason.Timeout, "nothing was heard"));
            else if (Secret != null) Send(FrameType.Ping);
        }

        private void Repeat(TimeSpan every)
        {
            if (now < nextRepeat) return;
            nextRepeat = now + every;
            carrier.Send(repeated);
        }
    }
}
