using System.Globalization;

namespace Earshot.Tests;

/// <summary>Compares with Go, frame by frame, what the format leaves to the client. The game is that of internal/protocol/cmd/transcribe-frames.</summary>
internal static class FrameTests
{
    public static void ClockBudgetAndPredictionMatchGo()
    {
        Game? game = null;
        HashSet<string> seen = [];
        foreach (Step step in Step.Parse(Repository.Run("./internal/protocol/cmd/transcribe-frames", "-games", "60")))
        {
            string[] words = step.Argument.Split(' ');
            if (step.Verb == "new") game = new Game(words);
            else Check.Lines(step.Verb == "up" ? step.Results : step.Results.ConvertAll(Canonical), game!.Perform(step.Verb, words), $"line {step.Line}: {step.Verb}");
            seen.UnionWith(step.Results.Select(result => Step.Cut(result).First).Where(word => word is "settled" or "bang" or "instant" or "stats"));
        }
        Check.Equal(4, seen.Count);
    }

    private static double Number(string word) => double.Parse(word, CultureInfo.InvariantCulture);

    private static string Canonical(string line) => string.Join(' ', line.Split(' ').Select(word => char.IsLetter(word[0]) ? word : Values.Format(Number(word))));

    private sealed class Game
    {
        private readonly Replica replica;
        private readonly Kind<Body> walkers, carts, shots;
        private readonly Upload<Nothing> files;
        private readonly Prediction<Move> prediction;
        private readonly List<Predicted<Body>> predicted = [];
        private List<string> results = [];

        public Game(string[] words)
        {
            replica = new Replica(new ReplicaOptions { Budget = (int)Number(words[1]), RenderDelay = Nanos.ToTimeSpan(Number(words[2])) });
            (walkers, carts, shots) = (replica.DefineKind<Body>("walker"), replica.DefineKind<Body>("cart"), replica.DefineKind<Body>("shot"));
            files = replica.DefineUpload<Nothing>("file");
            replica.DefineEvent<Bang>("bang").Drawn += (bang, tick) => Say("bang", tick, bang.Shot.Order);
            var options = new PredictionOptions { Smoothing = TimeSpan.FromMilliseconds(100), MaxInputs = (int)Number(words[3]) };
            prediction = new Prediction<Move>(replica.DefineInput<Move>(), Run, options);
            foreach (Kind<Body> kind in new[] { walkers, carts, shots })
            {
                predicted.Add(prediction.Predict(kind, (ref Body shot) => shot.X += shot.Speed));
                predicted[^1].Settled += (provisional, key) => Say("settled", provisional.Order, key.Order);
            }
        }

        public List<string> Perform(string verb, string[] words)
        {
            results = [];
            switch (verb)
            {
                case "down":
                    Check.True(replica.Apply(Convert.FromHexString(words[0]), TimeSpan.FromMilliseconds(Number(words[1]))) is ErrorCode.None or ErrorCode.Stale);
                    break;
                case "advance":
                    replica.AdvanceNanos((long)Number(words[0]));
                    Say("instant", replica.DrawnTick);
                    break;
                case "send": prediction.Send(new Move { Push = (float)Number(words[0]), Fire = words[1] == "true", Jump = words[2] == "true" }); break;
                case "upload": files.Send(default, new byte[(int)Number(words[0])]); break;
                case "up": results.Add(Values.Hex(replica.Acknowledge(TimeSpan.FromMilliseconds(Number(words[0]))))); break;
                case "draw":
                    foreach ((EntityKey key, Body b) in predicted.SelectMany(kind => kind.Drawn((float)Number(words[0])))) Say("", key.Order, b.X, b.Heading, b.Tows.Order, b.Shells.Length);
                    Say("stats", prediction.Reconciled, prediction.Corrections, prediction.Pending);
                    break;
                default: throw new FormatException($"{verb} is no step");
            }
            return results;
        }

        private void Say(string word, params double[] numbers) => results.Add(Values.Join([word, .. numbers.Select(Values.Format)]));

        private void Run(Scene scene, Move move)
        {
            foreach ((EntityKey key, Body cart) in scene.All(carts)) scene.Set(carts, key, cart with { X = cart.X + move.Push });
            if (!scene.TryGet(walkers, scene.Followed, out Body walker)) return;
            walker.X += move.Push;
            walker.Heading += move.Push;
            if (move.Jump)
            {
                walker.X = -walker.X;
                scene.Teleport(scene.Followed);
            }
            if (move.Fire && !walker.Shells.IsEmpty)
            {
                walker.Shells = walker.Shells[1..];
                scene.Spawn(shots, new Body { X = walker.X, Speed = move.Push });
            }
            scene.Set(walkers, scene.Followed, walker);
        }
    }

    private struct Body : IRecord
    {
        public float X, Speed, Heading;
        public EntityKey Tows;
        public ReadOnlyMemory<Shell> Shells;

        public void Bind(Fields fields)
        {
            fields.Float("x", ref X);
            fields.Float("speed", ref Speed);
            fields.Angle("heading", ref Heading);
            fields.Ref("tows", ref Tows);
            fields.List("shells", ref Shells);
        }
    }

    private struct Shell : IRecord
    {
        public int Size;

        public void Bind(Fields fields) => fields.Int("size", ref Size);
    }

    private struct Move : IRecord
    {
        public float Push;
        public bool Fire, Jump;

        public void Bind(Fields fields)
        {
            fields.Float("push", ref Push);
            fields.Bool("fire", ref Fire);
            fields.Bool("jump", ref Jump);
        }
    }

    private struct Bang : IRecord
    {
        public EntityKey Shot;

        public void Bind(Fields fields) => fields.Ref("shot", ref Shot);
    }

    private readonly struct Nothing : IRecord
    {
        public void Bind(Fields fields) { }
    }
}
