using System.Globalization;
using System.Text;

namespace Earshot.Tests;

/// <summary>A replica, as a transcript drives it.</summary>
internal sealed class TranscriptClient : IPredictor
{
    private readonly Schema own;
    private readonly Replica replica = new(new ReplicaOptions { Budget = int.MaxValue });
    private readonly Input<Dynamic>? input;
    private readonly Kind<Dynamic>? firstKind;
    private readonly Dictionary<string, Action<Scanner>> calls = [], uploads = [];
    /// <summary>The entities that have been held in this stream.</summary>
    private readonly SortedDictionary<ulong, Entity> entities = [];
    private readonly List<Transfer> sending = [];
    private List<string> results = [], crowds = [];
    private Transfer? download;
    private TimeSpan? clock;
    private long? pending;

    public TranscriptClient(byte[] description)
    {
        var reader = new BitReader(description.AsSpan(1));
        own = Description.Read(ref reader);
        Check.True(reader.Finish());
        (replica.SchemaVersion, replica.Predictor, replica.Definitions.Binding) = (own.Version, this, Pair);
        firstKind = own.Kinds.Select(DefineKind).ToList().FirstOrDefault();
        input = own.Input == null ? null : replica.DefineInput<Dynamic>();
        foreach (Record record in own.Events.Select(e => e.Record))
        {
            replica.DefineEvent<Dynamic>(record.Name).Arrived += (value, tick) => Say("event", $"@{tick}", record.Name, Values.Format(record, value));
        }
        foreach (CallDescription call in own.Calls) DefineCall(call);
        foreach (PayloadDescription payload in own.Payloads) DefinePayload(payload.Header, payload.IsUpload);
    }

    public List<string> Perform(string verb, string argument)
    {
        results = [];
        (string name, string values) = Step.Cut(argument);
        switch (verb)
        {
            case "clock": clock = TimeSpan.FromMilliseconds(long.Parse(argument, CultureInfo.InvariantCulture)); break;
            case "down": Down(Convert.FromHexString(argument)); break;
            case "input": Send(() => input!.Send(new Scanner(argument).Record(own.Input!))); break;
            case "call": Send(() => calls[name](new Scanner(values))); break;
            case "upload": Send(() => uploads[name](new Scanner(values))); break;
            case "withdraw": sending.FirstOrDefault()?.Cancel(); SayUploads(); break;
            case "decline": download?.Cancel(); break;
            case "up": Say(Values.Hex(replica.Acknowledge(clock))); break;
            case "draw": Draw(double.Parse(argument, CultureInfo.InvariantCulture)); break;
            default: throw new FormatException($"{verb} is no step");
        }
        return results;
    }

    /// <summary>Applies a packet that must not be refused, and passes over its results.</summary>
    public void Pass(byte[] packet)
    {
        Check.Equal(ErrorCode.None, replica.Apply(packet, clock));
        results.Clear();
    }

    void IPredictor.Applied(long run, bool synced) =>
        pending = synced && input != null && firstKind?.TryGet(replica.Followed, out _) == true ? replica.Inputs.Last - run : null;

    void IPredictor.Advance(long nanos) { }

    void IPredictor.Forget() => entities.Clear();

    private static string Outcome(Task task) => (task.Exception?.InnerException as EarshotException)?.Code switch
    {
        ErrorCode.NeverSent => "unsent",
        ErrorCode.OutcomeUnknown => "unknown",
        ErrorCode.Refused => "refused " + Values.Quote(Encoding.UTF8.GetBytes(task.Exception!.InnerException!.Message)),
        _ => task.IsCompletedSuccessfully ? "done" : "cancelled",
    };

    private static void When<T>(Task<T> task, Action<Task<T>> done) =>
        task.ContinueWith(done, CancellationToken.None, TaskContinuationOptions.ExecuteSynchronously, TaskScheduler.Default);

    private static uint Crc32(ReadOnlySpan<byte> data)
    {
        uint crc = uint.MaxValue;
        foreach (byte b in data)
        {
            crc ^= b;
            for (int bit = 0; bit < 8; bit++) crc = (crc >> 1) ^ (0xEDB88320 * (crc & 1));
        }
        return ~crc;
    }

    private void Pair(Schema theirs)
    {
        static void PairAll(IEnumerable<Record> theirs, IEnumerable<Record> own)
        {
            foreach (Record record in theirs) Dynamic.Pair(record, own.FirstOrDefault(r => r.Name == record.Name));
        }
        PairAll(theirs.Kinds, own.Kinds);
        PairAll(theirs.Events.Select(e => e.Record), own.Events.Select(e => e.Record));
        PairAll(theirs.Calls.Select(c => c.Record), own.Calls.Select(c => c.Record));
        PairAll(theirs.Payloads.Select(p => p.Header), own.Payloads.Select(p => p.Header));
        Dynamic.Pair(theirs.Input, own.Input);
        foreach (CallDescription call in theirs.Calls) Dynamic.Pair(call.Reply, own.Calls.FirstOrDefault(c => c.Record.Name == call.Record.Name)?.Reply);
    }

