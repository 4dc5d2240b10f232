package replicate

import (
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/earshot-go/earshot/delta"
	"github.com/earshot-go/earshot/field"
	"github.com/earshot-go/earshot/relevance"
	"github.com/earshot-go/earshot/rest"
	"github.com/earshot-go/earshot/subscription"
)

// Server holds the world and its viewers. Each tick, the game changes entities,
// calls [Server.Tick], and then takes one packet for each viewer.
//
// [Viewer.AppendPacket] and [Viewer.Receive] may run on many goroutines at once,
// one at a time for each viewer, beside calls that only read entities. Any other
// call needs the server to itself.
type Server struct {
	cfg       Config
	catalog   *catalog
	hasHeight bool
	minRoom   int // bits that a packet must be allowed, to carry any one entity

	tick  uint64
	now   time.Duration // since the first tick
	clock time.Duration // the same moment, as the game gave it

	slots       *delta.Allocator
	tables      []*table
	entities    []entity        // by index
	details     []detail        // by index
	positions   []field.Point   // by index
	generations []uint16        // by index
	memos       []atomic.Uint64 // by index, for this tick
	touched     []uint32        // entities that the next tick must commit
	always      []uint32
	living      int
	children    int
	changed     int

	grid  *relevance.Grid
	stale bool // the grid no longer matches the entities
	rest  *rest.Detector
	links *subscription.Graph[link]
	crowd crowd

	viewers []*Viewer
	epoch   uint32
	serial  uint64 // viewers ever added
	benches benchPool
	crew    crew
	draft   message  // the event being sent
	state   []uint32 // and its content
	unused  []link
}

// entity is what serving a viewer reads for everything in view. It is kept to
// half a cache line; the rest is in detail.
type entity struct {
	changed uint64 // the tick of the last public change
	stirred uint64 // and of the last such change or reassignment
	row     uint32
	kind    uint8
	flags   entityFlags
	head    uint8 // its newest version's place in the ring
	steady  uint8 // see steadyFor
}

type entityFlags uint16

const (
	isLive    entityFlags = 1 << iota // spawned before the last tick, and not removed by it
	isIndexed                         // live, with a position and no parent
	isSpecial                         // viewers' shapes depend on more than why they see it
	isFickle                          // and on more than its owner
	isTouched
	isDoomed
	hasJumped
	hasMoved
	isReassigned // its owner, group or parent has been set
)

type detail struct {
	group, nextGroup   Group
	owner, nextOwner   *Viewer
	parent, nextParent Key
	children           []Key
}

// ServerStats describes the last tick.
type ServerStats struct {
	Tick     uint64 // ticks so far
	Entities int
	Changed  int // entities whose public fields changed
	Viewers  int
}

// NewServer returns a server with an empty world. It reports every mistake in
// the schema, and refuses a kind whose largest state could not fit a packet.
func NewServer(schema *Schema, cfg Config) (*Server, error) {
	c, err := schema.compile()
	if err != nil {
		return nil, err
	}
	if cfg, err = cfg.withDefaults(); err != nil {
		return nil, err
	}
	s := &Server{
		cfg:         cfg,
		catalog:     c,
		hasHeight:   c.hasHeight(),
		minRoom:     maxFrameBits,
		slots:       delta.NewAllocator(delta.AllocatorConfig{MaxSlots: MaxEntities + 1}),
		entities:    make([]entity, 1),
		generations: make([]uint16, 1),
		details:     make([]detail, 1),
		positions:   make([]field.Point, 1),
		grid:        relevance.NewGrid(relevance.NewQuantizer(0, 0, cfg.Radius*2/3)),
		rest:        rest.New(cfg.RestTicks),
		links:       subscription.New[link](subscription.Config{}),
		epoch:       cfg.FirstEpoch,
	}
	s.slots.Alloc() // the zero Key names nothing
	if s.packetBits() < maxFrameBits {
		return nil, fmt.Errorf("%w: a header may need %d bytes, and PacketLimit leaves %d", ErrTooLarge, bytesFor(maxFrameBits), s.packetBits()/8)
	}
	for _, l := range c.kinds {
		need := maxFrameBits + c.maxRecordBits(l)
		if need > s.packetBits() {
			return nil, fmt.Errorf("%w: a %q may need %d bytes with its headers, and PacketLimit leaves %d", ErrTooLarge, l.name, bytesFor(need), s.packetBits()/8)
		}
		s.minRoom = max(s.minRoom, need)
		s.tables = append(s.tables, newTable(c, l, cfg.History))
	}
	if l := c.input; l != nil && maxAckBits+maxInputBits(l) > s.packetBits() {
		return nil, fmt.Errorf("%w: an input may need %d bytes with its headers, and PacketLimit leaves %d", ErrTooLarge, bytesFor(maxAckBits+maxInputBits(l)), s.packetBits()/8)
	}
	return s, nil
}

func bytesFor(bits int) int { return (bits + 7) / 8 }

// packetBits returns the size of the largest packet, without the transport's part.
func (s *Server) packetBits() int { return 8 * (s.cfg.PacketLimit - s.cfg.Overhead) }

