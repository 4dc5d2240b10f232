using System.Diagnostics;
using System.Net.Http.Json;
using Earshot;
using Outpost;

using var http = new HttpClient();
var login = (await http.GetFromJsonAsync<Login>($"{args[0]}/login?name=walker"))!;

var replica = new Replica();
var game = new Game(replica);
using var client = new Client(replica, new ClientOptions
{
    Dialers = { () => new WebSocketCarrier(login.WebSocket) },
    Token = () => Task.FromResult(login.Token),
});
client.Joined += () => Console.WriteLine("joined");
client.Left += cause => Console.WriteLine($"left: {cause}");

var clock = Stopwatch.StartNew();
for (TimeSpan last = default, now; !client.Finished; last = now)
{
    Thread.Sleep(16);
    now = clock.Elapsed;
    client.Update(now - last, () => game.Controls.Send(new Controls { MoveX = 1 }));
    if (game.Player.TryDraw(replica.Followed, out Player me) && me.X > 5)
    {
        Console.WriteLine($"{me.Name} has walked 5 metres");
        client.Close();
    }
}

record Login(Uri WebSocket, string Token);
