package replicate

import (
	"cmp"
	"fmt"
	"time"

	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/interest"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/view"
	"github.com/earshot-go/earshot/replicate/internal/world"
)

// Server holds the world and its viewers. Each tick, the game changes entities,
// calls [Server.Tick], and then takes one packet for each viewer.
//
// [Viewer.AppendPacket] and [Viewer.Receive] may run on many goroutines at once,
// one at a time for each viewer, beside calls that only read entities. Any other
// call needs the server to itself.
type Server struct {
	cfg      Config
	catalog  *schema.Catalog
	checksum uint32
	minRoom  codec.Bits // that a packet must be allowed, to carry any one entity
	inputs   conn.InputConfig

	world  *world.World
	values []valueStore // by kind; made on first use
	views  *view.Shared
	clock  conn.Clock

	viewers  []*Viewer // in the order they were added
	lastID   world.ViewerID
	epoch    uint32 // of the next stream
	workers  workerPool
	onPacket func(*Viewer, *view.Scratch) // for tests that look into decisions; or nil

	state []uint32     // whatever the game has just handed over, quantised
	draft conn.Message // the event being sent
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
	return newServer(c, cfg)
}

func newServer(c *schema.Catalog, cfg Config) (*Server, error) {
	minRoom, err := checkSizes(c, &cfg)
	if err != nil {
		return nil, err
	}
	w := world.New(c, world.Config{History: cfg.History, EntityLimit: cfg.EntityLimit, CellSize: cfg.Radius * 2 / 3, RestTicks: cfg.RestTicks})
	crowd := interest.CrowdConfig{Include: cfg.Crowd.Include, Theta: cfg.Crowd.Theta, Every: cfg.ticks(cfg.Crowd.Every), Summaries: cfg.Crowd.Summaries, Vetoed: cfg.Veto != nil}
	return &Server{
		cfg: cfg, catalog: c, checksum: codec.Checksum(c), minRoom: minRoom, epoch: cfg.FirstEpoch,
		inputs: conn.InputConfig{Layout: c.Input, Interval: cfg.interval(), Late: cfg.ticks(cfg.InputLate), Early: cfg.ticks(cfg.InputEarly)},
		world:  w, values: make([]valueStore, len(c.Kinds)), views: view.NewShared(w, c, schema.Tick(cfg.History), crowd),
	}, nil
}

// checkSizes returns the size of a packet that can carry any one entity.
func checkSizes(c *schema.Catalog, cfg *Config) (codec.Bits, error) {
	largest, err := codec.MaxFrameBits, cfg.checkFits("an empty packet", codec.MaxFrameBits)
	for _, l := range c.Kinds {
		need := codec.MaxFrameBits + codec.MaxUpdateBits(c, l)
		largest, err = max(largest, need), cmp.Or(err, cfg.checkFits(fmt.Sprintf("a %q", l.Name), need))
	}
	if c.Input != nil {
		err = cmp.Or(err, cfg.checkFits("an input", codec.MaxAckBits(c.Input)))
	}
	return largest, err
}

// Tick closes one tick: what was spawned, set or despawned since the last call
// becomes the world that viewers are told about. Budgets and keep-alives are
// measured in now. Their time never goes back: it stands still through a small
// step backwards, and carries on from there after one of over a second.
func (s *Server) Tick(now time.Duration) {
	s.clock.AdvanceTo(now)
	s.world.Commit()
	s.views.Refresh()
}

// checkIdle refuses a change to the world from a function that the server is calling.
func (s *Server) checkIdle() error {
	if s.views.Busy() {
		return errBusy
	}
	return nil
}

var errBusy = fmt.Errorf("%w: the world cannot change while packets are being built, as from Veto or Priority; do it before the next Tick", ErrConfig)

// quantize returns a value's state, which is valid until the next call.
func quantize[T any](s *Server, b *schema.Binding, value *T) ([]uint32, error) {
	if err := s.checkIdle(); err != nil {
		return nil, err
	}
	s.state = sliceutil.Resized(s.state, b.Width)
	return s.state, schema.Quantize(b, s.state, value)
}

// Stats describes the last tick.
func (s *Server) Stats() ServerStats {
	return ServerStats{Tick: uint64(s.world.Tick()), Entities: s.world.Len(), Changed: s.world.Changed(), Viewers: len(s.viewers)}
}