// Tick closes one tick: what was spawned, set or despawned since the last call
// becomes the world that viewers are told about. Budgets and keep-alives are
// measured in now. Their time never goes back: it stands still through a small
// step backwards, and carries on from there after one of over a second.
func (s *Server) Tick(now time.Duration) {
	if step := now - s.clock; s.tick == 0 || now < s.clock && uint64(-step) > uint64(time.Second) {
		s.clock = now
	} else if now > s.clock {
		s.clock, s.now = now, s.now+time.Duration(min(uint64(step), uint64(time.Hour)))
	}
	s.tick++
	s.changed = 0
	for _, index := range s.touched {
		s.commit(index)
	}
	s.touched = s.touched[:0]
	s.index()
	s.memos = slices.Grow(s.memos[:0], len(s.entities))[:len(s.entities)]
	clear(s.memos)
	s.refreshCrowd()
}

// Stats describes the last tick.
func (s *Server) Stats() ServerStats {
	return ServerStats{Tick: s.tick, Entities: s.living, Changed: s.changed, Viewers: len(s.viewers)}
}

func (s *Server) touch(index uint32, flags entityFlags) {
	e := &s.entities[index]
	if e.flags&isTouched == 0 {
		s.touched = append(s.touched, index)
	}
	e.flags |= isTouched | flags
}

func (s *Server) commit(index uint32) {
	e := &s.entities[index]
	if e.flags&isDoomed != 0 {
		s.remove(index)
		return
	}
	t := s.tables[e.kind]
	if e.flags&(isLive|isReassigned) != isLive {
		s.reassign(index)
	}
	public, moved := t.commit(e, s.tick)
	if public {
		if e.changed != s.tick-1 {
			e.steady = 0
		}
		e.changed, e.stirred, e.steady = s.tick, s.tick, min(e.steady+1, MaxHistory)
		s.changed++
	}
	if e.flags&hasJumped != 0 {
		t.rows[e.row].jumps.note(s.tick)
		e.steady = 0
	}
	e.flags &^= isTouched | hasJumped | isReassigned
	if moved {
		e.flags |= hasMoved
	}
	if public && t.placed() {
		at, was := t.position(t.stateIn(t.staged, e.row)), &s.positions[index]
		s.stale = s.stale || at.X != was.X || at.Z != was.Z
		*was = at
	}
}

// reassign brings an entity to life, or applies its new owner, group and parent.
func (s *Server) reassign(index uint32) {
	e, d := &s.entities[index], &s.details[index]
	t := s.tables[e.kind]
	if d.group != d.nextGroup {
		self := link(s.keyAt(index))
		s.links.Unsubscribe(d.group.link(), self)
		if d.nextGroup != 0 {
			s.links.Subscribe(d.nextGroup.link(), self)
		}
	}
	d.owner, d.group = d.nextOwner, d.nextGroup
	s.attach(s.keyAt(index))
	e.flags = e.flags&^(isIndexed|isSpecial|isFickle) | isLive
	e.stirred, e.steady = s.tick, 0
	if t.placed() && d.parent == 0 {
		e.flags |= isIndexed
	}
	if d.owner != nil || len(t.classes) > 1 {
		e.flags |= isSpecial
	}
	if len(t.refs) > 0 || t.private.has(shapeGroup) && d.group != 0 {
		e.flags |= isFickle
	}
	s.stale = true
}

func (s *Server) remove(index uint32) {
	e, key := &s.entities[index], s.keyAt(index)
	s.unused = s.links.Remove(s.unused[:0], link(key))
	s.setAlways(index, false)
	s.attach(key)
	for d := &s.details[index]; len(d.children) > 0; {
		s.reassign(d.children[len(d.children)-1].Index())
	}
	s.tables[e.kind].removeRow(e.row)
	s.details[index] = detail{children: s.details[index].children[:0]}
	e.flags = 0
	s.slots.Free(key)
	s.stale = true
}

// index counts every entity's quiet ticks, and files the positions by cell.
func (s *Server) index() {
	if s.stale {
		s.grid.Clear()
	}
	for i := range s.entities {
		e := &s.entities[i]
		s.rest.Observe(uint32(i), e.flags&hasMoved != 0)
		e.flags &^= hasMoved
		if s.stale && e.flags&isIndexed != 0 {
			s.grid.Insert(uint32(i), s.positions[i].X, s.positions[i].Z)
		}
	}
	if s.stale {
		s.grid.Build()
		s.stale = false
	}
}

func (s *Server) keyAt(index uint32) Key { return newKey(index, s.generations[index]) }

// slot returns the entity that key names or last named, if its slot has not moved on.
func (s *Server) slot(key Key) *entity {
	if index := uint64(key) >> generationBits; index < uint64(len(s.entities)) {
		if s.generations[index] == key.Generation() {
			return &s.entities[index]
		}
	}
	return nil
}

// live returns the entity if it is part of the last tick's world, or nil.
func (s *Server) live(key Key) *entity {
	if e := s.slot(key); e != nil && e.flags&isLive != 0 {
		return e
	}
	return nil
}

// check is Alive with an error.
func (s *Server) check(key Key) error {
	if !s.Alive(key) {
		return fmt.Errorf("%w: %v", ErrNoEntity, key)
	}
	return nil
}

func (s *Server) setAlways(index uint32, always bool) {
	switch i, found := slices.BinarySearch(s.always, index); {
	case always && !found:
		s.always = slices.Insert(s.always, i, index)
	case !always && found:
		s.always = slices.Delete(s.always, i, i+1)
	}
}
