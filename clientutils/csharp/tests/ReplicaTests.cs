namespace Earshot.Tests;

/// <summary>What a game sees of the replica, beyond the transcripts.</summary>
internal static class ReplicaTests
{
    public static void AHandlerThatThrowsDoesNotCutAPacketShort()
    {
        var replica = new Replica();
        int entered = 0, left = 0;
        Kind<Player> players = replica.DefineKind<Player>("player");
        players.Entered += (_, _) => throw new FormatException($"entry {++entered}");
        players.Left += (_, _, _) => throw new FormatException($"departure {++left}");
        Check.Equal("entry 1", Check.Throws<FormatException>(() => Play(replica)).Message);
        Check.True(entered > 1);
        Check.Equal(entered, replica.Count);
        Check.Equal("departure 1", Check.Throws<FormatException>(replica.Reset).Message);
        Check.Equal((entered, 0, 0L), (left, replica.Count, replica.Tick));
    }

    public static void MisuseIsRefused()
    {
        Check.Throws<ArgumentException>(() => _ = new Replica(new ReplicaOptions { EntityLimit = 0 }));
        var replica = new Replica();
        Kind<Player> players = replica.DefineKind<Player>("player");
        Input<Controls> input = replica.DefineInput<Controls>();
        Message<Controls> unknown = replica.DefineMessage<Controls>("unknown");
        Check.Throws<InvalidOperationException>(() => replica.DefineKind<Controls>("player"));
        Check.Fails(ErrorCode.NotConnected, () => input.Send(default));
        Check.True(replica.Acknowledge().IsEmpty);

        Scene? kept = null;
        var prediction = new Prediction<Controls>(input, (scene, _) => kept = scene);
        prediction.Predict(players);
        Check.Throws<ArgumentException>(() => prediction.Predict(players));
        int nested = 0;
        players.Entered += (_, _) =>
        {
            Check.Throws<InvalidOperationException>(() => replica.Apply(Workload.Packets[0]));
            replica.Reset();
            nested++;
        };
        Play(replica);
        Check.Equal((Workload.Population, Workload.Population), (nested, replica.Count));
        Check.Throws<InvalidOperationException>(() => replica.DefineKind<Player>("late"));
        Check.Fails(ErrorCode.Schema, () => unknown.Send(default));
        Check.Fails(ErrorCode.Range, () => input.Send(new Controls { Turn = float.NaN }));
        Check.Equal(1, prediction.Send(new Controls { Turn = 50 })); // It gives no range of its own, and so is clamped.
        Check.Throws<InvalidOperationException>(() => kept!.Set(players, replica.Followed, default));
    }

    public static void BadBytesGetATypedError()
    {
        var replica = new Replica();
        byte[] first = Workload.Packets[0];
        Check.Equal(ErrorCode.Malformed, replica.Apply([]));
        Check.Equal(ErrorCode.Malformed, replica.Apply(first.AsSpan(0, first.Length - 1)));
        Check.Equal("it ends early", replica.LastError);
        Check.Equal(ErrorCode.Malformed, replica.Apply([.. first, .. new byte[65_535]]));
        Check.Equal(ErrorCode.Version, replica.Apply([1, .. first[1..]]));
        Check.Equal(ErrorCode.Stale, replica.Apply(Workload.Packets[^1]));
        Check.Equal(0, replica.Packets);
        Check.Equal(ErrorCode.None, replica.Apply(first));
        Check.Equal(ErrorCode.Stale, replica.Apply(first));
    }

    public static void TheEntityLimitRefusesAPacketWhole()
    {
        foreach (int limit in new[] { Workload.Population - 1, Workload.Population })
        {
            var replica = new Replica(new ReplicaOptions { EntityLimit = limit });
            replica.DefineKind<Player>("player");
            Check.Equal(limit < Workload.Population ? ErrorCode.Limit : ErrorCode.None, Play(replica));
            Check.Equal(limit == Workload.Population, replica.Count == Workload.Population);
        }
    }

    public static void ATypeThatCannotHoldTheServersEndsTheSession()
    {
        var replica = new Replica();
        replica.DefineKind<Mistyped>("player");
        Check.Equal(ErrorCode.Schema, Play(replica));
        Check.True(replica.LastError.Contains("player.health", StringComparison.Ordinal));
        Check.True(!replica.Ready && replica.Acknowledge().IsEmpty);
        Check.Equal(ErrorCode.Schema, replica.Apply(Workload.Packets[1]));
    }

    public static void FieldsThatTheServerLacksReadAsTheirDefaults()
    {
        var replica = new Replica();
        Kind<Newer> players = replica.DefineKind<Newer>("player");
        Check.Equal(ErrorCode.None, Play(replica));
        Check.True(players.TryGet(replica.Followed, out Newer player));
        Check.Equal(("player 0", 7, "", 0), (player.Name, player.Mana, player.Title, player.Skills.Count));
    }

    /// <summary>No transcript has these, so all that is asked is an answer.</summary>
    public static void DamagedPacketsNeverThrow()
    {
        var random = new Random(1);
        Dictionary<ErrorCode, int> outcomes = [];
        List<byte[]> packets = Step.Parse(File.ReadLines(Repository.PathOf("internal/protocol/testdata/format2/games.txt")))
            .Where(step => step.Verb == "down").Select(step => Convert.FromHexString(step.Argument)).ToList();
        for (int round = 0; round < 100; round++)
        {
            var replica = new Replica();
            foreach (byte[] packet in packets)
            {
                byte[] damaged = [.. packet];
                for (int n = random.Next(1, 5); n > 0 && damaged.Length > 0; n--) damaged[random.Next(damaged.Length)] ^= (byte)(1 << random.Next(8));
                ErrorCode outcome = random.Next(8) == 0 ? replica.Apply(damaged) : ErrorCode.Stale;
                outcomes[outcome] = outcomes.GetValueOrDefault(outcome) + 1;
                if (replica.Apply(packet) == ErrorCode.Stale && random.Next(20) == 0) replica.Reset();
                replica.Advance(TimeSpan.FromMilliseconds(random.Next(100)));
                replica.Acknowledge();
            }
        }
        Check.True(outcomes[ErrorCode.None] > 100 && outcomes[ErrorCode.Malformed] > 100);
    }

    /// <summary>Applies the workload's first packets, up to any that is refused.</summary>
    private static ErrorCode Play(Replica replica) =>
        Workload.Packets.Take(Workload.WarmUp).Select(packet => replica.Apply(packet)).FirstOrDefault(error => error != ErrorCode.None);

    private struct Mistyped : IRecord
    {
        public float Health;

        public void Bind(Fields fields) => fields.Float("health", ref Health);
    }

    private struct Newer : IRecord
    {
        public string Name, Title;
        public int Mana;
        public IReadOnlyDictionary<int, Controls> Skills;

        public void Bind(Fields fields)
        {
            fields.Int("mana", ref Mana, absent: 7);
            fields.String("title", ref Title);
            fields.Map("skills", ref Skills);
            fields.String("name", ref Name);
        }
    }
}
