package protocol

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
)

// step is one unindented line of a transcript, and the lines indented under it.
type step struct {
	verb, argument string
	result         []string
}

// client is what a transcript drives.
type client interface {
	apply(packet []byte) []string
	input(values []string)
	ack() []byte
	draw(tick float64) []string
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func parseTranscript(text string) (steps []step) {
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		if result, indented := strings.CutPrefix(line, "  "); indented {
			last := &steps[len(steps)-1]
			last.result = append(last.result, result)
		} else {
			verb, argument, _ := strings.Cut(line, " ")
			steps = append(steps, step{verb: verb, argument: argument})
		}
	}
	return steps
}

func formatTranscript(steps []step) string {
	var text strings.Builder
	for _, s := range steps {
		text.WriteString(strings.TrimSpace(s.verb+" "+s.argument) + "\n")
		for _, line := range s.result {
			text.WriteString("  " + line + "\n")
		}
	}
	return text.String()
}

// perform returns the step with the result that c gives.
func (s step) perform(c client) step {
	switch s.verb {
	case "down":
		s.result = c.apply(must(hex.DecodeString(s.argument)))
	case "up":
		s.result = strings.Fields(hex.EncodeToString(c.ack()))
	case "draw":
		s.result = c.draw(must(strconv.ParseFloat(s.argument, 64)))
	case "input":
		values := strings.Fields(s.argument)
		for i := range values {
			_, values[i], _ = strings.Cut(values[i], "=")
		}
		c.input(values)
	case "repeat":
		s.result = repeat(s.argument, c)
	}
	return s
}

// repeat performs "N STEP", and returns the last result.
func repeat(argument string, c client) (result []string) {
	words := strings.SplitN(argument, " ", 3)
	s := step{verb: words[1], argument: words[2]}
	for range must(strconv.Atoi(words[0])) {
		result = s.perform(c).result
		if s.verb == "down" {
			s.argument = hex.EncodeToString(addToSeq(must(hex.DecodeString(s.argument)), 63))
		}
	}
	return result
}

// addToSeq adds n to the low bits of a packet's seq, in place.
func addToSeq(packet []byte, n uint32) []byte {
	const shift, mask = 5, 0xFFFF << 5 // from the packet's third byte
	word := binary.LittleEndian.Uint32(packet[2:])
	binary.LittleEndian.PutUint32(packet[2:], word&^mask|(word+n<<shift)&mask)
	return packet
}

func replay(steps []step, c client) (results []step) {
	for _, s := range steps {
		results = append(results, s.perform(c))
	}
	return results
}

func formatField(name string, value any) string {
	switch v := value.(type) {
	case string:
		value = strconv.QuoteToASCII(v)
	case quaternion:
		value = fmt.Sprintf("%v,%v,%v,%v", v[0], v[1], v[2], v[3])
	}
	return fmt.Sprintf(" %s=%v", name, value)
}

func formatHeld(k fmt.Stringer, tick int64, how [5]bool, values string) string {
	var words []string
	for i, word := range [...]string{"near", "subscribed", "followed", "owned", "grouped"} {
		if how[i] {
			words = append(words, word)
		}
	}
	return fmt.Sprintf("held %v @%d %s %s", k, tick, strings.Join(words, ","), values)
}

func formatLeave(k fmt.Stringer, why string) string { return fmt.Sprintf("leave %v %s", k, why) }

func formatCrowd(x, z float32, count int) string {
	return fmt.Sprintf("crowd x=%v z=%v count=%d", x, z, count)
}

// parseFloat reads a 32-bit float.
func parseFloat(text string) float64 { return must(strconv.ParseFloat(text, 32)) }

func parseQuaternion(text string) (q quaternion) {
	must(fmt.Sscanf(text, "%g,%g,%g,%g", &q[0], &q[1], &q[2], &q[3]))
	return q
}

func parseKey(text string) (k key) {
	must(fmt.Sscanf(text, "%d:%d", &k.index, &k.generation))
	return k
}

// recorder writes a transcript of what is done to a client.
type recorder struct {
	client client
	steps  []step
}

func (r *recorder) do(verb, argument string) []string {
	s := step{verb: verb, argument: argument}.perform(r.client)
	r.steps = append(r.steps, s)
	return s.result
}

func (r *recorder) ack() []byte { return must(hex.DecodeString(strings.Join(r.do("up", ""), ""))) }
