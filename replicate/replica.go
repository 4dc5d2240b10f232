package replicate

import (
	"cmp"
	"time"

	"github.com/earshot-go/earshot/replicate/internal/access"
	"github.com/earshot-go/earshot/replicate/internal/binding"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/replica"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/subscription"
)

// ReplicaConfig configures a [Replica]. Zero fields mean defaults.
type ReplicaConfig struct {
	_ incomparable

	// EntityLimit is the most entities held at once. Those that left within the last
	// round trip are kept too, up to twice the limit in all. A packet that would exceed
	// either is an [ErrLimit]. Each takes 1.6 KB, and 260 bytes for each plain field.
	// The default is 65,536.
	EntityLimit int
	// RenderDelay is how far behind the arriving packets [Replica.Advance] draws. By
	// default it follows their jitter, and the gaps that loss and the budget leave
	// between an entity's updates, from two ticks to 250 ms. Packets that are sent
	// further apart raise that limit to one and a half times their spacing, up to 1 s.
	RenderDelay time.Duration
	// Budget is the bits a second within which messages, requests and uploads are sent.
	// Acknowledgements and inputs count against it, and always go. The default is 128,000.
	Budget int
}

// Replica is a client's copy of what its viewer sees. It is for one goroutine.
type Replica struct {
	replicaHandle
	core replica.Replica

	onAdvance func(dt time.Duration) // the predictor's, or nil
	encoder   encoder
	crowds    []Crowd
}

type replicaHandle = access.Handle[replica.Replica]

// ReplicaStats counts what a replica has applied since it was made.
type ReplicaStats struct {
	Packets     uint64
	Bits        uint64
	Updates     uint64 // entity states
	Entered     uint64
	Left        uint64
	Entities    int // held now
	RenderDelay time.Duration
}

// Departure says why an entity is no longer on a replica.
type Departure uint8

const (
	// OutOfView means that it left the view, and may come back under the same key.
	OutOfView Departure = iota + 1
	// Destroyed means that it was despawned while in view.
	Destroyed
	// Disconnected means that the replica was reset or began a new stream.
	Disconnected
)

func (d Departure) String() string { return replica.Departure(d).String() }

// Sighting describes how a replica holds an entity.
type Sighting struct {
	Reason  subscription.Reason
	Owned   bool   // its OwnerOnly fields are shown
	Grouped bool   // it has GroupOnly fields, and they are shown
	Tick    uint64 // at which the server held this state
	// Behind reports that its collections are of an earlier tick, while a change too
	// large for a packet is on its way. They then change together.
	Behind bool
	// Controlled reports, in format 2, that the client controls it; see [Server.SetController].
	Controlled bool
}

// NewReplica returns an empty replica, which follows the first stream it meets.
func NewReplica(schema *Schema, cfg ReplicaConfig) (*Replica, error) {
	d, err := schema.compile()
	if err != nil {
		return nil, err
	}
	cfg.EntityLimit = cmp.Or(cfg.EntityLimit, 1<<16)
	if err := cmp.Or(atLeast("EntityLimit", cfg.EntityLimit, 1), atLeast("RenderDelay", cfg.RenderDelay, 0), atLeast("Budget", cfg.Budget, 0)); err != nil {
		return nil, err
	}
	p := new(Replica)
	p.replicaHandle = access.To(&p.core)
	p.core.Init(d, replica.Config{EntityLimit: cfg.EntityLimit, RenderDelay: cfg.RenderDelay, Budget: codec.Bits(cmp.Or(cfg.Budget, 128_000))})
	return p, nil
}

// Reset empties the replica for a connection to another server, or to one that
// has restarted. Every entity leaves as [Disconnected], pending requests and transfers
// fail, and handlers stay. Called from
// a handler, it does nothing.
func (p *Replica) Reset() { p.core.Reset() }

