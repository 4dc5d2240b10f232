// Measurements runs six scenes that show what each of Earshot's ideas buys, and
// prints the results beside those of the Rust crate plaza_server_utils. Every run
// gives the same figures; docs/measurements.md explains them.
//
// Usage:
//
//	go run ./examples/measurements [-json] [-scene name]
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

type scene struct {
	name, title string
	run         func(*report) error
}

var scenes = []scene{
	{"volume", "2,000 ships in open space, found with and without their height", volume},
	{"tower", "720 people on 24 floors, in a flat grid and a volumetric one", tower},
	{"cubes", "901 cubes at 60 Hz, in 256 kbit/s with a 100 ms round trip", cubes},
	{"islands", "the same cubes, put to rest by touching group and one by one", islands},
	{"attractors", "64 attractors pull pellets that the client simulates", attractors},
	{"corpses", "a horde spawns and dies round a moving viewer", corpses},
}

func main() {
	asJSON := flag.Bool("json", false, "print the figures as one JSON object")
	only := flag.String("scene", "", "run only this scene: "+sceneNames())
	flag.Parse()
	if flag.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "measurements: unexpected argument %q\n", flag.Arg(0))
		flag.Usage()
		os.Exit(2)
	}
	if err := run(os.Stdout, *only, *asJSON); err != nil {
		fmt.Fprintln(os.Stderr, "measurements:", err)
		os.Exit(1)
	}
}

// run runs the named scene, or with no name all of them.
func run(out io.Writer, only string, asJSON bool) error {
	chosen, err := choose(only)
	if err != nil {
		return err
	}
	figures := map[string]float64{}
	for _, s := range chosen {
		r := report{scene: s, figures: figures}
		if err := s.run(&r); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		if !asJSON {
			if err := r.print(out); err != nil {
				return err
			}
		}
	}
	if !asJSON {
		return nil
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(figures)
}

func choose(name string) ([]scene, error) {
	if name == "" {
		return scenes, nil
	}
	i := slices.IndexFunc(scenes, func(s scene) bool { return s.name == name })
	if i < 0 {
		return nil, fmt.Errorf("no scene is called %q: choose from %s", name, sceneNames())
	}
	return scenes[i : i+1], nil
}

func sceneNames() string {
	var names []string
	for _, s := range scenes {
		names = append(names, s.name)
	}
	return strings.Join(names, ", ")
}
