namespace Earshot.Tests;

/// <summary>The connection, by docs/frames.md.</summary>
internal static class ClientTests
{
    public static void Golden()
    {
        string[] conversations = File.ReadAllText(Repository.PathOf("replicate/transport/testdata/transcripts.txt")).Split("\n\n");
        List<List<Step>> played = conversations.Select(text => Step.Parse(text.Split('\n')).ToList()).Where(steps => steps is [{ Verb: "transcript" }, ..]).ToList();
        Check.True(played.Count > 0);
        played.ForEach(Play);
    }

    public static void ADatagramCarrierRepeatsJoinAndClose()
    {
        using var rig = new ClientRig(reliable: false);
        MockCarrier carrier = rig.Await(rig.Dialled);
        carrier.Deliver("00ff"); // A packet that overtakes the Welcome counts as lost.
        carrier.Deliver("04");
        rig.Run(600);
        Check.Equal(string.Join(' ', Enumerable.Repeat(ClientRig.JoinFrame, 3)), carrier.TakeSent());
        carrier.Deliver(ClientRig.Welcome);
        carrier.Deliver(ClientRig.Welcome);
        rig.Run(300);
        Check.Equal(("05", "joined"), (carrier.TakeSent(), rig.Events.Single()));
        rig.Client.Close();
        rig.Run(250);
        Check.Equal(("0601 0601 0601", false), (carrier.TakeSent(), rig.Client.Finished));
        carrier.Deliver("0601");
        rig.Run(5);
        Check.True(carrier.Disposed && rig.Client.Finished);

        using var kicked = new ClientRig(reliable: false);
        carrier = kicked.Join();
        carrier.Deliver("0602 627965");
        Check.Equal("left Kicked", kicked.Await(kicked.Events));
        Check.Equal(("0602627965", "bye", true), (carrier.TakeSent(), kicked.Client.Cause!.Text, carrier.Disposed));
    }

    public static void SilencePingsAndThenDrops()
    {
        using var rig = new ClientRig();
        MockCarrier carrier = rig.Join();
        rig.Run(2995);
        Check.Equal(("04 04 04 04 04 04 04", true), (carrier.TakeSent(), rig.Client.Connected));
        rig.Run(5);
        Check.Equal("dropped Timeout", rig.Events.Single());
        Check.True(carrier.TakeSent().StartsWith("0604", StringComparison.Ordinal));
        rig.Run(1000);
        Check.True(carrier.Disposed);
    }

    public static void AStalledGameDoesNotBlameTheServer()
    {
        using var rig = new ClientRig();
        MockCarrier carrier = rig.Join();
        rig.Pass(TimeSpan.FromMinutes(1));
        Check.Equal(("04", true), (carrier.TakeSent(), rig.Client.Connected));
    }

    public static void DialersAreTriedInOrder()
    {
        using var stuck = new MockCarrier(reliable: false) { State = CarrierState.Connecting };
        using var small = new MockCarrier(reliable: false);
        small.Deliver("0609");
        using var rig = new ClientRig(configure: options =>
        {
            options.Dialers.Insert(0, () => throw new PlatformNotSupportedException());
            options.Dialers.Insert(1, () => stuck);
            options.Dialers.Insert(2, () => small);
        });
        rig.Join();
        Check.True(stuck.Disposed && stuck.Sent.Count == 0 && small.Disposed && rig.Now >= TimeSpan.FromSeconds(4));

        using var slow = new ClientRig();
        MockCarrier carrier = slow.Await(slow.Dialled);
        for (; slow.Events.Count == 0; slow.Run(250)) carrier.Deliver("05"); // It is checking the token.
        Check.Equal(("left Timeout", 10), (slow.Events.Single(), slow.Now.Seconds));
    }

    public static void ReconnectingBacksOffAndGivesUp()
    {
        using var rig = new ClientRig();
        rig.Join().State = CarrierState.Closed;
        Check.Equal("dropped Lost", rig.Await(rig.Events));
        TimeSpan dropped = rig.Now;
        for (int bound = 100; rig.Events.Count == 0; bound = Math.Min(2 * bound, 2000))
        {
            TimeSpan since = rig.Now;
            rig.Await(rig.Dialled).State = CarrierState.Closed;
            Check.True((rig.Now - since).TotalMilliseconds is var pause && pause >= bound / 2 && pause <= bound + 5);
            rig.Run(5);
        }
        Check.Equal("left Lost", rig.Events.Single());
        Check.True((rig.Now - dropped).TotalSeconds is > 30 and < 32.1);

        using var once = new ClientRig(configure: options => options.Reconnect = TimeSpan.Zero);
        once.Join().State = CarrierState.Closed;
        Check.Equal("left Lost", once.Await(once.Events));
    }