// Apply takes a packet from [Viewer.AppendPacket], whole or not at all, and keeps
// no reference to it. [ErrStale] is routine: a packet that was overtaken is
// refused, and whatever it carried that still matters is sent again.
//
// Once every state in the packet is in place it calls the handlers: for entities
// that entered or changed, then for events, then for entities that left, and last
// for replies and downloads. They may
// read the replica and send inputs, but not apply a packet.
//
// If a handler panics, the packet is still applied whole and the other handlers are
// still called, as deferred functions are. The first panic then reaches the caller.
func (p *Replica) Apply(packet []byte) error { return p.core.Apply(packet, 0, false) }

// ApplyAt is [Replica.Apply] for a packet that arrived at a known time, on any steady clock.
func (p *Replica) ApplyAt(packet []byte, arrived time.Duration) error {
	return p.core.Apply(packet, arrived, true)
}

// AppendAck appends the client's packet for the server to dst: what it has
// applied, and its latest inputs. Send one every tick. Before the first packet
// has been applied there is nothing to say, and it appends nothing.
func (p *Replica) AppendAck(dst []byte) []byte { return p.core.AppendAck(dst, 0, false) }

// AppendAckAt is [Replica.AppendAck] at a time on the clock of [Replica.ApplyAt]. In
// format 2 the server can then tell a slow frame, or a queue on the way up, from
// congestion on the way down.
func (p *Replica) AppendAckAt(dst []byte, now time.Duration) []byte {
	return p.core.AppendAck(dst, now, true)
}

// Complete reports whether all that was in view when the stream began has arrived, so
// that a loading screen can end. In format 1 it is never told.
func (p *Replica) Complete() bool { return p.core.Complete() }

// connected returns how the schema meets the server's, unless the caller has an error already.
func (p *Replica) connected(err error) (*binding.Match, error) {
	match := p.core.Match()
	if err == nil && match == nil {
		err = ErrNotConnected
	}
	return match, err
}

// Advance moves the replica's clock on by one frame, and fixes the [Instant] to
// draw. Call it once a frame, after applying that frame's packets. A client that
// never calls it draws the newest states, without interpolation.
//
// Within a stream the instant never goes back. It follows the pace of a server that
// runs slow, and stops one second past the newest packet.
func (p *Replica) Advance(dt time.Duration) {
	if p.onAdvance != nil {
		p.onAdvance(dt)
	}
	p.core.Advance(dt)
}

// Instant returns the moment that [Kind.Drawn] shows. Inputs carry it to the
// server, as [Command.Saw].
func (p *Replica) Instant() Instant { return instantOf(p.core.Instant()) }

// Tick returns the server's tick in the newest packet applied, or 0 before the first.
func (p *Replica) Tick() uint64 { return uint64(p.core.Newest().Tick) }

// TickInterval returns the time between the server's ticks, or 0 before the first packet.
func (p *Replica) TickInterval() time.Duration { return p.core.Newest().Interval }

// Len returns how many entities the replica holds.
func (p *Replica) Len() int {
	stats := p.core.Stats()
	return int(stats.Entered - stats.Left)
}

// Followed returns the entity that the viewer follows, once it has arrived.
func (p *Replica) Followed() (Key, bool) { return p.core.Followed(), p.core.Followed() != 0 }

// Sighting describes an entity, or reports that the replica does not hold it.
func (p *Replica) Sighting(key Key) (Sighting, bool) {
	t := p.core.Held(key)
	if t == nil {
		return Sighting{}, false
	}
	s := t.Newest()
	return Sighting{s.Shape.Reason(), s.Shape.Has(schema.Owner), s.Shape.Has(schema.Group), uint64(s.Tick), s.Behind, s.Shape.Has(schema.Controlled)}, true
}

// Stats counts what the replica has applied.
func (p *Replica) Stats() ReplicaStats {
	s := p.core.Stats()
	return ReplicaStats{Packets: s.Packets, Bits: s.Bits, Updates: s.Updates, Entered: s.Entered, Left: s.Left, Entities: p.Len(), RenderDelay: p.core.RenderDelay()}
}
