namespace Earshot.Tests;

/// <summary>An unindented line of a transcript, and the results under it.</summary>
internal sealed record Step(int Line, string Verb, string Argument, List<string> Results)
{
    public static IEnumerable<Step> Parse(IEnumerable<string> lines)
    {
        Step? step = null;
        int number = 0;
        foreach (string line in lines)
        {
            number++;
            if (line.Length == 0 || line[0] == '#') continue;
            if (line.StartsWith("  ", StringComparison.Ordinal))
            {
                step!.Results.Add(line[2..]);
                continue;
            }
            if (step != null) yield return step;
            (string verb, string argument) = Cut(line);
            step = new Step(number, verb, argument, []);
        }
        if (step != null) yield return step;
    }

    public static (string First, string Others) Cut(string words) => words.Split(' ', 2) is [string first, string others] ? (first, others) : (words, "");
}
