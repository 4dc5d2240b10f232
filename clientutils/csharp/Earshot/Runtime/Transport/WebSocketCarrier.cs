using System;
using System.Diagnostics;
using System.Diagnostics.CodeAnalysis;
using System.IO;
using System.Net.WebSockets;
using System.Threading;
using System.Threading.Tasks;

namespace Earshot
{
    /// <summary>
    /// A connection by <see cref="ClientWebSocket"/>, which runs on the thread pool. It fails if a frame
    /// has over 16,384 bytes, or over 256 KiB are waiting in either direction.
    /// </summary>
    public sealed class WebSocketCarrier : ICarrier
    {
        private const int MaxFrame = 16 << 10;

        /// <summary>How long what is queued has to go, after Dispose.</summary>
        private static readonly TimeSpan Linger = TimeSpan.FromSeconds(1);

        private readonly FrameQueue incoming = new(), outgoing = new();
        private readonly Stopwatch clock = Stopwatch.StartNew();
        /// <summary>Completed when there is something for the writer to do.</summary>
        private TaskCompletionSource<bool> work = NewSignal();
        private readonly TaskCompletionSource<bool> disposed = NewSignal();
        private volatile CarrierState state;
        private Exception? failure;

        /// <summary>Begins to connect.</summary>
        /// <param name="address">A wss:// URL. It may be ws://, which is not encrypted, only for loopback.</param>
        /// <param name="configure">Sets a proxy, say, or how to trust a certificate.</param>
        public WebSocketCarrier(Uri address, Action<ClientWebSocketOptions>? configure = null)
        {
            if (!address.IsAbsoluteUri || (address.Scheme != "wss" && (address.Scheme != "ws" || !address.IsLoopback)))
            {
                throw new ArgumentException("The address is neither wss://, nor ws:// on loopback.", nameof(address));
            }
            _ = Task.Run(() => RunAsync(address, configure));
        }

        /// <inheritdoc/>
        public bool Reliable => true;

        /// <inheritdoc/>
        public Exception? Failure => Volatile.Read(ref failure);

        /// <inheritdoc/>
        public CarrierState Poll() => state;

        /// <inheritdoc/>
        public bool TryReceive(out ReadOnlySpan<byte> frame, out TimeSpan? waited)
        {
            bool any = incoming.TryPop(out ReadOnlyMemory<byte> bytes, out long arrived);
            frame = bytes.Span;
            waited = clock.Elapsed - new TimeSpan(arrived);
            return any;
        }

        /// <inheritdoc/>
        public void Send(ReadOnlySpan<byte> frame)
        {
            if (state != CarrierState.Open || disposed.Task.IsCompleted) return;
            if (!outgoing.TryPush(frame, 0))
            {
                Fail(new IOException("The server is not reading."));
                Dispose();
            }
            Volatile.Read(ref work).TrySetResult(true);
        }

        /// <summary>Returns at once. What is queued has up to a second to go.</summary>
        public void Dispose()
        {
            disposed.TrySetResult(true);
            Volatile.Read(ref work).TrySetResult(true);
        }

        private static TaskCompletionSource<bool> NewSignal() => new(TaskCreationOptions.RunContinuationsAsynchronously);

        private void Fail(Exception why) => Interlocked.CompareExchange(ref failure, why, null);

        /// <summary>Owns the socket, and aborts it once the reader has ended or the linger is over.</summary>
        private async Task RunAsync(Uri address, Action<ClientWebSocketOptions>? configure)
        {
            using var socket = new ClientWebSocket();
            using var abort = new CancellationTokenSource();
            Task session = GuardAsync(ConverseAsync(socket, address, configure, abort.Token));
            await Task.WhenAny(session, disposed.Task).ConfigureAwait(false);
            if (state == CarrierState.Open) await Task.WhenAny(session, Task.Delay(Linger)).ConfigureAwait(false);
            Dispose();
            abort.Cancel();
            await session.ConfigureAwait(false);
            state = CarrierState.Closed;
        }

        [SuppressMessage("Design", "CA1031", Justification = "The game gets it as the failure.")]
        private async Task GuardAsync(Task task)
        {
            try { await task.ConfigureAwait(false); }
            catch (Exception e) { Fail(e); }
        }

        private async Task ConverseAsync(ClientWebSocket socket, Uri address, Action<ClientWebSocketOptions>? configure, CancellationToken abort)
        {
            if (address.IsLoopback) socket.Options.Proxy = null;
            configure?.Invoke(socket.Options);
            await socket.ConnectAsync(address, abort).ConfigureAwait(false);
            state = CarrierState.Open;
            // A failed write does not end the reader, which may yet find the server's reason.
            _ = GuardAsync(WriteAsync(socket, abort));
            await ReadAsync(socket, abort).ConfigureAwait(false);
        }

        private async Task ReadAsync(ClientWebSocket socket, CancellationToken abort)
        {
            byte[] frame = new byte[MaxFrame + 1];
            for (int length = 0; ;)
            {
                ValueWebSocketReceiveResult read = await socket.ReceiveAsync(frame.AsMemory(length), abort).ConfigureAwait(false);
                if (read.MessageType == WebSocketMessageType.Close) return;
                length += read.Count;
                if (read.MessageType != WebSocketMessageType.Binary || length > MaxFrame) throw new InvalidDataException("A message is not binary, or has over 16,384 bytes.");
                if (!read.EndOfMessage) continue;
                if (!incoming.TryPush(frame.AsSpan(0, length), clock.Elapsed.Ticks)) throw new IOException("The game is not receiving.");
                length = 0;
            }
        }

        private async Task WriteAsync(ClientWebSocket socket, CancellationToken abort)
        {
            for (bool last = false; !last;)
            {
                // The signal is renewed first, so that whatever comes during the writes raises the new one.
                TaskCompletionSource<bool> signal = NewSignal();
                Interlocked.Exchange(ref work, signal);
                last = disposed.Task.IsCompleted;
                while (outgoing.TryPop(out ReadOnlyMemory<byte> frame, out _))
                {
                    await socket.SendAsync(frame, WebSocketMessageType.Binary, endOfMessage: true, abort).ConfigureAwait(false);
                }
                if (!last) await signal.Task.ConfigureAwait(false);
            }
            await socket.CloseOutputAsync(WebSocketCloseStatus.NormalClosure, null, abort).ConfigureAwait(false);
        }
    }
}
