using System.Diagnostics.CodeAnalysis;
using System.Net;
using System.Net.Sockets;
using System.Net.WebSockets;
using System.Security.Cryptography;
using System.Text;

namespace Earshot.Tests;

/// <summary>The WebSocket carrier, against a server of the test's own on loopback.</summary>
internal static class WebSocketTests
{
    private static readonly TimeSpan Patience = TimeSpan.FromMinutes(1);

    public static void FramesCrossBothWays() => Converse(async (carrier, server) =>
    {
        await server.SendAsync(new byte[] { 1, 2 }, WebSocketMessageType.Binary, endOfMessage: false, default);
        await server.SendAsync(new byte[] { 3 }, WebSocketMessageType.Binary, endOfMessage: true, default);
        await server.SendAsync(new byte[16_384], WebSocketMessageType.Binary, endOfMessage: true, default);
        Check.Equal("010203", Values.Hex(Next(carrier)));
        Check.Equal(16_384, Next(carrier).Length);

        for (byte i = 0; i < 100; i++) carrier.Send([i]);
        byte[] buffer = new byte[8];
        for (byte i = 0; i < 100; i++) Check.Equal((1, i), ((await server.ReceiveAsync(buffer, default)).Count, buffer[0]));
        await server.SendAsync(new byte[] { 9 }, WebSocketMessageType.Binary, endOfMessage: true, default);
        await server.CloseOutputAsync(WebSocketCloseStatus.NormalClosure, null, default);
        Until(() => carrier.Poll() == CarrierState.Closed);
        Check.Equal("09", Values.Hex(Next(carrier)));
    });

    public static void WhatIsNoFrameFailsTheCarrier()
    {
        foreach ((int length, WebSocketMessageType type) in new[] { (1, WebSocketMessageType.Text), (16_385, WebSocketMessageType.Binary) })
        {
            Converse(async (carrier, server) =>
            {
                await server.SendAsync(new byte[length], type, endOfMessage: true, default);
                Until(() => carrier.Poll() == CarrierState.Closed);
                Check.True(carrier.Failure is InvalidDataException && !carrier.TryReceive(out _, out _));
            });
        }
    }

    public static void AGameThatDoesNotReceiveFailsTheCarrier() => Converse(async (carrier, server) =>
    {
        for (int i = 0; i < 16; i++) await server.SendAsync(new byte[16_384], WebSocketMessageType.Binary, endOfMessage: true, default);
        Until(() => carrier.Poll() == CarrierState.Closed);
        Check.Equal("The game is not receiving.", carrier.Failure?.Message);
    });

    /// <summary>Each is refused before any socket is made.</summary>
    public static void OnlyLoopbackMayBeUnencrypted()
    {
        foreach (string address in new[] { "ws://game.invalid/", "ws://localhost.invalid/", "https://game.invalid/", "play" })
        {
            Check.Throws<ArgumentException>(() => new WebSocketCarrier(new Uri(address, UriKind.RelativeOrAbsolute), _ => throw new NotSupportedException()).Dispose());
        }
    }

    private static void Until(Func<bool> done) => Check.True(SpinWait.SpinUntil(done, Patience));

    private static byte[] Next(WebSocketCarrier carrier)
    {
        byte[]? next = null;
        Until(() => (next = carrier.TryReceive(out ReadOnlySpan<byte> frame, out _) ? frame.ToArray() : null) != null);
        return next!;
    }

    private static void Converse(Func<WebSocketCarrier, WebSocket, Task> test)
    {
        using var listener = new TcpListener(IPAddress.Loopback, 0);
        listener.Start();
        using var carrier = new WebSocketCarrier(new Uri($"ws://{listener.LocalEndpoint}/"));
        Until(listener.Pending);
        using TcpClient connection = listener.AcceptTcpClient();
        using WebSocket server = Accept(connection.GetStream());
        Until(() => carrier.Poll() == CarrierState.Open);
        test(carrier, server).WaitAsync(Patience).GetAwaiter().GetResult();
    }

    [SuppressMessage("Security", "CA5350", Justification = "The handshake of RFC 6455 uses SHA-1.")]
    private static WebSocket Accept(NetworkStream stream)
    {
        using var request = new StreamReader(stream, leaveOpen: true);
        string key = "";
        while (request.ReadLine() is { Length: > 0 } line)
        {
            if (Step.Cut(line) is ("Sec-WebSocket-Key:", string value)) key = value;
        }
        string accept = Convert.ToBase64String(SHA1.HashData(Encoding.ASCII.GetBytes(key + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11")));
        stream.Write(Encoding.ASCII.GetBytes($"HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Accept: {accept}\r\n\r\n"));
        return WebSocket.CreateFromStream(stream, new WebSocketCreationOptions { IsServer = true });
    }
}
