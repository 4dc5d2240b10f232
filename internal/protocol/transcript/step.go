// Package transcript writes and replays the transcripts of format 2, which
// docs/protocol.md specifies: steps for a client, each with the result that it has on
// the Go replica. It uses only the public API of replicate.
//
// The golden ones are ../testdata/format2/*.txt. To write them again, run
//
//	go test ./internal/protocol/transcript -rewrite
package transcript

import (
	"bufio"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// step is an unindented line of a transcript, and the results under it.
type step struct {
	line    int
	text    string
	results []string
}

func parse(text string) (steps []step, err error) {
	number := 0
	for line := range strings.Lines(text) {
		number++
		line = strings.TrimRight(line, "\r\n")
		switch result, indented := strings.CutPrefix(line, "  "); {
		case line == "" || line[0] == '#':
		case !indented:
			steps = append(steps, step{line: number, text: line})
		case len(steps) == 0:
			return nil, fmt.Errorf("line %d: a result has no step", number)
		default:
			last := &steps[len(steps)-1]
			last.results = append(last.results, result)
		}
	}
	return steps, nil
}

// Replay runs a transcript on the Go replica, and reports the first result that differs.
func Replay(text string) error {
	steps, err := parse(text)
	if err != nil {
		return err
	}
	var p player
	for _, s := range steps {
		got, err := p.perform(s.text)
		if err != nil {
			return fmt.Errorf("line %d: %w", s.line, err)
		}
		if !slices.Equal(got, s.results) {
			return fmt.Errorf("line %d: got %q, want %q", s.line, got, s.results)
		}
	}
	return nil
}

// player performs steps, on one client after another.
type player struct {
	client *client
	rounds int      // of the repeat being read, or 0
	body   []string // its steps so far
}

func (p *player) perform(text string) (results []string, err error) {
	verb, argument, _ := strings.Cut(text, " ")
	switch {
	case verb == "new":
		err = p.renew(argument)
	case p.client == nil:
		err = errors.New("there is no client yet")
	case verb == "repeat":
		p.rounds, err = strconv.Atoi(argument)
	case verb == "end":
		err = p.repeat()
		p.rounds, p.body = 0, nil
	case p.rounds > 0:
		p.body = append(p.body, text)
	default:
		return p.client.perform(verb, argument)
	}
	return nil, err
}

func (p *player) renew(saved string) (err error) {
	var d description
	switch {
	case saved != "":
		d, err = readDescription(saved)
	case p.client != nil:
		d = p.client.game.description
	default:
		err = errors.New("the first client needs definitions")
	}
	if err == nil {
		p.client, err = newClient(d)
	}
	return err
}

func (p *player) repeat() error {
	var actions []func() error
	for _, text := range p.body {
		verb, argument, _ := strings.Cut(text, " ")
		action := func() error {
			_, err := p.client.perform(verb, argument)
			return err
		}
		if verb == "down" {
			packet, err := parseCounting(argument)
			if err != nil {
				return err
			}
			action = func() error {
				defer packet.advance()
				return p.client.apply(packet.bytes)
			}
		}
		actions = append(actions, action)
	}
	for round := range p.rounds {
		for _, action := range actions {
			if err := action(); err != nil {
				return fmt.Errorf("round %d: %w", round, err)
			}
		}
	}
	return nil
}

// counting is a packet in a repeat, some of whose numbers rise in each round.
type counting struct {
	bytes    []byte
	counters []counter
}

type counter struct{ bit, width, step int }

func parseCounting(argument string) (c counting, err error) {
	words := strings.Split(argument, " ")
	c.bytes, err = hex.DecodeString(words[0])
	for _, word := range words[1:] {
		var n counter
		if _, bad := fmt.Sscanf(word, "%d:%d:%d", &n.bit, &n.width, &n.step); bad != nil || n.bit < 0 || n.bit+n.width > 8*len(c.bytes) {
			return c, fmt.Errorf("%q is no counter in this packet", word)
		}
		c.counters = append(c.counters, n)
	}
	return c, err
}

func (c counting) advance() {
	for _, n := range c.counters {
		for at, carry := n.bit, n.step; carry != 0 && at < n.bit+n.width; at++ {
			carry += int(c.bytes[at/8] >> (at % 8) & 1)
			c.bytes[at/8] = c.bytes[at/8]&^(1<<(at%8)) | byte(carry&1)<<(at%8)
			carry >>= 1
		}
	}
}

// recorder performs steps and writes them down, with their results.
type recorder struct {
	player
	out *bufio.Writer
	err error // the first
}

func newRecorder(out io.Writer) *recorder { return &recorder{out: bufio.NewWriter(out)} }

func (r *recorder) comment(format string, args ...any) { fmt.Fprintf(r.out, "# "+format+"\n", args...) }

// do performs the step made of those words that are not empty.
func (r *recorder) do(words ...string) []string {
	text := join(words...)
	results, err := r.perform(text)
	if err != nil && r.err == nil {
		r.err = fmt.Errorf("%.60s: %w", text, err)
	}
	r.write(text, results)
	return results
}

func (r *recorder) write(text string, results []string) {
	fmt.Fprintln(r.out, text)
	for _, line := range results {
		fmt.Fprintln(r.out, " ", line)
	}
}

func (r *recorder) finish() error { return errors.Join(r.err, r.out.Flush()) }

func join(words ...string) string {
	return strings.Join(slices.DeleteFunc(words, func(w string) bool { return w == "" }), " ")
}
