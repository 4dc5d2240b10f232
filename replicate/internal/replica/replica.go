// Package replica is the client's store. It parses a packet whole, and only then
// commits it; keeps each entity's recent samples; and runs the clock by which
// they are drawn.
//
// Kinds, events and payloads are numbered here as the game defined them. In format
// 2 the server's numbers may be others, and a [binding.Match] translates.
package replica

import (
	"time"

	"github.com/earshot-go/earshot/replicate/internal/binding"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/message"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/timeline"
)

// Config configures a replica.
type Config struct {
	EntityLimit int
	RenderDelay time.Duration // 0 to follow the link
	Budget      codec.Bits    // a second, upstream, in format 2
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
	cfg Config
	// own matches the definitions to themselves, as format 1 needs.
	definitions *binding.Definitions
	own         *binding.Match
	checksum    uint32
	// match is for the present stream. Until a schema arrives in format 2, it is nil.
	match *binding.Match

	stream  conn.Receiver
	inbox   conn.Inbox      // in format 1
	session *message.Client // in format 2; otherwise nil
	inputs  conn.InputSender
	uplink  uplink
	store   store
	clock   timeline.Clock
	events  events

	followed  schema.Key // held, or zero
	orphans   []*Track   // includes every track that has entered and has a parent, once
	leaving   []leaving  // in the order in which they were told
	crowd     []codec.Summary
	handlers  []Handlers                    // by kind
	onPayload []PayloadHandler              // by kind; any may be nil
	onApplied func(run uint64, synced bool) // or nil

	packet   packet
	applying bool // handlers may be running
	stats    Stats

	Tap      Tap       // or nil
	playback *Playback // or nil
}

// Init prepares an empty replica where it lies.
func (p *Replica) Init(d *binding.Definitions, cfg Config) {
	own, _ := d.Match(&d.Catalog)
	*p = Replica{
		cfg: cfg, definitions: d, clock: timeline.NewClock(cfg.RenderDelay), events: newEvents(len(d.Events)),
		handlers: make([]Handlers, len(d.Kinds)), onPayload: make([]PayloadHandler, len(d.Payloads)),
	}
	p.useFirst(own)
	p.use(own)
}

// use changes the schema of a replica that holds nothing.
func (p *Replica) use(m *binding.Match) {
	if m == p.match {
		return
	}
	p.match, p.store = m, store{}
	p.inputs.SetLayout(nil)
	if m != nil {
		p.store = newStore(m, p.definitions)
		p.inputs.SetLayout(m.Catalog.Input)
	}
}

// Definitions returns the game's schema.
func (p *Replica) Definitions() *binding.Definitions { return p.definitions }

// Match returns how that meets the server's, or nil if there is no stream or no schema yet.
func (p *Replica) Match() *binding.Match {
	if !p.Connected() {
		return nil
	}
	return p.match
}

// Session returns the stream's session, or nil in format 1.
func (p *Replica) Session() *message.Client { return p.session }

// OnKind sets the handlers for a kind of entity.
func (p *Replica) OnKind(kind int, h Handlers) { p.handlers[kind] = h }

// OnApplied sets the function that is called for each packet, before any handler, with
// the last input run. Synced says that what the client predicts is exact after that one.
func (p *Replica) OnApplied(f func(run uint64, synced bool)) { p.onApplied = f }

// Newest returns the position of the newest packet applied.
func (p *Replica) Newest() *conn.Position { return p.stream.Newest() }

// Connected reports whether a packet of the present stream has been applied.
func (p *Replica) Connected() bool { return p.Newest().Seq != 0 }

// Complete reports whether the server has said that the first view is.
func (p *Replica) Complete() bool { return p.session != nil && p.session.Complete(p.Newest().Epoch) }

// Followed returns the followed entity, or zero.
func (p *Replica) Followed() schema.Key { return p.followed }

// Crowd returns the latest summaries, for reading, and the bounds that they lie in.
func (p *Replica) Crowd() ([]codec.Summary, *schema.Bounds) { return p.crowd, &p.store.bounds }

// Stats counts what has been applied.
func (p *Replica) Stats() Stats { return p.stats }

// Tracks returns every track, held or lingering, in order of key, for reading.
func (p *Replica) Tracks() []Entry { return p.store.entries }

// Track returns an entity's track, held or lingering, or nil.
func (p *Replica) Track(key schema.Key) *Track { return find(p.store.entries, key) }

// Advance moves the clock on by one frame, and hands over the events that it reaches.
func (p *Replica) Advance(dt time.Duration) {
	if !p.Connected() {
		return
	}
	if p.playback == nil {
		p.uplink.advance(dt)
		p.clock.Advance(dt, p.Newest())
	}
	if len(p.events.waiting) > 0 && !p.applying {
		p.applying = true
		defer func() { p.applying = false }()
		p.events.reach(p.Instant().Tick)
	}
}

// Instant returns the moment to draw.
func (p *Replica) Instant() codec.Instant {
	if p.playback != nil {
		return codec.Instant{Tick: p.playback.Drawn, Packet: p.Newest().Seq}
	}
	return p.clock.Drawn(p.Newest())
}

// RenderDelay returns how far that is behind the arriving packets.
func (p *Replica) RenderDelay() time.Duration { return p.clock.Delay() }
