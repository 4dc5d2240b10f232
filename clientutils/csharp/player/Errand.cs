using Earshot;

namespace Outpost;

/// <summary>What the player does: chat, lose its connection on purpose, gather, craft and shoot.</summary>
internal sealed class Errand
{
    private readonly Replica replica;
    private readonly Game game;
    private readonly Predicted<Player> players;
    private readonly HashSet<string> heard = [];
    private Transfer? terrain;
    private bool arrowConfirmed;

    public Errand(Replica replica)
    {
        this.replica = replica;
        game = new Game(replica);
        Prediction = new Prediction<Controls>(game.Controls, new Rules(game).Step, new PredictionOptions { Smoothing = TimeSpan.FromMilliseconds(100) });
        players = Prediction.Predict(game.Player);
        Prediction.Predict(game.Arrow, Rules.Fly).Settled += (_, key) => arrowConfirmed |= !key.IsNone;
        game.Terrain.Started += (_, transfer) => terrain = transfer;
        game.Chat.Arrived += (line, _) => heard.Add(line.Text);
    }

    public Prediction<Controls> Prediction { get; }

    private Player Me => players.TryGet(replica.Followed, out Player me) ? me : default;

    /// <summary>Whether there is a player to control.</summary>
    public bool Present => replica.Ready && replica.Complete && players.TryGet(replica.Followed, out _);

    /// <summary>Yields the controls for each tick.</summary>
    public IEnumerable<Controls> Run(Action dropConnection)
    {
        while (terrain?.Completion.IsCompletedSuccessfully != true) yield return default;
        Console.WriteLine($"{Me.Name} has {terrain.Size} bytes of terrain, and sees {replica.Count} entities.");

        // The message is queued, and so crosses the reconnection.
        const string Greeting = "¡Hola from C#!";
        dropConnection();
        game.Say.Send(new Say { Text = Greeting });
        while (!heard.Contains(Greeting)) yield return default;
        Console.WriteLine($"It said \"{Greeting}\", and heard that.");

        while (!arrowConfirmed)
        {
            // A wolf may undo any of this, so each round starts from what is in the bag.
            IEnumerable<Controls> next = Carried(Rules.Arrows) > 0 ? [new Controls { AimX = 1, Shoot = true }]
                : Carried(Rules.Wood) == 0 ? Gather(Rules.Wood)
                : Carried(Rules.Stone) == 0 ? Gather(Rules.Stone)
                : Await(game.Craft.SendAsync(new Craft { Item = Rules.Arrows, Count = Math.Min(Carried(Rules.Wood), Carried(Rules.Stone)) }), made => $"crafted {made.Count} arrows");
            foreach (Controls controls in next) yield return controls;
        }
        Console.WriteLine("It shot one, and the server's arrow took the predicted one's place.");
    }

    private static IEnumerable<Controls> Await<T>(Task<T> reply, Func<T, string> describe)
    {
        while (!reply.IsCompleted) yield return default;
        Console.WriteLine(reply.IsCompletedSuccessfully ? $"It {describe(reply.Result)}." : $"It was refused: {reply.Exception?.InnerException?.Message}.");
    }

    private int Carried(int item) => Rules.Carried(Me, item);

    private IEnumerable<Controls> Gather(int item)
    {
        (EntityKey key, Deposit deposit) = game.Deposit.All.Where(d => d.Value.Item == item && d.Value.Left > 0).MinBy(d => Distance(Me, d.Value));
        while (!game.Player.TryGet(replica.Followed, out Player confirmed) || Distance(confirmed, deposit) > 2)
        {
            yield return new Controls { MoveX = Math.Clamp(deposit.X - Me.X, -1, 1), MoveZ = Math.Clamp(deposit.Z - Me.Z, -1, 1) };
        }
        foreach (Controls controls in Await(game.Gather.SendAsync(new Gather { Target = key }), got => $"walked to {Me.X:F1}, {Me.Z:F1} and gathered {got.Count}")) yield return controls;
    }

    private static float Distance(Player player, Deposit deposit) => Rules.Length(deposit.X - player.X, deposit.Z - player.Z);
}
