package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/earshot-go/earshot/replicate"
)

const usage = `Usage: replay [flags] [file]

Streams a movement file to many clients over simulated links, reports bandwidth
and CPU, and checks every client against brute force.

The file is a table with the columns time (seconds or a timestamp), id, x, y and
optionally z (height), yaw and pitch. Give - to read standard input, or nothing for
a built-in crowd.

`

const (
	maxViewers                 = 16384
	minAngleBits, maxAngleBits = 2, 24
)

type options struct {
	file, svg, record       string
	viewers, budget, mtu    int
	overhead                int
	format, angleBits       int
	radius, rate, precision float64
	settle                  time.Duration
	network                 network
	seed                    uint64
	json                    bool
}

// parseOptions takes flags before and after the file, and writes help if asked.
func parseOptions(args []string, help io.Writer) (options, error) {
	o := options{settle: 5 * time.Second}
	set := flag.NewFlagSet("replay", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	set.IntVar(&o.viewers, "viewers", 50, "`number` of clients; each rides one entity")
	set.Float64Var(&o.radius, "radius", 20, "`distance` that a viewer sees, in the file's units")
	set.Float64Var(&o.rate, "rate", 30, "`ticks` a second")
	set.Float64Var(&o.precision, "precision", 0.01, "`step` to which positions are rounded, in the file's units")
	set.IntVar(&o.angleBits, "angle-bits", 0, "also replicate the yaw and pitch columns, which hold degrees, in this many `bits` each")
	set.IntVar(&o.format, "format", 1, "packet format `number`, 1 or 2")
	set.IntVar(&o.budget, "budget", 256000, "`bits` a second for each viewer; 0 for no limit")
	set.IntVar(&o.mtu, "mtu", 1200, "largest packet, in `bytes`")
	set.IntVar(&o.overhead, "overhead", 0, "`bytes` that the transport adds to a packet, such as 28 for UDP over IPv4")
	o.network.define(set)
	set.Var((*duration)(&o.settle), "settle", "`time` for which the world stands still before the check")
	set.Uint64Var(&o.seed, "seed", 1, "`number` that seeds the links and the built-in crowd")
	set.BoolVar(&o.json, "json", false, "print one JSON object instead of the table")
	set.StringVar(&o.svg, "svg", "", "draw one viewer's picture and bandwidth into this `file`")
	set.StringVar(&o.record, "record", "", "record the first viewer into this `file`, for earshot inspect")

	var files []string
	for {
		if err := set.Parse(args); errors.Is(err, flag.ErrHelp) {
			fmt.Fprint(help, usage)
			set.SetOutput(help)
			set.PrintDefaults()
			return o, err
		} else if err != nil {
			return o, fmt.Errorf("%w (-help lists the flags)", err)
		}
		if set.NArg() == 0 {
			break
		}
		o.file, args = set.Arg(0), set.Args()[1:]
		if files = append(files, o.file); o.file == "" {
			return o, errors.New("the file's name is empty")
		}
	}
	if len(files) > 1 {
		return o, fmt.Errorf("give one movement file, not %d: %q", len(files), files)
	}
	if err := o.network.applyPreset(set, &o.overhead); err != nil {
		return o, err
	}
	return o, cmp.Or(
		within("viewers", o.viewers, 1, maxViewers),
		within("radius", o.radius, 0, math.Inf(1)),
		within("rate", o.rate, 1, 1000),
		within("precision", o.precision, 1e-9, 1e9),
		within("angle-bits", cmp.Or(o.angleBits, minAngleBits), minAngleBits, maxAngleBits),
		within("format", o.format, 1, 2),
		within("budget", o.budget, 0, math.MaxInt32),
		within("mtu", o.mtu, 1, replicate.MaxPacket),
		within("overhead", o.overhead, 0, o.mtu),
		o.network.validate(),
		within("settle", o.settle, 0, time.Hour),
		o.checkOutput("svg", o.svg, "a picture", "view.svg"),
		o.checkOutput("record", o.record, "a recording", "match.esr"))
}

func within[T cmp.Ordered](name string, v, lo, hi T) error {
	if v >= lo && v <= hi {
		return nil
	}
	return fmt.Errorf("-%s is %v, but must be from %v to %v", name, v, lo, hi)
}

// checkOutput refuses a bad path before the run, and keeps "-svg log.csv" from
// destroying a log. It replaces only a recording, or a file with the example's ending.
func (o options) checkOutput(flag, path, what, example string) error {
	if path == "" {
		return nil
	}
	if dir, err := os.Stat(filepath.Dir(path)); err != nil || !dir.IsDir() {
		return fmt.Errorf("-%s %s: there is no folder %s", flag, path, filepath.Dir(path))
	}
	old, err := os.Stat(path)
	input, _ := os.Stat(o.file)
	switch {
	case strings.HasPrefix(path, "-"), err == nil && old.IsDir(), o.svg == o.record:
		return fmt.Errorf("-%s %s: name the file to write, such as %s", flag, path, example)
	case err != nil || old.Size() == 0, path == o.record && isRecording(path):
	case !strings.EqualFold(filepath.Ext(path), filepath.Ext(example)) || os.SameFile(old, input):
		return fmt.Errorf("-%s %s would overwrite a file that is not %s: name another, such as %s", flag, path, what, example)
	}
	return nil
}

// source names the input.
func (o options) source() string {
	switch o.file {
	case "":
		return "built-in crowd"
	case "-":
		return "standard input"
	}
	return o.file
}

// percent is a flag that may end in a per cent sign.
type percent float64

func (p percent) String() string { return strconv.FormatFloat(float64(p), 'g', -1, 64) + "%" }

func (p *percent) Set(s string) error {
	v, err := strconv.ParseFloat(strings.TrimSuffix(s, "%"), 64)
	if err != nil {
		return errors.New("want a percentage, such as 10 or 2.5")
	}
	*p = percent(v)
	return nil
}

// duration is a flag whose error says what a duration looks like.
type duration time.Duration

func (d *duration) String() string { return time.Duration(*d).String() }

func (d *duration) Set(s string) error {
	v, err := time.ParseDuration(s)
	if err != nil {
		return errors.New("want a time with its unit, such as 50ms or 5s")
	}
	*d = duration(v)
	return nil
}
