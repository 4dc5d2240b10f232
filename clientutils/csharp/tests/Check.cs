using System.Runtime.CompilerServices;

namespace Earshot.Tests;

/// <summary>Assertions. The usual test frameworks are packages, and this builds with none.</summary>
internal static class Check
{
    public static void True(bool holds, [CallerArgumentExpression(nameof(holds))] string what = "")
    {
        if (!holds) throw new InvalidOperationException($"not true: {what}");
    }

    public static void Equal<T>(T want, T got, [CallerArgumentExpression(nameof(got))] string what = "")
    {
        if (!EqualityComparer<T>.Default.Equals(want, got)) throw new InvalidOperationException($"{what}\nwant: {want}\n got: {got}");
    }

    public static T Throws<T>(Action action, [CallerArgumentExpression(nameof(action))] string what = "") where T : Exception
    {
        try
        {
            action();
        }
        catch (T thrown)
        {
            return thrown;
        }
        throw new InvalidOperationException($"nothing was thrown by {what}");
    }

    public static void Fails(ErrorCode want, Action action) => Equal(want, Throws<EarshotException>(action).Code);

    /// <summary>Compares lines, and names the first that differs.</summary>
    public static void Lines(IReadOnlyList<string> want, IReadOnlyList<string> got, string where)
    {
        for (int i = 0; i < Math.Max(want.Count, got.Count); i++) Equal(want.ElementAtOrDefault(i), got.ElementAtOrDefault(i), where);
    }
}
