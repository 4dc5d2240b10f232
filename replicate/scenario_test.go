package replicate_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/replicate"
)

// The files in testdata/scenarios show the server's decisions in words. A line at
// the margin is a command, and the indented lines under it are what came of it:
//
//	viewer [budget=N] [reliable]   add the client, which looks from the origin
//	spawn NAME X                   add a unit
//	move NAME X                    set where it is
//	walk NAME DX                   move it by so much before every tick
//	despawn NAME, follow NAME
//	say TEXT [NAME]                send a reliable event, about a unit
//	tick [N] [lost | unheard]      close ticks. Each packet is applied and acknowledged,
//	                               unless it is lost, or its acknowledgement is
//
// go test ./replicate -run TestScenarios -update rewrites the indented lines.

var updateScenarios = flag.Bool("update", false, "rewrite the results in testdata/scenarios")

type scenario struct {
	*world
	client  *client
	keys    map[string]replicate.Key
	names   map[replicate.Key]string
	strides map[replicate.Key]float32
	choices []replicate.Choice
	heard   []string
}

func TestScenarios(t *testing.T) {
	files := must(filepath.Glob("testdata/scenarios/*.txt"))
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			want := string(must(os.ReadFile(file)))
			got := playScenario(t, want)
			if *updateScenarios {
				require.NoError(t, os.WriteFile(file, []byte(got), 0o644))
				return
			}
			require.Empty(t, cmp.Diff(want, got))
		})
	}
}

func playScenario(t *testing.T, script string) string {
	s := &scenario{world: newWorld(t, replicate.Config{}), keys: map[string]replicate.Key{}, names: map[replicate.Key]string{}, strides: map[replicate.Key]float32{}}
	s.server.Explain(func(choices []replicate.Choice) { s.choices = choices })
	var out strings.Builder
	for line := range strings.Lines(script) {
		if strings.HasPrefix(line, "  ") {
			continue
		}
		out.WriteString(line)
		if words := strings.Fields(line); len(words) > 0 && words[0] != "#" {
			for _, result := range s.perform(words[0], words[1:]) {
				out.WriteString("  " + result + "\n")
			}
		}
	}
	return out.String()
}

func (s *scenario) perform(verb string, args []string) []string {
	number := func(i int) float32 { return float32(must(strconv.ParseFloat(args[i], 32))) }
	switch verb {
	case "viewer":
		s.addViewer(args)
	case "spawn":
		key := s.unit(unit{X: number(1)})
		s.keys[args[0]], s.names[key] = key, args[0]
	case "move":
		s.set(s.keys[args[0]], unit{X: number(1)})
	case "walk":
		s.strides[s.keys[args[0]]] = number(1)
	case "despawn":
		s.ok(s.server.Despawn(s.keys[args[0]]))
	case "follow":
		s.ok(s.client.Follow(s.keys[args[0]]))
	case "say":
		s.ok(s.notes.Send(s.server, replicate.ToAll(), note{Text: args[0], About: s.keys[args[len(args)-1]]}))
	case "tick":
		return s.ticks(args)
	default:
		s.t.Fatalf("unknown command %q", verb)
	}
	return nil
}

func (s *scenario) addViewer(args []string) {
	cfg := replicate.ViewerConfig{Reliable: slices.Contains(args, "reliable")}
	for _, arg := range args {
		if budget, ok := strings.CutPrefix(arg, "budget="); ok {
			cfg.Budget = must(strconv.Atoi(budget))
		}
	}
	s.client = s.join(cfg, clientutils.LinkConfig{})
	s.ok(s.notes.On(s.client.replica, func(n note) { s.heard = append(s.heard, strconv.Quote(n.Text)) }))
}

// ticks describes each tick, and joins those that read the same.
func (s *scenario) ticks(args []string) (lines []string) {
	count := 1
	if len(args) > 0 && args[0][0] <= '9' {
		count = must(strconv.Atoi(args[0]))
	}
	var first uint64
	var last string
	for range count {
		text := s.playTick(slices.Contains(args, "lost"), slices.Contains(args, "unheard"))
		if tick := s.server.Stats().Tick; text == last {
			lines[len(lines)-1] = fmt.Sprintf("%d-%d: %s", first, tick, text)
		} else {
			lines, first, last = append(lines, fmt.Sprintf("%d: %s", tick, text)), tick, text
		}
	}
	return lines
}

func (s *scenario) playTick(lost, unheard bool) string {
	for key, dx := range s.strides {
		if u, ok := s.units.Value(s.server, key); ok {
			s.set(key, unit{X: u.X + dx})
		}
	}
	c := s.client
	s.heard = nil
	packet := s.packet(c)
	outcome, state := c.Outcome()
	text := outcome + s.contents()
	if len(packet) > 0 && !lost {
		s.routine(c.replica.Apply(packet))
		if !unheard {
			s.acknowledge(c)
		}
	}
	if len(packet) == 0 {
		text = "silent: " + outcome
	}
	if len(s.heard) > 0 {
		text += "; the client hears " + strings.Join(s.heard, ", ")
	}
	if waiting := c.Stats().Waiting; waiting > 0 {
		text += fmt.Sprintf("; %d waiting", waiting)
	}
	if state != "open" {
		text += " [" + state + "]"
	}
	return text
}

func (s *scenario) contents() string {
	var items []string
	for _, choice := range s.choices {
		item := s.names[choice.Key] + " " + choice.Form
		if choice.Copies > 0 {
			item += " (a spare copy)"
		} else if choice.Resent {
			item += " (after a loss)"
		}
		items = append(items, item)
	}
	if n := s.client.EventsSent(); n > 0 {
		items = append(items, fmt.Sprintf("events x%d", n))
	}
	if len(items) == 0 {
		return ", empty"
	}
	return ": " + strings.Join(items, ", ")
}
