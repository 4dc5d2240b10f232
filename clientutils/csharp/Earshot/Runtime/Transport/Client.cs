using System;
using System.Diagnostics;
using System.Diagnostics.CodeAnalysis;
using System.Text;
using System.Threading.Tasks;

namespace Earshot
{
    /// <summary>
    /// Keeps a replica connected to a server: it joins, and after losing a connection gets its seat back.
    /// It is for the replica's thread, and does everything within <see cref="Update"/>, or for a game with
    /// a fixed step of its own, within <see cref="Receive"/> and <see cref="Send"/>.
    /// </summary>
    public sealed class Client : IDisposable
    {
        private static readonly TimeSpan FirstPause = TimeSpan.FromMilliseconds(100), LongestPause = TimeSpan.FromSeconds(2);
        /// <summary>The most time that one frame makes up for with ticks.</summary>
        private static readonly TimeSpan LongestFrame = TimeSpan.FromMilliseconds(250);

        private readonly Replica replica;
        private readonly ClientOptions options;
        private readonly Func<TimeSpan> clock;
        private readonly Random random = new(Guid.NewGuid().GetHashCode());
        private readonly Buffer<Link> closing = new();
        private Phase phase;
        private Link? link;
        private Task<string>? token;
        private bool receiving;
        /// <summary>When a pause ends, or a token has taken too long.</summary>
        private TimeSpan wake;
        private TimeSpan now, pause;
        /// <summary>After this no new round begins. It is null until a connection has been lost.</summary>
        private TimeSpan? giveUp;
        /// <summary>The time that has passed, and has had no tick.</summary>
        private TimeSpan owed;

        // The seat, as far as the client knows.
        private byte[]? secret;
        private uint attempt;

        // The present round: its dialer, and the last failures of each sort.
        private int dialer;
        private CloseCause? failed, unsupported;

        /// <summary>Makes a client, which begins to connect at the first <see cref="Update"/> or <see cref="Receive"/>.</summary>
        public Client(Replica replica, ClientOptions options)
        {
            if (options.Dialers.Count == 0 || options.Timeout <= TimeSpan.Zero || options.DialTimeout <= TimeSpan.Zero || options.HandshakeTimeout <= TimeSpan.Zero)
            {
                throw new ArgumentException("A client needs a dialer, and timeouts above zero.", nameof(options));
            }
            var stopwatch = Stopwatch.StartNew();
            (this.replica, this.options, clock) = (replica, options.Copy(), options.Clock ?? (() => stopwatch.Elapsed));
        }

        /// <summary>It has a new seat, and has reset the replica. This comes again if the seat was gone when it came back.</summary>
        public event Action? Joined;

        /// <summary>It has lost its connection, and is trying to get its seat back.</summary>
        public event Action<CloseCause>? Dropped;

        /// <summary>It has its seat back. Messages and transfers carry on where they stopped.</summary>
        public event Action? Resumed;

        /// <summary>It has stopped for good, perhaps without ever joining, and has reset the replica.</summary>
        public event Action<CloseCause>? Left;

        private enum Phase { Starting, AwaitingToken, Greeting, Seated, Pausing, Leaving, Left }

        /// <summary>Whether it has a seat and a connection.</summary>
        public bool Connected => phase == Phase.Seated;

        /// <summary>The time since the server was heard, or zero without a connection.</summary>
        public TimeSpan Silence => Connected ? clock() - link!.HeardAt : default;

        /// <summary>Why it has left, or null.</summary>
        public CloseCause? Cause { get; private set; }

        /// <summary>Whether it has left, and has had up to a second to tell the server.</summary>
        public bool Finished => phase == Phase.Left && closing.Count == 0;

        /// <summary>Runs one frame: it receives, advances the replica, and when a tick of the server's length is due, calls <paramref name="tick"/> and sends.</summary>
        /// <param name="frame">The time since the last call. After a stall, only 250 ms of ticks are made up for.</param>
        /// <param name="tick">Sends one input. It is called only while the client is connected and the replica is ready.</param>
        /// <returns>The share of a tick that has passed since the last, for <see cref="Predicted{T}.Drawn"/>.</returns>
        public float Update(TimeSpan frame, Action? tick = null)
        {
            Receive();
            replica.Advance(frame);
            TimeSpan interval = replica.TickInterval;
            if (!Connected || replica.Tick == 0) return 1;
            owed += new TimeSpan(Math.Clamp(frame.Ticks, 0, Math.Max(LongestFrame.Ticks, interval.Ticks)));
            long due = Math.DivRem(owed.Ticks, interval.Ticks, out long rest);
            owed = new TimeSpan(rest);
            for (long n = 0; n < due && Connected && replica.Ready; n++) tick?.Invoke();
            if (due > 0) Send();
            return (float)(owed / interval);
        }

        /// <summary>Applies the packets that have arrived, and raises what became of the connection. Call it each frame.</summary>
        public void Receive()
        {
            if (receiving) throw new InvalidOperationException("Receive was called from a handler.");
            (receiving, now) = (true, clock());
            try
            {
                if (phase == Phase.Starting || (phase == Phase.Pausing && now >= wake)) BeginRound();
                if (phase == Phase.AwaitingToken) PollToken(token!);
                if (link != null) PollLink(link);
                foreach (Link old in closing.Span) old.PollClosing(now);
                closing.RemoveAll(0, static (old, _) => old.Finished);
                if (phase == Phase.Leaving) ReportLeft();
            }
            finally
            {
                receiving = false;
            }
        }

