package replicate_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash"
	"iter"
	"math"

	"github.com/earshot-go/earshot/replicate"
)

// trace records what a game could observe of a simulation. It lists the fields of
// each struct, so that a new field changes no digest. A nil trace records nothing.
type trace struct {
	sum   hash.Hash     // or nil
	notes []observation // of this tick
	data  []byte        // behind those
}

type observation struct {
	tag  uint64
	what string
	data []byte
	text bool
}

func (o observation) String() string {
	if o.text {
		return fmt.Sprintf("%s of viewer %d: %s", o.what, o.tag, o.data)
	}
	return fmt.Sprintf("%s of viewer %d: %x", o.what, o.tag, o.data)
}

func newTrace() *trace { return &trace{sum: sha256.New()} }

// digest stands for everything recorded so far.
func (t *trace) digest() []byte { return t.sum.Sum(nil)[:12] }

// compare returns the first difference within this tick.
func (t *trace) compare(other *trace) error {
	for i, a := range t.notes[:min(len(t.notes), len(other.notes))] {
		if b := other.notes[i]; a.tag != b.tag || a.what != b.what || !bytes.Equal(a.data, b.data) {
			return fmt.Errorf("the runs differ:\n%v\n%v", a, b)
		}
	}
	if len(t.notes) != len(other.notes) {
		return fmt.Errorf("one run made %d observations, and the other %d", len(t.notes), len(other.notes))
	}
	return nil
}

func (t *trace) beginTick() {
	if t != nil {
		t.notes, t.data = t.notes[:0], t.data[:0]
	}
}

// served records a packet, and the statistics after it.
func (t *trace) served(w *watcher, kinds *simKinds) {
	if t == nil {
		return
	}
	t.bytes(w, "packet", w.packet)
	v := w.Stats()
	t.values(w, "Viewer.Stats", v.Packets, v.Bits, v.Updates, v.Arrived, v.Lost, v.Loss, v.Silence, v.Throttled,
		v.InView, v.Waiting, v.LongestWait, v.EventsQueued, v.EventsExpired,
		v.InputsAccepted, v.InputsLate, v.InputsRefused, v.InputLead)
	for id, kind := range kinds.all() {
		k := kind.Stats(w.Viewer)
		t.values(w, "Kind.Stats", id, k.Bits, k.Updates, k.Waiting, k.LongestWait)
	}
}

// frame records an acknowledgement, and what the client shows.
func (t *trace) frame(w *watcher) {
	if t == nil {
		return
	}
	t.bytes(w, "ack", w.ack)
	at := w.replica.Instant()
	t.values(w, "Replica.Instant", at.Tick, at.Packet)
	for _, kind := range w.kinds.all() {
		t.states(w, "Kind.Drawn", kind.drawn(w.replica))
	}
}

// command records an input that is due, and the world rewound to what it saw
// and to an earlier instant, which may lie beyond MaxRewind.
func (t *trace) command(w *watcher, kinds *simKinds, c replicate.Command[move]) {
	if t == nil {
		return
	}
	t.values(w, "command", c.Seq, c.Input, c.Saw.Tick, c.Saw.Packet)
	earlier := replicate.Instant{Tick: c.Saw.Tick - float64(c.Seq%16), Packet: c.Saw.Packet}
	for _, kind := range kinds.all() {
		t.states(w, "Kind.Rewind", kind.rewound(w.Viewer, c.Saw))
		t.states(w, "earlier Kind.Rewind", kind.rewound(w.Viewer, earlier))
	}
}

func (t *trace) event(w *watcher, n note) {
	if t != nil {
		t.values(w, "event", n.N, len(n.Text), n.About)
	}
}

func (t *trace) crowds(w *watcher) {
	if t != nil {
		for _, c := range w.replica.Crowds() {
			t.values(w, "crowd", c.X, c.Z, c.Count)
		}
	}
}

func (t *trace) bytes(w *watcher, what string, data []byte) {
	if t != nil {
		t.record(observation{tag: w.tag, what: what}, append(t.data, data...))
	}
}

func (t *trace) values(w *watcher, what string, values ...any) {
	if t != nil {
		t.record(observation{tag: w.tag, what: what, text: true}, fmt.Appendln(t.data, values...))
	}
}

func (t *trace) states(w *watcher, what string, states iter.Seq2[replicate.Key, state]) {
	for key, s := range states {
		t.record(observation{tag: w.tag, what: what}, appendState(binary.BigEndian.AppendUint64(t.data, uint64(key)), s))
	}
}

// record takes t.data with the observation's own data appended.
func (t *trace) record(o observation, extended []byte) {
	o.data = extended[len(t.data):]
	t.notes = append(t.notes, o)
	if t.data = extended; t.sum == nil {
		return
	}
	framed := binary.AppendUvarint(binary.AppendUvarint(append(extended, o.what...), o.tag), uint64(len(o.data)))
	t.sum.Write(framed[len(extended)-len(o.data):])
	t.data = framed
}

func appendState(dst []byte, s state) []byte {
	floats := func(values ...float32) {
		for _, v := range values {
			dst = binary.BigEndian.AppendUint32(dst, math.Float32bits(v))
		}
	}
	flag := func(on bool) []byte {
		if on {
			return append(dst, 1)
		}
		return append(dst, 0)
	}
	switch u, c, f := s.unit, s.crate, s.flyer; s.kind {
	case unitKind:
		floats(u.X, u.Z, u.Yaw, float32(u.Health), float32(u.Stance), float32(u.Ammo), float32(u.Plan))
		return append(binary.BigEndian.AppendUint64(dst, uint64(u.Target)), u.Name...)
	case crateKind:
		floats(c.X, c.Z, c.Spin.X, c.Spin.Y, c.Spin.Z, c.Spin.W)
		return flag(c.Open)
	case lockerKind:
		floats(s.front.X, s.front.Z, float32(s.front.Heat))
		return binary.BigEndian.AppendUint64(dst, s.front.Serial)
	case scoreKind:
		return binary.AppendVarint(dst, s.score.Points)
	default:
		floats(f.X, f.Y, f.Z, f.Yaw)
		return flag(f.Lit)
	}
}
