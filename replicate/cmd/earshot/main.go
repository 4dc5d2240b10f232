// Earshot is the command that goes with package replicate. Run it with no arguments for
// a list of what it does, or see docs/generate.md and docs/recording.md.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
)

// command is a subcommand. It defines its flags, and returns what to run once they are
// parsed, which is given the arguments that are left.
type command struct {
	name, arguments, summary string
	setUp                    func(flags *flag.FlagSet) func(args []string, stdout io.Writer) error
}

var commands = []command{
	{"generate", "SCHEMA", "write TypeScript or C# types from a saved schema", setUpGenerate},
	{"inspect", "FILE", "show where the bits of a recording go, and what it holds", setUpInspect},
}

// usageError is a mistake on the command line.
type usageError string

func (e usageError) Error() string { return string(e) }

func main() { os.Exit(run(os.Args[1:], os.Stdout, os.Stderr)) }

// run returns the exit status: 1 for a failure, and 2 for a mistake on the command line.
func run(args []string, stdout, stderr io.Writer) int {
	if len(args) == 0 {
		list(stderr)
		return 2
	}
	for _, c := range commands {
		if c.name == args[0] {
			return c.run(args[1:], stdout, stderr)
		}
	}
	switch args[0] {
	case "help", "-h", "-help", "--help":
		list(stdout)
		return 0
	}
	fmt.Fprintf(stderr, "earshot: there is no command %q\n", args[0])
	list(stderr)
	return 2
}

func list(out io.Writer) {
	fmt.Fprint(out, "usage: earshot COMMAND [flags] ...\n\n")
	for _, c := range commands {
		fmt.Fprintf(out, "  %-10s %s\n", c.name, c.summary)
	}
	fmt.Fprint(out, "\nearshot COMMAND -h lists a command's flags.\n")
}

func (c command) run(args []string, stdout, stderr io.Writer) int {
	flags := flag.NewFlagSet("earshot "+c.name, flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.Usage = func() {
		fmt.Fprintf(stderr, "usage: earshot %s [flags] %s\n", c.name, c.arguments)
		flags.PrintDefaults()
	}
	action := c.setUp(flags)
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return 0
	} else if err != nil {
		return 2
	}
	err := action(flags.Args(), stdout)
	if err == nil {
		return 0
	}
	fmt.Fprintf(stderr, "earshot %s: %v\n", c.name, err)
	if _, misused := errors.AsType[usageError](err); misused {
		flags.Usage()
		return 2
	}
	return 1
}
