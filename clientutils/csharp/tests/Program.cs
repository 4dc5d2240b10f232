using System.Diagnostics;
using System.Diagnostics.CodeAnalysis;

namespace Earshot.Tests;

/// <summary>
/// Runs every test, or those whose names contain an argument. An argument that ends in .txt is a
/// transcript to play, and "mutate N" tries so many <see cref="Mutants"/>.
/// </summary>
internal static class Program
{
    private static readonly Action[] Tests =
    [
        TranscriptTests.Golden,
        TranscriptTests.Simulated,
        FrameTests.ClockBudgetAndPredictionMatchGo,
        ReplicaTests.AHandlerThatThrowsDoesNotCutAPacketShort,
        ReplicaTests.MisuseIsRefused,
        ReplicaTests.BadBytesGetATypedError,
        ReplicaTests.TheEntityLimitRefusesAPacketWhole,
        ReplicaTests.ATypeThatCannotHoldTheServersEndsTheSession,
        ReplicaTests.FieldsThatTheServerLacksReadAsTheirDefaults,
        ReplicaTests.DamagedPacketsNeverThrow,
        PackageTests.GeneratedCodeBindsToItsSchema,
        PackageTests.TheLibraryNeedsOnlyTheStandardOne,
        PackageTests.UnityCanImportEveryFile,
        Workload.SteadyPlayMakesNoGarbage,
        Workload.Benchmark,
        ClientTests.Golden,
        ClientTests.ADatagramCarrierRepeatsJoinAndClose,
        ClientTests.SilencePingsAndThenDrops,
        ClientTests.AStalledGameDoesNotBlameTheServer,
        ClientTests.DialersAreTriedInOrder,
        ClientTests.ReconnectingBacksOffAndGivesUp,
        ClientTests.FaultyFramesAreAnsweredWithAClose,
        ClientTests.ATokenThatFailsIsTheCause,
        ClientTests.PacketsReachTheReplicaUntilOneIsFaulty,
        ClientTests.UpdateTicksAtTheServersRate,
        WebSocketTests.FramesCrossBothWays,
        WebSocketTests.WhatIsNoFrameFailsTheCarrier,
        WebSocketTests.AGameThatDoesNotReceiveFailsTheCarrier,
        WebSocketTests.OnlyLoopbackMayBeUnencrypted,
    ];

    private static int Main(string[] args)
    {
        if (args is ["mutate", string number] && int.TryParse(number, out int count)) return Passes("mutate", () => Mutants.Run(count)) ? 0 : 1;
        List<(string Name, Action Run)> chosen =
        [
            .. Tests.Select(test => (Name: $"{test.Method.DeclaringType!.Name}.{test.Method.Name}", test))
                .Where(test => args.Length == 0 || args.Any(word => test.Name.Contains(word, StringComparison.OrdinalIgnoreCase))),
            .. args.Where(arg => arg.EndsWith(".txt", StringComparison.Ordinal))
                .Select(file => (file, (Action)(() => TranscriptTests.Play(file, File.ReadLines(file))))),
        ];
        int failed = chosen.Count(test => !Passes(test.Name, test.Run));
        Console.WriteLine($"{chosen.Count - failed} passed, {failed} failed");
        return failed == 0 && chosen.Count > 0 ? 0 : 1;
    }

    [SuppressMessage("Design", "CA1031", Justification = "Any exception fails the test.")]
    private static bool Passes(string name, Action test)
    {
        var took = Stopwatch.StartNew();
        try
        {
            test();
            Console.WriteLine($"ok   {name} ({took.Elapsed.TotalSeconds:F1} s)");
            return true;
        }
        catch (Exception e)
        {
            Console.WriteLine($"FAIL {name}\n{e}");
            return false;
        }
    }
}
