package replicate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/earshot-go/earshot/replicate/internal/access"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/compose"
	"github.com/earshot-go/earshot/replicate/internal/priority"
	"github.com/earshot-go/earshot/replicate/internal/view"
	"github.com/earshot-go/earshot/replicate/internal/world"
)

// Viewer is the server's end of one client's stream. Its time and memory follow
// what it sees, never the size of the world. Nothing is near it until it has an
// eye, from [Viewer.SetEye] or [Viewer.Follow].
type Viewer struct {
	viewerHandle
	server *Server // nil once closed
	id     world.ViewerID
	tag    uint64

	sender compose.Sender
	spawns spawnCount
	budget int
	rate   float64 // of sending

	final   ViewerStats // once closed
	packets []byte      // for Server.Serve, one after another
	ends    []int       // 0, and then the end of each of those
}

type viewerHandle = access.Handle[compose.Sender]

// spawnCount counts the predicted spawns of a viewer's last input that had any.
type spawnCount struct {
	input uint64
	n     int
}

// AddViewer starts a stream for a new client.
func (s *Server) AddViewer(cfg ViewerConfig) (*Viewer, error) {
	if len(s.viewers) == s.cfg.ViewerLimit {
		return nil, fmt.Errorf("%w: %d viewers", ErrLimit, len(s.viewers))
	}
	own, err := s.cfg.forViewer(&cfg, s.catalog)
	if err != nil {
		return nil, err
	}
	if own.Format == 2 {
		if err := s.enableFormat2(); err != nil {
			return nil, err
		}
	}
	v := &Viewer{server: s, id: s.lastID + 1, tag: cfg.Tag}
	v.viewerHandle = access.To(&v.sender)
	v.sender.Init(&s.shared, own.Format, cfg.transport(&own), view.Config{ID: v.id, Margin: cfg.Margin, Veto: v.bindVeto(), Priority: v.bindPriority()})
	if err := cmp.Or(
		atLeast("Margin", cfg.Margin, 0),
		v.SetRadius(cmp.Or(cfg.Radius, s.cfg.Radius)),
		v.SetBudget(cfg.Budget),
		v.SetSendRate(cfg.SendRate),
	); err != nil {
		return nil, err
	}
	v.sender.Start(s.nextEpoch())
	s.lastID++
	s.viewers = append(s.viewers, v)
	s.workers.reorder()
	return v, nil
}

func (v *Viewer) bindVeto() func(Key) bool {
	veto := v.server.cfg.Veto
	if veto == nil {
		return nil
	}
	return func(key Key) bool { return veto(v, key) }
}

func (v *Viewer) bindPriority() priority.Func {
	rate := v.server.cfg.Priority
	if rate == nil {
		return nil
	}
	return func(w priority.Waiting) float32 {
		return rate(Waiting{v, w.Key, w.Reason, w.Distance, w.Resting, w.Rate})
	}
}

func (c *ViewerConfig) transport(own *Config) compose.Transport {
	return compose.Transport{PacketLimit: own.PacketLimit, Overhead: own.Overhead, Reliable: c.Reliable, NoCongestionControl: c.NoCongestionControl}
}

func (s *Server) nextEpoch() uint32 {
	s.epoch++
	return s.epoch - 1
}

// Reset starts the stream again under a new epoch, for a client that has
// reconnected with an empty replica. Queued events, inputs, requests and transfers are
// dropped; the eye, subscriptions, groups, ownership and statistics stay.
func (v *Viewer) Reset() {
	if v.server != nil {
		v.spawns = spawnCount{}
		v.sender.Start(v.server.nextEpoch())
	}
}

// Resume starts the stream again for a client that has kept its replica, and has a
// new connection. Its entities leave as [Disconnected] and arrive afresh. In format 2
// its events, messages, replies and transfers carry on where they stopped, exactly
// once; in format 1 this is [Viewer.Reset]. Of cfg, only what describes the transport
// counts: PacketLimit, Overhead, Reliable and NoCongestionControl.
func (v *Viewer) Resume(cfg ViewerConfig) error {
	s := v.server
	if s == nil {
		return ErrNoViewer
	}
	cfg.Format = v.sender.Format()
	own, err := s.cfg.forViewer(&cfg, s.catalog)
	if err = cmp.Or(err, own.checkFits(v.sender.Needs(), "what is queued"), v.checkBudget(v.budget, own.Overhead)); err != nil {
		return err
	}
	v.sender.SetTransport(cfg.transport(&own))
	v.sender.Pacer.SetBudget(codec.Bits(v.budget))
	v.sender.Pacer.Cadence.SetRate(v.rate)
	v.sender.Resume(s.nextEpoch())
	return nil
}

// Close ends the stream and frees what it held. Closing twice does nothing.
func (v *Viewer) Close() {
	s := v.server
	if s == nil {
		return
	}
	if v.sender.Tap != nil {
		v.sender.Tap.Closing()
	}
	stats, session := v.Stats(), v.sender.Session
	for groups := v.sender.View.Interest.Groups; len(groups()) > 0; {
		v.Leave(Group(groups()[0]))
	}
	v.sender.View.Close()
	i := slices.Index(s.viewers, v)
	s.viewers = slices.Delete(s.viewers, i, i+1)
	s.workers.reorder()
	*v = Viewer{tag: v.tag, final: stats}
	if session != nil {
		session.Close() // last, since it may call the game
	}
}

// Tag returns [ViewerConfig.Tag].
func (v *Viewer) Tag() uint64 { return v.tag }

// SetBudget changes [ViewerConfig.Budget]; zero lifts it. It refuses one that
// could not carry the largest entity, or an event already queued, in a second. A
// second that spans the change stays within the greater of the two.
func (v *Viewer) SetBudget(bitsPerSecond int) error {
	if v.server == nil {
		return ErrNoViewer
	}
	if err := v.checkBudget(bitsPerSecond, v.sender.Pacer.Cost(0).Bytes()); err != nil {
		return err
	}
	v.budget = bitsPerSecond
	v.sender.Pacer.SetBudget(codec.Bits(bitsPerSecond))
	return nil
}

func (v *Viewer) checkBudget(bitsPerSecond, overhead int) error {
	if need := 8 * (v.sender.Needs().Bytes() + overhead); bitsPerSecond > 0 && bitsPerSecond < need {
		return fmt.Errorf("%w: a budget of %d bit/s, where one packet may need %d bits", ErrTooLarge, bitsPerSecond, need)
	}
	return atLeast("Budget", bitsPerSecond, 0)
}

// SetSendRate changes [ViewerConfig.SendRate]; zero means one packet a tick.
func (v *Viewer) SetSendRate(packetsPerSecond float64) error {
	if v.server == nil {
		return ErrNoViewer
	}
	if err := atLeast("SendRate", cmp.Or(packetsPerSecond, 1), 1); err != nil {
		return err
	}
	v.rate = packetsPerSecond
	v.sender.Pacer.Cadence.SetRate(packetsPerSecond)
	return nil
}
