package transcript

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/wire"
)

// This file builds packets by hand, in the notation of docs/protocol.md. A string of bits
// is words such as u7:32, g0:5, s0:-1, r2:9, 0110 (flags), f:0.5 (a 64-bit float),
// x:0aff (bytes) and n:dot (a name).

func write(w *wire.Writer, notation string) {
	for word := range strings.FieldsSeq(notation) {
		kind, text, isValue := strings.Cut(word, ":")
		size, _ := strconv.Atoi(kind[1:])
		switch {
		case !isValue:
			for _, flag := range word {
				w.Bool(flag == '1')
			}
		case kind[0] == 'u':
			w.Bits(must(strconv.ParseUint(text, 10, 64)), size)
		case kind[0] == 'g':
			w.Golomb(must(strconv.ParseUint(text, 10, 64)), size)
		case kind[0] == 's':
			w.Golomb(wire.Zigzag(must(strconv.ParseInt(text, 10, 64))), size)
		case kind[0] == 'r':
			v := must(strconv.ParseUint(text, 10, 64))
			zeros := min(v>>size, 3)
			w.Bits(0, int(zeros))
			w.Golomb(v-zeros<<size, size)
		case kind == "f":
			w.Bits(math.Float64bits(must(strconv.ParseFloat(text, 64))), 64)
		case kind == "n":
			write(w, fmt.Sprintf("u8:%d x:%x", len(text), text))
		default:
			w.Copy(must(hex.DecodeString(text)), 0, 4*len(text))
		}
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func packed(notation string) string {
	var w wire.Writer
	write(&w, notation)
	return hex.EncodeToString(w.Bytes())
}

func length(notation string) int {
	var w wire.Writer
	write(&w, notation)
	return w.Len()
}

var f = fmt.Sprintf

func flagOf(set bool) string {
	if set {
		return "1"
	}
	return "0"
}

func optional(notation string) string { return flagOf(notation != "") + " " + notation }

func list(items ...string) (notation string) {
	for _, item := range items {
		notation += " 1 " + item
	}
	return notation + " 0 "
}

// script is a transcript being written by a test, which plays the server. Each step
// says what its result must hold, so that a golden file is more than what the replica did.
type script struct {
	*recorder
	t *testing.T

	greeting greeting
	saved    string // the last client's definitions
	sections int
	sent     [5]int // messages, by stream
}

type greeting struct {
	epoch, session                uint32
	seq, interval, history, limit int
	tick                          uint64
}

var usualGreeting = greeting{epoch: 7, session: 7, seq: 1, interval: 50_000_000, history: 64, limit: 1200, tick: 100}

func start(epoch uint32, seq int64) string {
	return f("u4:2 u20:%d ", (int64(epoch)*648055+seq)&(1<<20-1))
}

func (g greeting) String() string {
	return start(g.epoch, int64(g.seq)) + f("10 u32:%d u32:%d u6:%d u30:%d u11:%d u16:%d u40:%d ", g.epoch, g.session, g.seq, g.interval, g.history, g.limit, g.tick)
}

// packet is a numbered one. The zero value is empty, and builds on the newest.
type packet struct {
	header            string // in place of the next three
	lost, older, skip int    // packets since the newest; how far its base is before that; ticks
	status            string
	diffs, keyed      []string
	synced            bool
	events            []string
	crowds, part      string
	extensions        []string
}

func keyed(updates ...string) packet { return packet{keyed: updates} }
func diffs(updates ...string) packet { return packet{diffs: updates} }

func (s *script) seq() int64   { return int64(s.client.replica.Instant().Packet) }
func (s *script) tick() uint64 { return s.client.replica.Tick() }

func (s *script) build(p packet) string {
	header := cmp.Or(p.header, start(s.greeting.epoch, s.seq()+1+int64(p.lost))+f("0 g2:%d g0:%d", p.lost+p.older, p.skip))
	extras := ""
	if p.events != nil || p.crowds != "" || p.part != "" || p.extensions != nil {
		extras = list(p.events...) + optional(p.crowds) + " " + optional(p.part) + list(p.extensions...)
	}
	return f("%s %s g4:%d %s g0:%d %s %s %s", header, optional(p.status), len(p.diffs), strings.Join(p.diffs, " "),
		len(p.keyed), strings.Join(p.keyed, " "), flagOf(p.synced), optional(extras))
}

func (s *script) further(ahead int64, part string) string {
	return start(s.greeting.epoch, s.seq()+ahead) + "11 " + optional(part) + " 0"
}

// fragment has data in the notation.
func fragment(stream, message, offset int, last bool, data string) string {
	bytes := packed(data)
	return f("0 u3:%d u20:%d 0 g6:%d %s g4:%d x:%s", stream, message, offset, flagOf(last), len(bytes)/2, bytes)
}

func cancelled(stream, message int) string { return f("0 u3:%d u20:%d 1", stream, message) }

// section returns a part with no report, which polls every stream.
func section(number int, fragments ...string) string {
	return "0" + list(fragments...) + f("1 u5:31 u20:%d", number)
}

func (s *script) section(fragments ...string) string {
	s.sections++
	return section(s.sections, fragments...)
}

// whole returns the fragment that is all of a stream's next message.
func (s *script) whole(stream int, message string) string {
	s.sent[stream]++
	return fragment(stream, s.sent[stream]-1, 0, true, message)
}

// messages returns a packet with a stream's next messages.
func (s *script) messages(stream int, messages ...string) packet {
	var fragments []string
	for _, m := range messages {
		fragments = append(fragments, s.whole(stream, m))
	}
	return packet{part: s.section(fragments...)}
}

// report returns a part that has only a report. Its runs are pairs of numbers as they travel.
func report(newest int, runs []int, taken map[int]int) string {
	notation := f("1 u20:%d g0:%d", newest, len(runs)/2)
	for _, n := range runs {
		notation += f(" g0:%d", n)
	}
	for stream := range 5 {
		n, given := taken[stream]
		notation += " " + flagOf(given)
		if given {
			notation += f(" u20:%d", n)
		}
	}
	return notation + " 0 0"
}

func saved(d description) string { return must(must(define(d)).saved()) }

// fresh begins a case with a new client.
func (s *script) fresh(title string, own description) {
	fmt.Fprintln(s.out)
	s.comment("%s", title)
	if saved := saved(own); saved != s.saved {
		s.saved = saved
		s.do("new", saved)
	} else {
		s.do("new")
	}
}

// session returns the first packet of a session, with a description in the notation.
func (s *script) session(g greeting, description string) packet {
	s.greeting, s.sections, s.sent = g, 0, [5]int{}
	p := s.messages(control, "u8:0 "+description)
	p.header = g.String()
	return p
}

// begin begins a case with a new client that has the schema, at tick 100.
func (s *script) begin(title string, d description) { s.beginWith(title, d, usualGreeting) }

func (s *script) beginWith(title string, d description, g greeting) {
	s.t.Helper()
	s.fresh(title, d)
	s.gives(s.session(g, "x:"+s.saved))
}

// The message streams.
const (
	control = iota
	calls
	events
	transfers
	payloads
)

// step performs one whose results must be exactly those given.
func (s *script) step(text string, want ...string) {
	s.t.Helper()
	assert.Equal(s.t, want, s.do(text), text)
}

// gives applies a packet, whose results other than its tick must be exactly those given.
func (s *script) gives(p packet, want ...string) {
	s.t.Helper()
	s.rawGives(s.build(p), want...)
}

func (s *script) rawGives(notation string, want ...string) {
	s.t.Helper()
	got := slices.DeleteFunc(s.do("down", packed(notation)), func(line string) bool { return line == f("tick %d", s.tick()) })
	require.NoError(s.t, s.client.refusal)
	assert.Equal(s.t, strings.Join(want, "\n"), strings.Join(got, "\n"))
}

// applies is gives for a packet whose results only set the scene.
func (s *script) applies(p packet) {
	s.t.Helper()
	s.do("down", packed(s.build(p)))
	require.NoError(s.t, s.client.refusal)
}

// refuses gives a packet that is sound but for one thing. The replica's error must
// have the given words, which shows that it is refused for that.
func (s *script) refuses(why, words string, p packet) {
	s.t.Helper()
	s.rawRefuses(why, words, s.build(p))
}

func (s *script) rawRefuses(why, words, notation string) {
	s.t.Helper()
	s.comment("%s", why)
	require.Equal(s.t, []string{"refused"}, s.do("down", packed(notation)), why)
	assert.ErrorContains(s.t, s.client.refusal, words, why)
}

// ends gives a packet that ends the session, for a reason that has the given words.
func (s *script) ends(words string, p packet, before ...string) {
	s.t.Helper()
	assert.Equal(s.t, append(before, "ended"), s.do("down", packed(s.build(p))), words)
	assert.ErrorContains(s.t, s.client.refusal, words)
}

// acks requires the acknowledgement whose bits after the tag are given.
func (s *script) acks(notation string) {
	s.t.Helper()
	s.step("up", packed(start(s.greeting.epoch, s.seq()+1<<19)+notation))
}

// acksPart is acks for one with no receipts, time or inputs.
func (s *script) acksPart(part string) {
	s.t.Helper()
	s.acks("g2:0 0 g0:0 " + optional(part) + " 0")
}

// The words of the replica's errors.
const (
	stale      = "stale"
	outOfRange = "a value is out of range"
	leftOver   = "bits follow its end"
	endsEarly  = "malformed"
)

func number(name string) field { return field{name: name, typ: intType, max: 9} }

func axis(name string, a replicate.Axis) field {
	return field{name: name, typ: floatType, lo: -8, hi: 8, step: 0.25, axis: a}
}

// basic is the schema of most cases. A dot's code 32 is 0.
var basic = description{
	kinds: []definition{
		{name: "dot", fields: []field{axis("x", replicate.X), axis("z", replicate.Z)}},
		{name: "bag", fields: []field{
			number("n"),
			{name: "items", typ: listType, most: 4, elem: []field{{name: "id", typ: intType, max: 5}, {name: "tag", typ: bytesType, most: 3}}},
			{name: "secret", typ: bytesType, most: 4, access: ownerOnly},
		}},
		{name: "link", fields: []field{
			{name: "to", typ: refType},
			{name: "hp", typ: intType, min: 1, max: 4, access: ownerOnly},
			{name: "heat", typ: floatType, lo: 2, hi: 5, step: 1, access: groupOnly},
			{name: "spin", typ: rotationType, bits: 2, access: ownerOnly},
			{name: "name", typ: stringType, most: 5, access: ownerOnly},
			{name: "spy", typ: refType, access: ownerOnly},
		}},
	},
	events: []definition{
		{name: "say", reliable: true, fields: []field{{name: "who", typ: refType}, number("n")}},
		{name: "ping", fields: []field{number("n")}},
	},
	input: &definition{name: "input", fields: []field{number("n")}},
	calls: []definition{
		{name: "note", fields: []field{number("n")}},
		{name: "ask", fields: []field{number("n")}, reply: &definition{fields: []field{{name: "who", typ: refType}, number("n")}}},
	},
	payloads: []definition{
		{name: "map", most: 100_000, fields: []field{number("n")}},
		{name: "photo", upload: true, most: 500, fields: []field{number("n")}},
	},
}

// These return keyed updates of the basic schema, whose index is step beyond the last.

func dot(step, x int) string { return f("g4:%d g0:0 0 u2:0 0 0 0 u7:%d u7:32", step, x) }

// dotWith takes the bits from the shape to the parent.
func dotWith(step int, between string, x int) string {
	return f("g4:%d g0:0 0 u2:0 %s u7:%d u7:32", step, between, x)
}

func child(step, parent int) string { return dotWith(step, f("0 0 1 g8:%d g0:0", parent), 32) }

// followed is a dot that is near and followed.
func followed(step int) string { return dotWith(step, "1 u5:5 0 0", 32) }

func destroyed(step int) string { return f("g4:%d g0:0 1 1 g0:1 0 0", step) }

// say is the reliable event, so many ticks after the last.
func say(later int64, who, n int) string { return f("g0:0 g0:%d u4:%d g8:%d g0:0", later, n, who) }
