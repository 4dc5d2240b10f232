using System.Globalization;
using System.Numerics;

namespace Earshot.Tests;

/// <summary>Compares the replica with Go's, by the transcripts of docs/protocol.md.</summary>
internal static class TranscriptTests
{
    public static void Golden()
    {
        string[] files = Directory.GetFiles(Repository.PathOf("internal/protocol/testdata/format2"), "*.txt");
        Check.True(files.Length > 0);
        // The slow ones come last, so that most faults show at once.
        IEnumerable<string> ordered = files.Order().OrderBy(file => Array.IndexOf(["wraps.txt", "long.txt"], Path.GetFileName(file)));
        foreach (string file in ordered) Check.True(Play(file, File.ReadLines(file)).Packets > 0);
    }

    public static void Simulated()
    {
        (int packets, int refused) = Play("the simulation", Repository.Run("./internal/protocol/cmd/transcribe", "-packets", "100000", "-seed", "1", "-"));
        Check.True(packets >= 100_000 && refused > 0 && refused < packets / 2);
        Console.WriteLine($"     {packets} packets, of which {refused} were refused");
    }

    public static (int Packets, int Refused) Play(string name, IEnumerable<string> lines)
    {
        TranscriptClient? client = null;
        byte[] description = [];
        List<Step>? repeated = null;
        int packets = 0, refused = 0, rounds = 0;
        foreach (Step step in Step.Parse(lines))
        {
            switch (step.Verb)
            {
                case "new":
                    if (step.Argument.Length > 0) description = Convert.FromHexString(step.Argument);
                    client = new TranscriptClient(description);
                    break;
                case "repeat":
                    (repeated, rounds) = ([], int.Parse(step.Argument, CultureInfo.InvariantCulture));
                    break;
                case "end":
                    Repeat(client!, repeated!, rounds);
                    repeated = null;
                    break;
                case var _ when repeated != null:
                    repeated.Add(step);
                    break;
                default:
                    // A reason that is not UTF-8 reaches the game with U+FFFD in it.
                    Check.Lines(step.Results.ConvertAll(AsUtf8), client!.Perform(step.Verb, step.Argument), $"{name}:{step.Line}: {step.Verb}");
                    packets += step.Verb == "down" ? 1 : 0;
                    refused += step is { Verb: "down", Results: ["refused"] } ? 1 : 0;
                    break;
            }
        }
        return (packets, refused);
    }

    private static string AsUtf8(string result)
    {
        const string Refusal = "reply refused ";
        if (!result.StartsWith(Refusal, StringComparison.Ordinal)) return result;
        System.Text.Encoding utf8 = System.Text.Encoding.UTF8;
        return Refusal + Values.Quote(utf8.GetBytes(utf8.GetString(new Scanner(result[Refusal.Length..]).Quoted())));
    }

    private static void Repeat(TranscriptClient client, List<Step> steps, int rounds)
    {
        for (int round = 0; round < rounds; round++)
        {
            foreach (Step step in steps)
            {
                if (step.Verb == "down") client.Pass(PacketOf(step.Argument.Split(' '), round));
                else client.Perform(step.Verb, step.Argument);
            }
        }
    }

    /// <summary>Adds to each counter of a repeated packet, given as BIT:WIDTH:STEP.</summary>
    private static byte[] PacketOf(string[] words, int round)
    {
        byte[] packet = Convert.FromHexString(words[0]);
        var bits = new BigInteger(packet, isUnsigned: true);
        foreach (string counter in words.Skip(1))
        {
            long[] n = Array.ConvertAll(counter.Split(':'), part => long.Parse(part, CultureInfo.InvariantCulture));
            BigInteger mask = ((BigInteger.One << (int)n[1]) - 1) << (int)n[0];
            bits = (bits & ~mask) | (((bits & mask) + ((BigInteger)(round * n[2]) << (int)n[0])) & mask);
        }
        Array.Clear(packet);
        Check.True(bits.TryWriteBytes(packet, out _, isUnsigned: true));
        return packet;
    }
}