    public static void FaultyFramesAreAnsweredWithAClose()
    {
        string secret = new('a', 64);
        (string Frame, string Close)[] cases = [("", "060a"), ("00", "060a"), ("0400", "060a"), ("06", "060a"), ("0301", "060a"), ("0302", "0609"), ("030101" + secret, "0609")];
        foreach ((string frame, string close) in cases)
        {
            using var rig = new ClientRig();
            MockCarrier carrier = rig.Await(rig.Dialled);
            carrier.Deliver(frame);
            Check.Equal(close == "060a" ? "left Protocol" : "left Unsupported", rig.Await(rig.Events));
            Check.Equal(close, carrier.Sent.Last()[..4]);
        }
    }

    public static void ATokenThatFailsIsTheCause()
    {
        var down = new IOException("the login is down");
        Func<Task<string>>[] tokens = [() => throw down, () => Task.FromException<string>(down), () => Task.FromResult(new string('é', 513)), () => new TaskCompletionSource<string>().Task];
        foreach (Func<Task<string>> token in tokens)
        {
            using var rig = new ClientRig(configure: options => options.Token = token);
            Check.Equal("left Lost", rig.Await(rig.Events));
            Check.Equal((0, Array.IndexOf(tokens, token) < 2), (rig.Dialled.Count, rig.Client.Cause!.Failure == down));
        }
    }

    public static void PacketsReachTheReplicaUntilOneIsFaulty()
    {
        var replica = new Replica();
        using var rig = new ClientRig(replica);
        MockCarrier carrier = rig.Join();
        for (int copy = 0; copy < 2; copy++) carrier.Incoming.Enqueue([0, .. Workload.Packets[0]]);
        rig.Run(5);
        rig.Client.Send();
        Check.True(replica.Ready && carrier.TakeSent().StartsWith("00", StringComparison.Ordinal));

        carrier.State = CarrierState.Closed;
        carrier = rig.Await(rig.Dialled);
        carrier.Deliver(ClientRig.Welcome);
        rig.Run(5);
        Check.Equal(("dropped Lost resumed", true), (string.Join(' ', rig.Events), replica.Ready));

        carrier.Deliver("0002");
        rig.Run(5);
        Check.Equal(("left Protocol", false), (rig.Events.Last(), replica.Ready));
        Check.Equal(ErrorCode.Malformed, ((EarshotException)rig.Client.Cause!.Failure!).Code);
    }

    public static void UpdateTicksAtTheServersRate()
    {
        var replica = new Replica();
        using var rig = new ClientRig(replica);
        MockCarrier carrier = rig.Join();
        (int Ticks, int Sent, double Alpha) Frame(double milliseconds)
        {
            int ticks = 0;
            carrier.Sent.Clear();
            float alpha = rig.Client.Update(TimeSpan.FromMilliseconds(milliseconds), () => ticks++);
            return (ticks, carrier.Sent.Count, Math.Round(alpha, 2));
        }
        Check.Equal((0, 0, 1.0), Frame(100)); // The rate, 60 Hz, is not known yet.
        carrier.Incoming.Enqueue([0, .. Workload.Packets[0]]);
        Check.Equal((0, 0, 0.6), Frame(10));
        Check.Equal((1, 1, 0.2), Frame(10));
        Check.Equal((0, 0, 0.2), Frame(-50));
        Check.Equal((3, 1, 0.2), Frame(50));
        Check.Equal((15, 1, 0.2), Frame(60_000));
        carrier.State = CarrierState.Closed;
        Check.Equal((0, 0, 1.0), Frame(100));
    }

    private static void Play(List<Step> steps)
    {
        using var rig = new ClientRig();
        MockCarrier carrier = null!;
        foreach (Step step in steps)
        {
            string where = $"{steps[0].Argument}: {step.Verb}", hex = step.Argument.Replace(" ", "", StringComparison.Ordinal);
            switch (step.Verb)
            {
                case "connect": carrier = rig.Await(rig.Dialled); break;
                // This client offers format 2 alone.
                case "client": Check.Equal(hex.StartsWith("010103", StringComparison.Ordinal) ? "010102" + hex[6..] : hex, rig.Await(carrier.Sent), where); break;
                case "server" or "unknown": carrier.Deliver(hex); break;
                case "break" or "restart": carrier.State = CarrierState.Closed; break;
                case "quit": rig.Client.Close(); break;
                case "event": Check.Equal(step.Argument.ToUpperInvariant(), rig.Await(rig.Events).ToUpperInvariant(), where); break;
                case "transcript" or "lost" or "refuse" or "kick" or "shutdown": break;
                default: throw new FormatException($"{step.Verb} is no step");
            }
        }
        rig.Run(5);
        Check.Equal((0, 0, 0), (rig.Events.Count, rig.Dialled.Count, carrier.Sent.Count), steps[0].Argument);
    }
}
