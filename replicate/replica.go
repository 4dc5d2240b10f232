package replicate

import (
	"cmp"
	"time"

	"github.com/earshot-go/earshot/delta"
	"github.com/earshot-go/earshot/subscription"
)

// ReplicaConfig configures a [Replica]. Zero fields mean defaults.
type ReplicaConfig struct {
	_ incomparable

	// EntityLimit is the most entities held at once, counting those that left
	// within the last round trip. A packet that would exceed it is an [ErrLimit].
	// Each takes 1.6 KB, and 260 bytes for each plain field. The default is 65,536.
	EntityLimit int
	// RenderDelay is how far behind the arriving packets [Replica.Advance] draws. By
	// default it follows their jitter, and the gaps that loss and the budget leave
	// between an entity's updates, from two ticks to 250 ms.
	RenderDelay time.Duration
}

// Replica is a client's copy of what its viewer sees. It is for one goroutine.
type Replica struct {
	cfg     ReplicaConfig
	catalog *catalog

	greeting
	seq, base, tick uint64 // of the newest packet applied
	applied         delta.AckWindow
	ticks           [window]uint64

	tracks   []trackEntry // in order of key
	spare    [][]*track   // by kind
	departed int          // tracks that linger
	followed Key
	crowds   []Crowd

	watchers  []watcher // by kind
	inbox     inbox
	inputs    inputSender
	clock     clock
	predictor predictorHooks
	staging   staging
	applying  bool
	stats     ReplicaStats
}

type trackEntry struct {
	key   Key
	track *track
}

func entryKey(e *trackEntry) Key { return e.key }

// watcher holds the game's functions for one kind.
type watcher struct {
	enter, change func(*track)
	leave         func(*track, Departure)
}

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

// Sighting describes how a replica holds an entity.
type Sighting struct {
	Reason  subscription.Reason
	Owned   bool   // its OwnerOnly fields are shown
	Grouped bool   // it has GroupOnly fields, and they are shown
	Tick    uint64 // at which the server held this state
}

// NewReplica returns an empty replica, which follows the first stream it meets.
func NewReplica(schema *Schema, cfg ReplicaConfig) (*Replica, error) {
	c, err := schema.compile()
	if err != nil {
		return nil, err
	}
	cfg.EntityLimit = cmp.Or(cfg.EntityLimit, 1<<16)
	if err := cmp.Or(atLeast("EntityLimit", cfg.EntityLimit, 1), atLeast("RenderDelay", cfg.RenderDelay, 0)); err != nil {
		return nil, err
	}
	p := &Replica{cfg: cfg, catalog: c, spare: make([][]*track, len(c.kinds)), watchers: make([]watcher, len(c.kinds))}
	p.inbox.handlers = make([]func([]uint32), len(c.events))
	if c.input != nil {
		p.inputs.scratch, p.inputs.states = make([]uint32, c.input.width), make([]uint32, maxRepeats*c.input.width)
	}
	return p, nil
}

// Reset empties the replica for a connection to another server, or to one that
// has restarted. Every entity leaves as [Disconnected]; handlers stay. Called from
// a handler, it does nothing.
func (p *Replica) Reset() {
	if !p.applying {
		p.applying = true
		defer func() { p.applying = false }()
		p.reset()
	}
}

func (p *Replica) reset() {
	for _, e := range p.tracks {
		if e.track.entered != 0 {
			p.leave(e.track, Disconnected)
		}
	}
	for _, e := range p.tracks {
		p.release(e.track)
	}
	p.tracks, p.departed, p.crowds = p.tracks[:0], 0, p.crowds[:0]
	p.seq, p.base, p.tick = 0, 0, 0
	p.applied.Reset()
	p.inbox.reset()
	p.inputs.reset()
	p.clock = clock{}
}

// Tick returns the server's tick in the newest packet applied, or 0 before the first.
func (p *Replica) Tick() uint64 { return p.tick }

// TickInterval returns the time between the server's ticks, or 0 before the first packet.
func (p *Replica) TickInterval() time.Duration { return p.interval }

// Len returns how many entities the replica holds.
func (p *Replica) Len() int { return int(p.stats.Entered - p.stats.Left) }

// Followed returns the entity that the viewer follows, once it has arrived.
func (p *Replica) Followed() (Key, bool) { return p.followed, p.followed != 0 }

// Sighting describes an entity, or reports that the replica does not hold it.
func (p *Replica) Sighting(key Key) (Sighting, bool) {
	t := p.held(key)
	if t == nil {
		return Sighting{}, false
	}
	s := t.at(t.count - 1)
	return Sighting{s.shape.reason(), s.shape.has(shapeOwner), s.shape.has(shapeGroup), s.tick}, true
}

// Stats counts what the replica has applied.
func (p *Replica) Stats() ReplicaStats {
	stats := p.stats
	stats.Entities = p.Len()
	if p.clock.render != nil {
		stats.RenderDelay = p.clock.render.Delay()
	}
	return stats
}

func (p *Replica) track(key Key) *track {
	if i, found := search(p.tracks, key, entryKey); found {
		return p.tracks[i].track
	}
	return nil
}

func (p *Replica) held(key Key) *track {
	if t := p.track(key); t != nil && t.entered != 0 {
		return t
	}
	return nil
}

func (p *Replica) newTrack(key Key, kind uint8) *track {
	var t *track
	if spare := p.spare[kind]; len(spare) > 0 {
		t, p.spare[kind] = spare[len(spare)-1], spare[:len(spare)-1]
	} else {
		l := p.catalog.kinds[kind]
		t = &track{kind: kind, width: l.width, texts: make([]string, len(l.texts))}
		t.samples, t.states = new([maxSamples]sample), make([]uint32, maxSamples*l.width)
	}
	t.key, t.count = key, 0
	return t
}

func (p *Replica) release(t *track) { p.spare[t.kind] = append(p.spare[t.kind], t) }

// leave ends an entity's stay. Its last state is still its newest sample.
func (p *Replica) leave(t *track, why Departure) {
	t.entered = 0
	p.departed++
	p.stats.Left++
	if p.followed == t.key {
		p.followed = 0
	}
	if leave := p.watchers[t.kind].leave; leave != nil {
		leave(t, why)
	}
}
