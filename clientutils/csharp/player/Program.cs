// A console player for examples/outpost. It runs one errand, and exits with 0 if it finished.
//
//     dotnet run --project clientutils/csharp/player -- http://127.0.0.1:8080
using System.Diagnostics;
using System.Text.Json;
using Earshot;
using Outpost;

if (args.Length != 1 || !Uri.TryCreate(args[0], UriKind.Absolute, out Uri? site))
{
    Console.Error.WriteLine("Give the outpost's address, such as http://127.0.0.1:8080.");
    return 2;
}

using var http = new HttpClient();
Uri? socket = null;
WebSocketCarrier? carrier = null;
var replica = new Replica();
var errand = new Errand(replica);
using var client = new Client(replica, new ClientOptions { Token = LogIn, Dialers = { () => carrier = new WebSocketCarrier(socket!) } });
client.Joined += () => Console.WriteLine("Joined.");
client.Dropped += cause => Console.WriteLine($"Dropped: {cause}.");
client.Resumed += () => Console.WriteLine("Resumed.");
client.Left += cause => Console.WriteLine($"Left: {cause}.");

using IEnumerator<Controls> controls = errand.Run(() => carrier!.Dispose()).GetEnumerator();
var clock = Stopwatch.StartNew();
TimeSpan last = default;
bool done = false;
while (!client.Finished)
{
    Thread.Sleep(10);
    TimeSpan frame = clock.Elapsed - last;
    last += frame;
    client.Update(frame, Tick);
    if (done || last > TimeSpan.FromMinutes(3)) client.Close();
}
Console.WriteLine($"{errand.Prediction.Corrections} corrections in {errand.Prediction.Reconciled} reconciliations.");
return done ? 0 : 1;

void Tick()
{
    if (!errand.Present || done) return;
    done = !controls.MoveNext();
    errand.Prediction.Send(done ? default : controls.Current);
}

async Task<string> LogIn()
{
    using JsonDocument invitation = JsonDocument.Parse(await http.GetStringAsync(new Uri(site, "login?name=Sharp")));
    socket = new Uri(invitation.RootElement.GetProperty("websocket").GetString()!);
    return invitation.RootElement.GetProperty("token").GetString()!;
}
