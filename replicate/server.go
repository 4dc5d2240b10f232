package replicate

import (
	"fmt"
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
	entities    []entity      // by index
	details     []detail      // by index
	positions   []field.Point // by index
	generations []uint16      // by index
	touched     []uint32      // entities that the next tick must commit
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
	sheets  sheets
	slow    bool // take no short cuts, for tests that compare the bytes
	benches benchPool
	crew    crew
	draft   message  // the event being sent
	state   []uint32 // and its content
	unused  []link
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

// Stats describes the last tick.
func (s *Server) Stats() ServerStats {
	return ServerStats{Tick: s.tick, Entities: s.living, Changed: s.changed, Viewers: len(s.viewers)}
}
