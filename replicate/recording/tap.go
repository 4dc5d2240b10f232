package recording

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/internal/access"
	"github.com/earshot-go/earshot/replicate/internal/applied"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/compose"
	"github.com/earshot-go/earshot/replicate/internal/keyframe"
	"github.com/earshot-go/earshot/replicate/internal/replica"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/tape"
)

// Tap follows one stream by decoding it, which costs what it costs a client. Its
// recorders, buffers and meters can start and stop at any time.
//
// It works inside the calls of whatever it taps. So its methods, and those of what it
// returns, belong to that one's goroutine unless they say otherwise.
type Tap struct {
	shadow *replica.Playback
	first  []byte // describes the schema, for format 1
	empty  []byte // the keyframe of a replica that has no stream
	detach func() // nil once closed
	err    error
	tick   schema.Tick // of the last packet

	sinks  []sink
	meters []*Meter
	frame  []byte // a keyframe of the shadow as it is, or empty
	ack    []byte
}

// sink takes a tap's packets, and asks it for keyframes.
type sink interface {
	// took is called after the shadow has taken a packet, whose tick may be before the last.
	took(kind tape.Kind, packet []byte, rewound bool)
	// ended is called when there will be no more, with the reason if that is a fault.
	ended(err error)
}

// newTap returns a tap whose shadow is a copy of from, or with nil, is empty.
func newTap(c *schema.Catalog, from *replica.Replica) (*Tap, error) {
	first, err := keyframe.Describe(c)
	if err != nil {
		return nil, err
	}
	t := &Tap{shadow: replica.NewGeneric(), first: first}
	t.empty = keyframe.Append(nil, t.shadow.Replica, first)
	state := t.empty
	if from != nil {
		state, t.tick = keyframe.Append(nil, from, first), from.Newest().Tick
	}
	return t, t.shadow.Jump(func() error { return keyframe.Load(state, t.shadow) })
}

// TapViewer follows the packets that a viewer's client applies, each once it is
// acknowledged, so a round trip late. It must come before the first packet after
// [replicate.Server.AddViewer] or [replicate.Viewer.Reset], and closes with the viewer.
func TapViewer(v *replicate.Viewer) (*Tap, error) {
	s := access.Inside[compose.Sender](v)
	switch {
	case s == nil:
		return nil, replicate.ErrNoViewer
	case s.Tap != nil:
		return nil, fmt.Errorf("%w: the viewer has a tap already", replicate.ErrConfig)
	case !s.Fresh():
		return nil, fmt.Errorf("%w: the viewer has sent packets; tap it straight after AddViewer or Reset", replicate.ErrConfig)
	}
	t, err := newTap(s.Catalog(), nil)
	if err != nil {
		return nil, err
	}
	log := applied.New(s, t.take, t.Close)
	s.Tap, t.detach = log, func() {
		s.Tap = nil
		log.Drain()
	}
	return t, nil
}

// TapReplica follows the packets that a replica applies from now on.
func TapReplica(p *replicate.Replica) (*Tap, error) {
	core := access.Inside[replica.Replica](p)
	if err := core.CheckFree(); err != nil {
		return nil, err
	}
	t, err := newTap(core.Insides().First, core)
	if err != nil {
		return nil, err
	}
	core.Tap, t.detach = (*replicaTap)(t), func() { core.Tap = nil }
	return t, nil
}

type replicaTap Tap

func (t *replicaTap) Taking(packet []byte) { (*Tap)(t).take(packet, false) }

// TapWorld follows an all-seeing view, inside [replicate.Server.Tick]: every entity of
// every space, whatever the veto, with its private fields, and every event but those
// for one viewer. It is no viewer, and is not among the server's.
//
// It is in the server's format, with up to [replicate.MaxPacket] bytes of entities a
// tick. Any more wait their turn.
func TapWorld(s *replicate.Server) (*Tap, error) {
	shared := access.Inside[compose.Shared](s)
	t, err := newTap(shared.Catalog, nil)
	if err != nil {
		return nil, err
	}
	o := shared.AddObserver(codec.MaxPacket)
	take := func(packet []byte) { t.take(packet, false) }
	t.detach, o.OnTick = o.Close, func() {
		o.Serve(take)
		if t.ack = t.shadow.AppendAck(t.ack[:0], 0, false); len(t.ack) > 0 && t.detach != nil {
			t.fail(errors.Join(o.Err, o.Receive(t.ack, shared.Clock.Now(), false)))
		}
	}
	return t, nil
}

// ErrRewound ends a recording whose stream has gone back to an earlier tick, as when
// a replica moves to another server.
var ErrRewound = errors.New("recording: the stream has gone back to an earlier tick")

func (t *Tap) take(packet []byte, filler bool) {
	if t.err != nil || len(packet) == 0 && !t.shadow.Connected() {
		return
	}
	t.shadow.Metered = len(t.meters) > 0
	if err := t.shadow.Play(packet); err != nil {
		if !errors.Is(err, replicate.ErrStale) { // a further packet may have come before any greeting
			t.fail(err)
		}
		return
	}
	before, kind := t.tick, tape.Filler
	if t.frame = t.frame[:0]; len(packet) > 0 {
		t.tick = t.shadow.Newest().Tick
	}
	if !filler {
		kind = tape.Packet
		for _, m := range t.meters {
			m.add(t.shadow, len(packet))
		}
	}
	for _, s := range t.sinks {
		s.took(kind, packet, t.tick < before)
	}
}

// keyframe returns the shadow's state, which is valid until the next packet.
func (t *Tap) keyframe() []byte {
	if len(t.frame) == 0 {
		t.frame = keyframe.Append(t.frame, t.shadow.Replica, t.first)
	}
	return t.frame
}

// since returns the time from a tick to that of the last packet.
func (t *Tap) since(tick schema.Tick) time.Duration {
	return span(t.tick-tick, t.shadow.Newest().Interval)
}

// span returns the length of so many ticks, or the longest there is.
func span(ticks schema.Tick, interval time.Duration) time.Duration {
	return time.Duration(min(ticks, schema.Tick(math.MaxInt64/max(interval, 1)))) * interval
}

// without returns a list less one item, and leaves the old one to whoever is reading it.
func without[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(slices.Clone(list), func(other T) bool { return other == item })
}

func (t *Tap) fail(err error) {
	if err != nil && t.err == nil {
		t.err = fmt.Errorf("recording: the tap could not follow its stream: %w", err)
		t.end()
	}
}

func (t *Tap) end() {
	for _, s := range t.sinks {
		s.ended(t.err)
	}
	t.sinks, t.meters = nil, nil
}

// usable returns why nothing more can be started.
func (t *Tap) usable() error {
	if t.err == nil && t.detach == nil {
		return fmt.Errorf("%w: the tap is closed", replicate.ErrConfig)
	}
	return t.err
}

// Err returns what has stopped the tap from following its stream, such as a world
// beyond a replica's limits, or nil. Its recorders end with the same error.
func (t *Tap) Err() error { return t.err }

// Close stops the tap and its recorders, without waiting for them. Its buffers and
// meters keep what they have. Closing twice does nothing.
func (t *Tap) Close() {
	if detach := t.detach; detach != nil {
		t.detach = nil
		detach()
		t.end()
	}
}
