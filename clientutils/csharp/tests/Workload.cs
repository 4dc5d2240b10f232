using System.Diagnostics;

namespace Earshot.Tests;

internal struct Player : IRecord
{
    public float X, Y, Z, Yaw;
    public int Health;
    public string Name;

    public void Bind(Fields fields)
    {
        fields.Float("x", ref X);
        fields.Float("y", ref Y);
        fields.Float("z", ref Z);
        fields.Angle("yaw", ref Yaw);
        fields.Int("health", ref Health);
        fields.String("name", ref Name);
    }
}

internal struct Controls : IRecord
{
    public float Turn;

    public void Bind(Fields fields) => fields.Float("turn", ref Turn);
}

/// <summary>The packets of internal/protocol/cmd/workload, each of which updates 300 players.</summary>
internal static class Workload
{
    public const int Population = 300, WarmUp = 200;

    private static readonly TimeSpan Interval = TimeSpan.FromSeconds(1) / 60;
    private static readonly Lazy<byte[][]> Recorded = new(() =>
        Step.Parse(Repository.Run("./internal/protocol/cmd/workload")).Select(step => Convert.FromHexString(step.Argument)).ToArray());

    public static byte[][] Packets => Recorded.Value;

    /// <summary>Prints the mean time of one operation, in the median of five passes after two for the compiler.</summary>
    public static void Benchmark()
    {
        var replica = new Replica();
        Kind<Player> players = replica.DefineKind<Player>("player");
        List<double> passes = [];
        for (int pass = 0; pass < 7; pass++)
        {
            replica.Reset();
            foreach (byte[] packet in Packets.AsSpan(0, WarmUp)) Frame(replica, players.Drawn, packet);
            long drawn = 0, timed = Packets.Length - WarmUp, start = Stopwatch.GetTimestamp();
            foreach (byte[] packet in Packets.AsSpan(WarmUp)) drawn += Frame(replica, players.Drawn, packet);
            passes.Add(Stopwatch.GetElapsedTime(start).TotalMilliseconds / timed);
            Check.Equal(Population * timed, drawn);
        }
        Console.WriteLine($"     {passes.Skip(2).Order().ElementAt(2):F3} ms to apply and draw {Population} updates");
    }

    /// <summary>With handlers, reads, inputs, a replayed prediction and a connection.</summary>
    public static void SteadyPlayMakesNoGarbage()
    {
        var replica = new Replica();
        Kind<Player> players = replica.DefineKind<Player>("player");
        long changes = 0, drawn = 0, before = 0;
        players.Changed += (_, _) => changes++;
        var prediction = new Prediction<Controls>(replica.DefineInput<Controls>(), (scene, controls) =>
        {
            foreach ((EntityKey key, Player player) in scene.All(players)) scene.Set(players, key, player with { Yaw = player.Yaw + controls.Turn });
        }, new PredictionOptions { Smoothing = TimeSpan.FromMilliseconds(100), MaxInputs = 8 });
        Predicted<Player> predicted = prediction.Predict(players);
        using var rig = new ClientRig(replica);
        MockCarrier carrier = rig.Join();
        carrier.Recording = false;
        byte[][] frames = Array.ConvertAll(Packets, packet => packet.Prepend((byte)FrameType.Packet).ToArray());

        for (int i = 0; i < frames.Length; i++)
        {
            if (i == WarmUp) (before, changes, drawn) = (GC.GetAllocatedBytesForCurrentThread(), 0, 0);
            carrier.Incoming.Enqueue(frames[i]);
            rig.Pass(Interval);
            replica.Advance(Interval);
            if (replica.Ready) prediction.Send(new Controls { Turn = i % 3 * 0.1f });
            rig.Client.Send();
            drawn += Count(players.All) + Count(players.Drawn) + Count(predicted.Drawn(0.5f));
        }
        Check.Equal(0, GC.GetAllocatedBytesForCurrentThread() - before);
        Check.Equal(Population * (frames.Length - WarmUp), changes);
        Check.Equal(3 * changes, drawn);
        Check.True(prediction.Corrections > 0);
    }

    private static int Frame(Replica replica, EntityList<Player> drawn, byte[] packet)
    {
        Check.Equal(ErrorCode.None, replica.Apply(packet));
        replica.Advance(Interval);
        return Count(drawn);
    }

    private static int Count(EntityList<Player> players)
    {
        int count = 0;
        foreach ((_, Player player) in players) count += player.Name.Length > 0 ? 1 : 0;
        return count;
    }
}
