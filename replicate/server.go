package replicate

import (
	"fmt"
	"iter"
	"time"

	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/access"
	"github.com/earshot-go/earshot/replicate/internal/binding"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/compose"
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/replicate/internal/interest"
	"github.com/earshot-go/earshot/replicate/internal/message"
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
	serverHandle
	cfg         Config
	definitions *binding.Definitions
	catalog     *schema.Catalog    // as it is sent
	bindings    []*binding.Binding // by kind: to that catalog

	world  *world.World
	values []valueStore // by kind; made on first use
	shared compose.Shared

	viewers []*Viewer // in the order they were added, and so of id
	lastID  world.ViewerID
	epoch   uint32 // of the next stream
	workers workerPool

	onCall   []func(from *Viewer, number uint64, value format2.Value)        // by kind; any may be nil
	onUpload []func(from *Viewer, header format2.Value, t *message.Transfer) // likewise

	audiences audiences
	setter    Setter
	scene     Scene // for Command.Run
	encoder   encoder
	draft     conn.Message // the event being sent, in format 1
}

type serverHandle = access.Handle[compose.Shared]

// ServerStats describes the last tick.
type ServerStats struct {
	Tick     uint64 // ticks so far
	Entities int
	Changed  int // entities whose public fields changed
	Viewers  int
}

// NewServer returns a server with an empty world. It reports every mistake in
// the schema, and refuses a kind whose plain fields might not fit a packet.
func NewServer(schema *Schema, cfg Config) (*Server, error) {
	d, err := schema.compile()
	if err != nil {
		return nil, err
	}
	if cfg, err = cfg.withDefaults(); err != nil {
		return nil, err
	}
	return newServer(d, cfg)
}

func newServer(d *binding.Definitions, cfg Config) (*Server, error) {
	c, err := wireCatalog(&d.Catalog, &cfg)
	if err != nil {
		return nil, err
	}
	match, err := d.Match(c)
	if err != nil {
		return nil, err
	}
	w := world.New(c, world.Config{History: cfg.History, EntityLimit: cfg.EntityLimit, CellSize: cfg.Radius * 2 / 3, RestTicks: cfg.RestTicks})
	crowd := interest.CrowdConfig{Include: cfg.Crowd.Include, Theta: cfg.Crowd.Theta, Every: cfg.ticks(cfg.Crowd.Every), Summaries: cfg.Crowd.Summaries, Vetoed: cfg.Veto != nil}
	s := &Server{cfg: cfg, definitions: d, catalog: c, bindings: match.Kinds.Bindings, world: w, values: make([]valueStore, len(c.Kinds)), epoch: cfg.FirstEpoch}
	s.serverHandle = access.To(&s.shared)
	s.setter = Setter{server: s, stager: w.Stager()}
	s.audiences = audiences{observers: interest.NewObservers(w, cfg.Radius), groups: map[Group][]*Viewer{}}
	s.onCall, s.onUpload = sliceutil.Resized(s.onCall, len(c.Requests)), sliceutil.Resized(s.onUpload, len(c.Payloads))
	s.shared = compose.Shared{
		World: w, Catalog: c, Views: view.NewShared(w, c, schema.Tick(cfg.History), cfg.longHistory(), crowd),
		Inputs:    conn.InputConfig{Layout: c.Input, Interval: cfg.interval(), Late: cfg.ticks(cfg.InputLate), Early: cfg.ticks(cfg.InputEarly)},
		Greeting:  codec.Greeting{Checksum: codec.Checksum(c), Interval: cfg.interval()},
		KeepAlive: cfg.KeepAlive, TickRate: cfg.TickRate, EventLimit: cfg.EventLimit, Format: cfg.Format,
	}
	if cfg.Format == 2 {
		if err := s.enableFormat2(); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Tick closes one tick: what was spawned, set or despawned since the last call
// becomes the world that viewers are told about. Budgets and keep-alives are
// measured in now. Their time never goes back: it stands still through a small
// step backwards, and carries on from there after one of over a second.
func (s *Server) Tick(now time.Duration) {
	s.shared.Clock.AdvanceTo(now)
	s.world.Commit()
	s.shared.Views.Refresh()
	s.shared.ServeObservers()
}

// checkIdle refuses a change to the world from a function that the server is calling.
func (s *Server) checkIdle() error {
	if s.shared.Views.Busy() {
		return errBusy
	}
	return nil
}

var errBusy = fmt.Errorf("%w: the world cannot change while packets are being built, as from Veto or Priority; do it before the next Tick", ErrConfig)

// Stats describes the last tick.
func (s *Server) Stats() ServerStats {
	return ServerStats{Tick: uint64(s.world.Tick()), Entities: s.world.Len(), Changed: len(s.world.Changed()), Viewers: len(s.viewers)}
}

// Viewers yields the open viewers, in the order they were added. They may be closed meanwhile.
func (s *Server) Viewers() iter.Seq[*Viewer] {
	return func(yield func(*Viewer) bool) {
		for i := 0; i < len(s.viewers); {
			id := s.viewers[i].id
			if !yield(s.viewers[i]) {
				return
			}
			i, _ = s.findViewer(id + 1)
		}
	}
}

func (s *Server) findViewer(id world.ViewerID) (int, bool) {
	return sliceutil.Search(s.viewers, id, viewerID)
}
