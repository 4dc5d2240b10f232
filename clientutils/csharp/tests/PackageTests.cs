using System.Reflection.Metadata;
using System.Reflection.PortableExecutable;
using System.Text.Json;

namespace Earshot.Tests;

/// <summary>What engines, and generated code, need of the library.</summary>
internal static class PackageTests
{
    /// <summary>The code is that of ../generated. Its names are keywords, quotes and worse.</summary>
    public static void GeneratedCodeBindsToItsSchema()
    {
        _ = new Empty.@class.Game(new Replica());
        var replica = new Replica();
        var game = new Hostile.@class.Game(replica);
        // The TypeScript that is generated beside it ends with the schema, in base64.
        string typeScript = File.ReadAllText(Repository.PathOf("replicate/cmd/earshot/internal/generate/testdata/hostile.ts"));
        var reader = new BitReader(Convert.FromBase64String(typeScript.Split('"')[^2]).AsSpan(1));
        Schema schema = Description.Read(ref reader);
        Check.True(reader.Finish());
        replica.Definitions.Bind(schema);
        Check.True(schema.Kinds.Count > 10 && replica.Store.Kinds.All(kind => kind.Own != null));

        Record record = game.Defaults.Binding!.Record;
        var sent = replica.Decoder.Decode<Hostile.@class.Defaults>(game.Defaults.Binding, new Pose(record.Defaults, 0, Shape.All, null));
        var absent = replica.Decoder.Decode<Hostile.@class.Defaults>(Binding.Of<Hostile.@class.Defaults>(new Record("", [])), default);
        Check.True(!sent.Equals(default(Hostile.@class.Defaults)));
        Check.Equal(sent with { Bytes = default, List = default }, absent);
    }

    /// <summary>An ahead-of-time compiler could not follow reflection or emitted code.</summary>
    public static void TheLibraryNeedsOnlyTheStandardOne()
    {
        using var library = new PEReader(File.OpenRead(typeof(Replica).Assembly.Location));
        MetadataReader metadata = library.GetMetadataReader();
        Check.Equal("netstandard", metadata.GetString(metadata.GetAssemblyReference(metadata.AssemblyReferences.Single()).Name));
        List<string> types = metadata.TypeReferences.Select(metadata.GetTypeReference).Select(t => $"{metadata.GetString(t.Namespace)}.{metadata.GetString(t.Name)}").ToList();
        Check.True(types.Contains("System.Span`1"));
        string[] banned = ["System.Reflection.", "System.Linq.Expressions.", "System.Activator"];
        Check.Equal("", string.Join(' ', types.Where(type => !type.EndsWith("Attribute", StringComparison.Ordinal) && banned.Any(type.StartsWith))));
    }

    /// <summary>In a package from git, Unity ignores whatever has no .meta file.</summary>
    public static void UnityCanImportEveryFile()
    {
        string root = Repository.PathOf("clientutils/csharp/Earshot");
        ILookup<bool, string> entries = Directory.GetFileSystemEntries(root, "*", SearchOption.AllDirectories).ToLookup(path => path.EndsWith(".meta", StringComparison.Ordinal));
        Check.Lines([.. entries[false].Select(path => path + ".meta").Order()], [.. entries[true].Order()], "each file and folder needs a .meta, with a new guid");
        Check.Equal(entries[true].Count(), entries[true].Select(path => File.ReadLines(path).Single(line => line.StartsWith("guid: ", StringComparison.Ordinal))).Distinct().Count());
        using JsonDocument package = JsonDocument.Parse(File.ReadAllText(Path.Combine(root, "package.json")));
        using JsonDocument assembly = JsonDocument.Parse(File.ReadAllText(Path.Combine(root, "Runtime/Earshot.asmdef")));
        Check.Equal(typeof(Replica).Assembly.GetName().Version!.ToString(3), package.RootElement.GetProperty("version").GetString());
        Check.Equal(typeof(Replica).Assembly.GetName().Name, assembly.RootElement.GetProperty("name").GetString());
    }
}
