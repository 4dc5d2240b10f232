using System.Diagnostics;
using System.Reflection.Emit;
using System.Reflection.Metadata;
using System.Reflection.PortableExecutable;

namespace Earshot.Tests;

/// <summary>
/// Measures what the golden transcripts notice. Each mutant is a copy of the built library with one
/// instruction changed, in the code that reads and writes the format.
/// </summary>
internal static class Mutants
{
    private static readonly string[] Folders = ["Wire", "Schema", "Entities", "Channel", "Messages"];

    /// <summary>Each of a pair stands in for the other: a test is negated, a bound moves by one, or an operator changes.</summary>
    private static readonly (OpCode, OpCode)[] Pairs =
    [
        (OpCodes.Brtrue_S, OpCodes.Brfalse_S),
        (OpCodes.Beq_S, OpCodes.Bne_Un_S),
        (OpCodes.Blt_S, OpCodes.Ble_S),
        (OpCodes.Bgt_S, OpCodes.Bge_S),
        (OpCodes.Blt_Un_S, OpCodes.Ble_Un_S),
        (OpCodes.Bgt_Un_S, OpCodes.Bge_Un_S),
        (OpCodes.Add, OpCodes.Sub),
        (OpCodes.And, OpCodes.Or),
        (OpCodes.Shl, OpCodes.Shr),
    ];

    private static readonly Dictionary<short, OpCode> Codes = typeof(OpCodes).GetFields().Select(field => (OpCode)field.GetValue(null)!).ToDictionary(code => code.Value);

    /// <summary>Plays the transcripts to a seeded sample of the mutants, and says where each is.</summary>
    public static void Run(int count)
    {
        string library = typeof(Replica).Assembly.Location, folder = Directory.CreateDirectory(Repository.PathOf("clientutils/csharp/artifacts/mutant")).FullName;
        foreach (string file in Directory.GetFiles(AppContext.BaseDirectory)) File.Copy(file, Path.Combine(folder, Path.GetFileName(file)), overwrite: true);
        var took = Stopwatch.StartNew();
        Check.True(Passes(folder, Timeout.InfiniteTimeSpan), "the library passes unchanged");
        TimeSpan patience = 3 * took.Elapsed;

        Mutant[] all = [.. Find(library)];
        new Random(1).Shuffle(all);
        int caught = 0;
        foreach (Mutant mutant in all.Take(count))
        {
            byte[] image = File.ReadAllBytes(library);
            image[mutant.Offset] = (byte)mutant.To.Value;
            File.WriteAllBytes(Path.Combine(folder, Path.GetFileName(library)), image);
            bool survived = Passes(folder, patience);
            caught += survived ? 0 : 1;
            Console.WriteLine($"{(survived ? "SURVIVED" : "caught  ")} {mutant.Place}: {mutant.From} to {mutant.To}");
        }
        Console.WriteLine($"{caught} of {Math.Min(count, all.Length)} caught, in a sample of {all.Length}");
    }

    private static bool Passes(string folder, TimeSpan patience)
    {
        var start = new ProcessStartInfo(Environment.ProcessPath!, [Path.Combine(folder, "Earshot.Tests.dll"), "TranscriptTests.Golden"])
        {
            RedirectStandardOutput = true,
            RedirectStandardError = true,
            Environment = { ["DOTNET_GCHeapHardLimit"] = "0x40000000" },
        };
        using Process tests = Process.Start(start)!;
        tests.BeginOutputReadLine();
        tests.BeginErrorReadLine();
        if (!tests.WaitForExit(patience)) tests.Kill();
        tests.WaitForExit();
        return tests.ExitCode == 0;
    }

    private static IEnumerable<Mutant> Find(string library)
    {
        using var image = new PEReader(File.OpenRead(library));
        using FileStream pdb = File.OpenRead(Path.ChangeExtension(library, "pdb"));
        using var symbols = MetadataReaderProvider.FromPortablePdbStream(pdb);
        MetadataReader metadata = image.GetMetadataReader(), debug = symbols.GetMetadataReader();
        foreach (MethodDefinitionHandle method in metadata.MethodDefinitions)
        {
            SequencePoint[] points = [.. debug.GetMethodDebugInformation(method).GetSequencePoints().Where(point => !point.IsHidden)];
            if (points.Length == 0) continue;
            var source = new FileInfo(debug.GetString(debug.GetDocument(points[0].Document).Name));
            if (!Folders.Contains(source.Directory!.Name)) continue;
            int address = metadata.GetMethodDefinition(method).RelativeVirtualAddress;
            Check.True(image.PEHeaders.TryGetDirectoryOffset(new DirectoryEntry(address, 0), out int body));
            int header = (image.GetSectionData(address).GetReader().ReadByte() & 3) == 2 ? 1 : 12; // Tiny, or fat.
            foreach ((int at, OpCode code) in Instructions(image.GetMethodBody(address).GetILBytes()!))
            {
                foreach ((OpCode a, OpCode b) in Pairs.Where(pair => pair.Item1 == code || pair.Item2 == code))
                {
                    int line = points.LastOrDefault(point => point.Offset <= at, points[0]).StartLine;
                    yield return new Mutant($"{source.Directory.Name}/{source.Name}:{line}", body + header + at, code, code == a ? b : a);
                }
            }
        }
    }

    private static IEnumerable<(int At, OpCode Code)> Instructions(byte[] il)
    {
        for (int at = 0; at < il.Length;)
        {
            OpCode code = Codes[il[at] == 0xFE ? (short)(0xFE00 | il[at + 1]) : il[at]];
            yield return (at, code);
            at += code.Size + code.OperandType switch
            {
                OperandType.InlineNone => 0,
                OperandType.ShortInlineBrTarget or OperandType.ShortInlineI or OperandType.ShortInlineVar => 1,
                OperandType.InlineVar => 2,
                OperandType.InlineI8 or OperandType.InlineR => 8,
                OperandType.InlineSwitch => 4 + (4 * BitConverter.ToInt32(il, at + 1)),
                _ => 4,
            };
        }
    }

    private sealed record Mutant(string Place, int Offset, OpCode From, OpCode To);
}
