// Replay streams a movement file through replicate and simulated links, so that
// you can size bandwidth and CPU from your own game's log.
//
//	go run ./examples/replay [flags] [file]
//
// The file has the columns time, id, x, y and optionally z, which is height, and
// yaw and pitch for -angle-bits. Without one, a synthetic crowd is played. At the end
// every replica is checked against brute force. The exit status is 1 if that fails,
// and 2 for a bad flag or file. The manual is docs/replay.md.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/earshot-go/earshot/examples/replay/internal/movement"
)

var errMismatch = errors.New("the check failed")

func main() { os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }

// run is the whole program, and returns its exit status.
func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	opt, err := parseOptions(args, stdout)
	if err == nil {
		err = replay(opt, stdin, stdout, stderr)
	}
	if err == nil || errors.Is(err, flag.ErrHelp) {
		return 0
	}
	fmt.Fprintln(stderr, "replay:", printable(err.Error()))
	if errors.Is(err, errMismatch) {
		return 1
	}
	return 2
}

func replay(opt options, stdin io.Reader, stdout, stderr io.Writer) error {
	bar := newProgress(stderr)
	log, err := load(opt, stdin, bar)
	bar.clear()
	if err != nil {
		if path := new(fs.PathError); errors.As(err, &path) {
			err = path.Err
		}
		return fmt.Errorf("%s: %w", opt.source(), err)
	}
	for _, note := range log.Notes {
		fmt.Fprintln(stderr, "replay: note:", note)
	}
	sim, err := newSimulation(log, opt)
	if err != nil {
		return err
	}
	finish, err := recordViewer(sim.clients[0].viewer, opt.record)
	if err != nil {
		return err
	}
	err = errors.Join(sim.run(bar), finish())
	bar.clear()
	if err != nil {
		return err
	}
	r := sim.report()
	if opt.json {
		err = r.writeJSON(stdout)
	} else {
		err = r.writeTable(stdout, opt)
	}
	if err == nil && opt.svg != "" {
		err = os.WriteFile(opt.svg, sim.picture(r), 0o666)
	}
	if err != nil {
		return err
	}
	return r.verdict(opt)
}

func load(opt options, stdin io.Reader, bar *progress) (*movement.Log, error) {
	read := movement.Read
	if opt.angleBits > 0 {
		read = movement.ReadWithAngles
	}
	switch opt.file {
	case "":
		return movement.Crowd(opt.seed), nil
	case "-":
		return read(stdin)
	}
	f, err := os.Open(opt.file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("this is a folder: name a movement file")
	case info.Size() > movement.MaxBytes:
		return nil, movement.ErrTooLarge
	}
	return read(&watchedReader{Reader: f, bar: bar, size: info.Size()})
}
