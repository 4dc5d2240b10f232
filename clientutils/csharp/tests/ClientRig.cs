namespace Earshot.Tests;

/// <summary>A connection whose other end is the test.</summary>
internal sealed class MockCarrier(bool reliable) : ICarrier
{
    public bool Reliable => reliable;

    public Exception? Failure => null;

    public CarrierState State { get; set; } = CarrierState.Open;

    public bool Disposed { get; private set; }

    public bool Recording { get; set; } = true;

    public Queue<byte[]> Incoming { get; } = [];

    /// <summary>In hex.</summary>
    public Queue<string> Sent { get; } = [];

    public void Deliver(string hex) => Incoming.Enqueue(Convert.FromHexString(hex.Replace(" ", "", StringComparison.Ordinal)));

    /// <summary>What was sent since the last call, with spaces between the frames.</summary>
    public string TakeSent()
    {
        string all = string.Join(' ', Sent);
        Sent.Clear();
        return all;
    }

    public CarrierState Poll()
    {
        Check.True(!Disposed);
        return State;
    }

    public bool TryReceive(out ReadOnlySpan<byte> frame, out TimeSpan? waited)
    {
        Check.True(!Disposed);
        bool any = Incoming.TryDequeue(out byte[]? bytes);
        frame = bytes;
        waited = TimeSpan.Zero;
        return any;
    }

    public void Send(ReadOnlySpan<byte> frame)
    {
        Check.True(!Disposed);
        if (Recording) Sent.Enqueue(Values.Hex(frame));
    }

    public void Dispose() => Disposed = true;
}

/// <summary>A client on mock carriers and simulated time.</summary>
internal sealed class ClientRig : IDisposable
{
    public const string JoinFrame = "010102616e6e";

    public static readonly string Welcome = "030102" + new string('a', 64);

    public ClientRig(Replica? replica = null, bool reliable = true, Action<ClientOptions>? configure = null)
    {
        var options = new ClientOptions { Token = () => Task.FromResult("ann"), Clock = () => Now };
        options.Dialers.Add(() =>
        {
            var carrier = new MockCarrier(reliable);
            Dialled.Enqueue(carrier);
            return carrier;
        });
        configure?.Invoke(options);
        Client = new Client(replica ?? new Replica(), options);
        Client.Joined += () => Events.Enqueue("joined");
        Client.Resumed += () => Events.Enqueue("resumed");
        Client.Dropped += cause => Events.Enqueue($"dropped {cause.Reason}");
        Client.Left += cause => Events.Enqueue($"left {cause.Reason}");
    }

    public Client Client { get; }

    public TimeSpan Now { get; private set; }

    public Queue<MockCarrier> Dialled { get; } = [];

    public Queue<string> Events { get; } = [];

    /// <summary>Runs one frame.</summary>
    public void Pass(TimeSpan frame)
    {
        Now += frame;
        Client.Receive();
    }

    /// <summary>Runs frames of 5 ms for a time.</summary>
    public void Run(int milliseconds)
    {
        for (; milliseconds > 0; milliseconds -= 5) Pass(TimeSpan.FromMilliseconds(5));
    }

    /// <summary>Runs frames until a queue has something, and takes that.</summary>
    public T Await<T>(Queue<T> queue)
    {
        for (TimeSpan end = Now + TimeSpan.FromMinutes(1); queue.Count == 0; Run(5)) Check.True(Now < end);
        return queue.Dequeue();
    }

    public MockCarrier Join()
    {
        MockCarrier carrier = Await(Dialled);
        Check.Equal(JoinFrame, Await(carrier.Sent));
        carrier.Deliver(Welcome);
        Check.Equal("joined", Await(Events));
        Check.Equal("05", carrier.TakeSent());
        return carrier;
    }

    public void Dispose() => Client.Dispose();
}
