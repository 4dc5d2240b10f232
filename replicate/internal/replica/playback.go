package replica

import (
	"fmt"
	"slices"

	"github.com/earshot-go/earshot/replicate/internal/binding"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/errs"
	"github.com/earshot-go/earshot/replicate/internal/message"
	"github.com/earshot-go/earshot/replicate/internal/samples"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Playback is a replica that is given another client's packets, and whose state can be replaced.
type Playback struct {
	*Replica
	Drawn   float64        // the tick to draw, in place of the clock's
	Meter   codec.Meter    // while Metered: of the packets
	Meters  message.Meters // and of the messages in them
	Metered bool

	own     *binding.Match // to go back to
	generic bool           // it has no game, and takes each schema for its own
}

// Tap is told of each packet that a replica is about to take, and with nil, of a Reset.
type Tap interface{ Taking(packet []byte) }

// CheckFree refuses a replica that cannot be tapped or played to now.
func (p *Replica) CheckFree() error {
	if p.applying || p.playback != nil || p.Tap != nil {
		return fmt.Errorf("%w: the replica is in a handler, or has a tap or a player already", errs.ErrConfig)
	}
	return nil
}

// Busy reports whether a handler may be running.
func (b *Playback) Busy() bool { return b.applying }

// BeginPlayback empties a replica, which then takes no packets of its own until End.
func (p *Replica) BeginPlayback() (*Playback, error) {
	if err := p.CheckFree(); err != nil {
		return nil, err
	}
	p.Reset()
	p.playback = &Playback{Replica: p, own: p.own}
	return p.playback, nil
}

// NewGeneric returns a playback that holds entities of every kind, with no bindings.
func NewGeneric() *Playback {
	p := new(Replica)
	p.Init(new(binding.Definitions), Config{EntityLimit: schema.MaxIndex})
	p.handlers, p.events = make([]Handlers, schema.MaxKinds), newEvents(schema.MaxKinds)
	p.playback = &Playback{Replica: p, Drawn: codec.TickLimit, generic: true}
	return p.playback
}

// End empties the replica and gives it back.
func (b *Playback) End() {
	defer func() { b.playback = nil; b.useFirst(b.own) }()
	b.reset()
}

func (p *Replica) matchTo(c *schema.Catalog) (*binding.Match, error) {
	if p.playback != nil && p.playback.generic {
		return binding.Unbound(c), nil
	}
	return p.definitions.Match(c)
}

// useFirst sets the schema for streams of format 1.
func (p *Replica) useFirst(m *binding.Match) {
	p.own, p.checksum, p.inbox = m, codec.Checksum(m.Catalog), conn.NewInbox(m.Catalog)
}

func (p *Replica) newSession() *message.Client {
	c := message.NewClient((*listener)(p))
	if p.playback != nil {
		c.Overhear(&p.playback.Meters)
	}
	return c
}

// Play applies a packet, or with an empty one, resets the replica.
func (b *Playback) Play(packet []byte) error {
	b.Meter.Marks = b.Meter.Marks[:0]
	b.Meters.Reset(b.Metered)
	if len(packet) == 0 {
		b.reset()
		return nil
	}
	return b.apply(packet, 0, false)
}

// Jump empties the replica, has load fill it again, and tells the game only of the
// difference. After an error it is left empty.
func (b *Playback) Jump(load func() error) error {
	p := b.Replica
	before, session, handlers, events, stats := p.store.entries, p.session, p.handlers, p.events, p.stats
	empty := func() {
		p.match, p.session, p.followed, p.store = nil, nil, 0, store{}
		p.forget()
	}
	empty()
	p.handlers, p.events = make([]Handlers, len(handlers)), newEvents(len(events.onArrival))
	err := load()
	if err != nil {
		empty()
	}
	p.handlers, p.events.onArrival, p.events.onDrawn, p.stats = handlers, events.onArrival, events.onDrawn, stats

	p.applying = true
	defer func() { p.applying = false }()
	if session != nil {
		defer persist(session.Close)
	}
	inTurn(func() { p.reportGone(before) }, func() { p.reportCome(before) })
	return err
}

// counterpart returns the held track of t's entity among entries, or nil.
func counterpart(entries []Entry, t *Track) *Track {
	if other := find(entries, t.key); other != nil && other.held && other.kind.own == t.kind.own {
		return other
	}
	return nil
}

func (p *Replica) reportGone(before []Entry) {
	each(len(before), func(i int) {
		if t := before[i].Track; t.held && counterpart(p.store.entries, t) == nil {
			followed := p.followed
			defer func() { p.followed = followed }()
			p.leave(t, OutOfView)
		}
	})
}

func (p *Replica) reportCome(before []Entry) {
	each(len(p.store.entries), func(i int) {
		t := p.store.entries[i].Track
		var notify func(*Track)
		switch old := counterpart(before, t); {
		case !t.held:
		case old == nil:
			notify = p.enter(t)
		case len(old.kind.layout.Collections) != len(t.kind.layout.Collections),
			old.differs(&change{Sample: *t.Newest(), collections: t.NewestPose().Collections}, t.NewestPose().State):
			notify = p.handlers[t.kind.own].Change
		}
		if notify != nil {
			notify(t)
		}
	})
}

// Insides are the parts of a replica that a keyframe holds, besides its tracks.
type Insides struct {
	Stream *conn.Receiver
	Inbox  *conn.Inbox
	Crowd  *[]codec.Summary
	First  *schema.Catalog // for streams of format 1
}

// Insides returns those parts, to be saved, or filled in during a Jump.
func (p *Replica) Insides() Insides { return Insides{&p.stream, &p.inbox, &p.crowd, p.own.Catalog} }

// Begin starts a Jump's stream, with a new session if it is of format 2. First may be nil.
func (b *Playback) Begin(first *schema.Catalog, format2 bool) error {
	if first != nil {
		if m, err := b.matchTo(first); err == nil {
			b.useFirst(m)
		} else if !format2 {
			return err
		}
	}
	if format2 {
		b.session = b.newSession()
	} else {
		b.use(b.Replica.own)
	}
	return nil
}

// Standing is all that a track has besides its samples.
type Standing struct {
	Kind             uint8 // the server's
	Entered          codec.Seq
	Parent           schema.Key
	Claim            schema.Claim
	Pruned, Followed bool
	Leaving          Departure // that is yet to be reported
	WaitsFor         uint64
}

// Standing describes a track.
func (p *Replica) Standing(t *Track) Standing {
	s := Standing{Kind: t.kind.number, Entered: t.entered, Parent: t.parent, Claim: t.claim, Pruned: t.Pruned, Followed: p.followed == t.key}
	if t.held && t.entered == 0 {
		l := p.leaving[slices.IndexFunc(p.leaving, func(l leaving) bool { return l.track == t })]
		s.Leaving, s.WaitsFor = l.why, l.waitsFor
	}
	return s
}

// AddTrack adds, during a Jump, a track beyond the last. Its samples must follow.
func (b *Playback) AddTrack(key schema.Key, s Standing) (*Track, error) {
	p := b.Replica
	if len(p.store.entries)/2 >= p.cfg.EntityLimit || p.store.memory+samples.Bytes(p.store.kinds[s.Kind].layout, samplesFor(p.Newest().History)) > maxMemory {
		return nil, fmt.Errorf("%w: %d entities or %d bytes on a replica", errs.ErrLimit, p.cfg.EntityLimit, maxMemory)
	}
	t := p.store.add(key, s.Kind, p.Newest().History)
	p.store.merge()
	t.entered, t.parent, t.claim, t.Pruned = s.Entered, s.Parent, s.Claim, s.Pruned
	t.held = t.kind.own >= 0 && (s.Entered != 0 && s.Parent == 0 || s.Leaving != 0)
	if s.Entered == 0 {
		p.store.lingering++
	}
	if s.Parent != 0 && s.Entered != 0 {
		p.orphans = append(p.orphans, t)
	}
	if t.held && s.Leaving != 0 {
		p.leaving = append(p.leaving, leaving{t, s.Leaving, s.WaitsFor})
	}
	if t.held && s.Followed {
		p.followed = key
	}
	return t, nil
}

// AddSample adds the next sample of such a track, and reports false if memory has run out.
func (b *Playback) AddSample(t *Track, s Sample, pose schema.Pose) bool {
	b.store.memory += t.push(&conn.Position{}, s, pose.State, pose.Collections)
	return b.store.memory <= maxMemory
}
