using System.Diagnostics;

namespace Earshot.Tests;

/// <summary>The checkout that the tests were built in, and its Go commands.</summary>
internal static class Repository
{
    public static string Root { get; } = FindRoot();

    public static string PathOf(string relative) => Path.Combine(Root, relative);

    /// <summary>Runs a Go command of the root module, and yields its output as that comes.</summary>
    public static IEnumerable<string> Run(string package, params string[] arguments)
    {
        using Process go = Process.Start(new ProcessStartInfo("go", ["run", package, .. arguments]) { WorkingDirectory = Root, RedirectStandardOutput = true })!;
        try
        {
            while (go.StandardOutput.ReadLine() is string line) yield return line;
            go.WaitForExit();
            Check.Equal(0, go.ExitCode, $"go run {package}");
        }
        finally
        {
            go.Kill(entireProcessTree: true);
        }
    }

    private static string FindRoot()
    {
        DirectoryInfo? folder = new(AppContext.BaseDirectory);
        while (folder != null && !File.Exists(Path.Combine(folder.FullName, "go.mod"))) folder = folder.Parent;
        return folder?.FullName ?? throw new DirectoryNotFoundException("The tests must be built inside the checkout.");
    }
}
