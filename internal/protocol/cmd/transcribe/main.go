// Transcribe writes a transcript of random games in format 2, for testing a client
// against the Go replica. docs/protocol.md explains the file.
//
//	transcribe [-packets N] [-seed N] FILE
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/earshot-go/earshot/internal/protocol/transcript"
)

func main() {
	packets := flag.Int("packets", 10_000, "how many packets the client is given")
	seed := flag.Uint64("seed", 1, "which games are played")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: transcribe [-packets N] [-seed N] FILE\nA FILE of - is standard output.")
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() != 1 || *packets < 1 {
		flag.Usage()
		os.Exit(2)
	}
	if err := write(flag.Arg(0), *packets, *seed); err != nil {
		fmt.Fprintln(os.Stderr, "transcribe:", err)
		os.Exit(1)
	}
}

func write(path string, packets int, seed uint64) error {
	if path == "-" {
		return transcript.Simulate(os.Stdout, packets, seed)
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(transcript.Simulate(file, packets, seed), file.Close())
}