        /// <summary>Sends the replica's acknowledgement, with its inputs and messages. Call it once a tick. Without a connection it does nothing.</summary>
        public void Send()
        {
            if (Connected && replica.Acknowledge(clock()) is { IsEmpty: false } packet) link!.Send(FrameType.Packet, packet);
        }

        /// <summary>Gives up the seat. Keep running frames until <see cref="Finished"/>, for the server to be sure of hearing.</summary>
        public void Close() => Leave(new CloseCause(CloseReason.Quit));

        /// <summary>Closes without waiting for the server.</summary>
        public void Dispose()
        {
            Close();
            link?.Dispose();
            foreach (Link old in closing.Span) old.Dispose();
            if (!receiving) Receive();
        }

        private void BeginRound()
        {
            (dialer, failed, unsupported) = (0, null, null);
            BeginAttempt();
        }

        [SuppressMessage("Design", "CA1031", Justification = "The game gets it as the cause.")]
        private void BeginAttempt()
        {
            if (secret != null)
            {
                Dial(Frames.Resume(++attempt, secret));
                return;
            }
            (phase, wake) = (Phase.AwaitingToken, now + options.HandshakeTimeout);
            try { token = options.Token(); }
            catch (Exception e) { token = Task.FromException<string>(e); }
        }

        private void PollToken(Task<string> task)
        {
            if (!task.IsCompleted && now < wake) return;
            token = null;
            if (!task.IsCompletedSuccessfully) Fail(new CloseCause(CloseReason.Lost, "there is no token", failure: task.Exception?.InnerException));
            else if (Encoding.UTF8.GetByteCount(task.Result) > Frames.MaxToken) Fail(new CloseCause(CloseReason.Lost, "the token has over 1,024 bytes"));
            else Dial(Frames.Join(task.Result));
        }

        [SuppressMessage("Design", "CA1031", Justification = "The game gets it as the cause.")]
        private void Dial(byte[] hello)
        {
            phase = Phase.Greeting;
            try { link = new Link(options.Dialers[dialer](), hello, options, now); }
            catch (Exception e) { Fail(new CloseCause(CloseReason.Lost, failure: e)); }
        }

        private void PollLink(Link current)
        {
            if (current.Cause == null) current.Poll(now);
            while (current.TryReceive(out ReadOnlySpan<byte> packet, out TimeSpan? arrived))
            {
                if (packet.IsEmpty) Seat(current);
                else Apply(current, packet, arrived);
            }
            if (link != current || current.Cause is not CloseCause cause) return;
            Retire();
            if (phase == Phase.Seated) Drop(cause);
            else Fail(cause);
        }

        private void Seat(Link current)
        {
            bool resumed = secret != null;
            (secret, phase) = (current.Secret, Phase.Seated);
            if (resumed)
            {
                Resumed?.Invoke();
                return;
            }
            attempt = 0;
            try { replica.Reset(); }
            finally { Joined?.Invoke(); }
        }

        private void Apply(Link current, ReadOnlySpan<byte> packet, TimeSpan? arrived)
        {
            ErrorCode error = replica.Apply(packet, arrived);
            // A replica at its limit recovers once the server resends, which it does not on a reliable carrier.
            if (error is ErrorCode.None or ErrorCode.Stale || (error == ErrorCode.Limit && !current.Reliable)) return;
            Leave(new CloseCause(CloseReason.Protocol, "the client could not apply a packet", failure: new EarshotException(error, replica.LastError)));
        }

        private void Drop(CloseCause cause)
        {
            if (!cause.Resumable || options.Reconnect <= TimeSpan.Zero)
            {
                Leave(cause);
                return;
            }
            (giveUp, pause) = (now + options.Reconnect, FirstPause);
            Pause();
            Dropped?.Invoke(cause);
        }

        /// <summary>Goes on from an attempt that got no seat.</summary>
        private void Fail(CloseCause cause)
        {
            if (cause.Reason == CloseReason.NoSeat && secret != null)
            {
                secret = null;
                BeginAttempt();
                return;
            }
            if (cause.Reason == CloseReason.Unsupported) unsupported = cause; // Another carrier's frames may be large enough.
            else failed = cause;

            if (failed is { Resumable: false }) Leave(failed);
            else if (++dialer < options.Dialers.Count) BeginAttempt();
            else if (unsupported != null && (failed == null || secret == null)) Leave(unsupported);
            else if (now <= giveUp) Pause();
            else Leave(failed!);
        }

        /// <summary>The pause is random, so that clients that were cut off together come back apart.</summary>
        private void Pause()
        {
            (phase, wake) = (Phase.Pausing, now + (pause * ((1 + random.NextDouble()) / 2)));
            pause = pause * 2 < LongestPause ? pause * 2 : LongestPause;
        }

        private void Leave(CloseCause cause)
        {
            if (Cause != null) return;
            (Cause, phase) = (cause, Phase.Leaving);
            link?.End(cause);
            Retire();
        }

        private void Retire()
        {
            if (link != null) closing.Add(link);
            link = null;
        }

        private void ReportLeft()
        {
            phase = Phase.Left;
            try { replica.Reset(); }
            finally { Left?.Invoke(Cause!); }
        }
    }
}