    private Kind<Dynamic> DefineKind(Record record)
    {
        Kind<Dynamic> kind = replica.DefineKind<Dynamic>(record.Name);
        kind.Entered += (key, _) =>
        {
            entities[key.Order] = new Entity(key, kind, record);
            Say($"enter {key}");
        };
        kind.Changed += (key, _) => Say($"change {key}");
        kind.Left += (key, _, why) => Say($"leave {key}", why switch { Departure.OutOfView => "out of view", Departure.Destroyed => "destroyed", _ => "disconnected" });
        return kind;
    }

    private void DefineCall(CallDescription call)
    {
        if (call.Reply is not Record reply)
        {
            Message<Dynamic> message = replica.DefineMessage<Dynamic>(call.Record.Name);
            calls[call.Record.Name] = scanner => message.Send(scanner.Record(call.Record));
            return;
        }
        Request<Dynamic, Dynamic> request = replica.DefineRequest<Dynamic, Dynamic>(call.Record.Name);
        calls[call.Record.Name] = scanner => When(
            request.SendAsync(scanner.Record(call.Record)),
            task => Say("reply", task.IsCompletedSuccessfully ? Values.Format(reply, task.Result) : Outcome(task)));
    }

    private void DefinePayload(Record header, bool isUpload)
    {
        if (isUpload)
        {
            Upload<Dynamic> upload = replica.DefineUpload<Dynamic>(header.Name);
            uploads[header.Name] = scanner => sending.Add(upload.Send(scanner.Record(header), scanner.Quoted()));
            return;
        }
        replica.DefineDownload<Dynamic>(header.Name).Started += (value, transfer) =>
        {
            Say("download", header.Name, Values.Format(header, value));
            download = transfer;
            When(transfer.Completion, task => Say("download", task.IsCompletedSuccessfully ? $"{Crc32(task.Result.Span)}" : "cancelled"));
        };
    }

    private void Say(params string[] words)
    {
        if (Values.Join(words) is { Length: > 0 } line) results.Add(line);
    }

    private void Send(Action send)
    {
        try
        {
            send();
        }
        catch (EarshotException)
        {
            Say("refused");
        }
    }

    private void Down(byte[] packet)
    {
        long before = replica.Packets;
        if (replica.Apply(packet, clock) != ErrorCode.None)
        {
            Say(replica.Packets == before ? "refused" : "ended");
            return;
        }
        SayUploads();
        Say($"tick {replica.Tick}", replica.Complete ? "complete" : "");
        if (pending != null) Say($"synced {pending}");
        foreach (Entity entity in entities.Values) SayHeld(entity);
        List<string> lines = replica.Crowds.ToArray().Select(c => $"crowd x={Values.Format(c.X)} z={Values.Format(c.Z)} count={c.Count}").ToList();
        if (!lines.SequenceEqual(crowds)) results.AddRange(lines.DefaultIfEmpty("crowd none"));
        crowds = lines;
    }

    private void SayUploads()
    {
        foreach (Transfer over in sending.Where(t => t.Completion.IsCompleted)) Say("upload", Outcome(over.Completion));
        sending.RemoveAll(t => t.Completion.IsCompleted);
    }

    private void SayHeld(Entity entity)
    {
        if (!replica.TryGetSighting(entity.Key, out Sighting s) || !entity.Kind.TryGet(entity.Key, out Dynamic value)) return;
        string[] names = ["near", "subscribed", "followed", "owned", "grouped", "controlled", "behind"];
        bool[] holds = [s.Near, s.Subscribed, entity.Key == replica.Followed, s.Owned, s.Grouped, s.Controlled, s.Behind];
        string line = Values.Join($"held {entity.Key} @{s.Tick}", string.Join(',', names.Where((_, i) => holds[i])), entity.Record.Name, Values.Format(entity.Record, value));
        if (line != entity.Line) results.Add(entity.Line = line);
    }

    private void Draw(double tick)
    {
        foreach (Entity entity in entities.Values)
        {
            if (entity.Kind.TryDraw(entity.Key, tick, out Dynamic value)) Say($"{entity.Key}", entity.Record.Name, Values.Format(entity.Record, value));
        }
    }

    private sealed record Entity(EntityKey Key, Kind<Dynamic> Kind, Record Record)
    {
        public string Line { get; set; } = "";
    }
}
