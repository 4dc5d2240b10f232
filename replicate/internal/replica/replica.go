// Package replica is the client's store. It parses a packet whole, and only then
// commits it; keeps each entity's recent samples; and runs the clock by which
// they are drawn.
package replica

import (
	"slices"
	"time"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

// Config configures a replica.
type Config struct {
	EntityLimit int
	RenderDelay time.Duration // 0 to follow the link
}

// Departure says why an entity is no longer held. Zero is no departure.
type Departure uint8

// The reasons to leave.
const (
	OutOfView Departure = iota + 1
	Destroyed
	Disconnected
)

func (d Departure) String() string {
	switch d {
	case OutOfView:
		return "out of view"
	case Destroyed:
		return "destroyed"
	case Disconnected:
		return "disconnected"
	}
	return "no departure"
}

// Handlers are the game's functions for one kind. Any may be nil.
type Handlers struct {
	Enter, Change func(*Track)
	Leave         func(*Track, Departure)
}

// Stats counts what a replica has applied.
type Stats struct{ Packets, Bits, Updates, Entered, Left uint64 }

// Replica is a client's copy of what its viewer sees.
type Replica struct {
	catalog  *schema.Catalog
	checksum uint32
	limit    int
	hasRefs  bool // some kind has a reference

	stream conn.Receiver
	inbox  conn.Inbox
	inputs conn.InputSender
	store  store
	clock  clock

	followed schema.Key // held, or zero
	crowd    []codec.Summary
	handlers []Handlers                   // by kind
	onEvent  []func(state []uint32)       // by kind; any may be nil
	onSynced func(t *Track, input uint64) // or nil

	packet   packet
	applying bool // handlers may be running
	stats    Stats
}

// New returns an empty replica.
func New(c *schema.Catalog, cfg Config) Replica {
	return Replica{
		catalog: c, checksum: codec.Checksum(c), limit: cfg.EntityLimit,
		hasRefs: slices.ContainsFunc(c.Kinds, func(l *schema.Layout) bool { return len(l.Refs) > 0 }),
		inbox:   conn.NewInbox(c), inputs: conn.NewInputSender(c.Input), store: newStore(c),
		clock: clock{fixedDelay: cfg.RenderDelay}, handlers: make([]Handlers, len(c.Kinds)), onEvent: make([]func([]uint32), len(c.Events)),
	}
}

// OnKind sets the handlers for a kind of entity.
func (p *Replica) OnKind(kind int, h Handlers) { p.handlers[kind] = h }

// OnEvent sets the handler for a kind of event.
func (p *Replica) OnEvent(kind int, handle func(state []uint32)) { p.onEvent[kind] = handle }

// OnSynced sets the function that is called, before any handler, when a packet
// leaves the followed entity exact after the given input.
func (p *Replica) OnSynced(f func(t *Track, input uint64)) { p.onSynced = f }

// Newest returns the position of the newest packet applied.
func (p *Replica) Newest() *conn.Position { return p.stream.Newest() }

// Connected reports whether a packet of the present stream has been applied.
func (p *Replica) Connected() bool { return p.Newest().Seq != 0 }

// Followed returns the followed entity, or zero.
func (p *Replica) Followed() schema.Key { return p.followed }

// Crowd returns the latest summaries, for reading.
func (p *Replica) Crowd() []codec.Summary { return p.crowd }

// Stats counts what has been applied.
func (p *Replica) Stats() Stats { return p.stats }

// Tracks returns every track, held or lingering, in order of key, for reading.
func (p *Replica) Tracks() []Entry { return p.store.entries }

// Track returns an entity's track, held or lingering, or nil.
func (p *Replica) Track(key schema.Key) *Track { return find(p.store.entries, key) }

// Advance moves the clock on by one frame.
func (p *Replica) Advance(dt time.Duration) {
	if p.Connected() {
		p.clock.advance(dt, p.Newest())
	}
}

// Instant returns the moment to draw.
func (p *Replica) Instant() codec.Instant { return p.clock.drawn(p.Newest()) }

// RenderDelay returns how far that is behind the arriving packets.
func (p *Replica) RenderDelay() time.Duration { return p.clock.delay() }

// SendInput queues an input, and returns its number. There must be a stream.
func (p *Replica) SendInput(state []uint32) uint64 {
	return p.inputs.Push(state, p.clock.serverTick(p.Newest()), p.Instant())
}

// AppendAck appends the client's packet, if there is a stream.
func (p *Replica) AppendAck(dst []byte) []byte {
	if !p.Connected() {
		return dst
	}
	var w wire.Writer
	w.Reset(dst)
	p.stream.WriteAck(&w)
	p.inputs.Write(&w, p.Newest())
	return w.Bytes()
}
