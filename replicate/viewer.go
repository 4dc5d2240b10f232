package replicate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/congestion"
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/view"
	"github.com/earshot-go/earshot/replicate/internal/world"
)

// Viewer is the server's end of one client's stream. Its time and memory follow
// what it sees, never the size of the world. Nothing is near it until it has an
// eye, from [Viewer.SetEye] or [Viewer.Follow].
type Viewer struct {
	server *Server // nil once closed
	id     world.ViewerID
	tag    uint64

	view   view.View
	stream conn.Stream
	path   conn.Path
	pacer  conn.Pacer
	outbox conn.Outbox
	inputs conn.InputQueue

	overBudget bool // the last packet's news did not all fit
	turns      turns
	served     schema.Tick // of the last call for a packet
	outcome    outcome     // of that call

	packets, bits uint64      // sent
	final         ViewerStats // once closed
	packet        []byte      // for Server.Serve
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
	v := &Viewer{
		server: s, id: s.lastID + 1, tag: cfg.Tag,
		path:   conn.NewPath(congestion.Config{Interval: own.interval(), Packet: int64(codec.BitsIn(own.PacketLimit)), Off: cfg.NoCongestionControl}),
		pacer:  conn.NewPacer(conn.PacerConfig{TickRate: own.TickRate, PacketLimit: own.PacketLimit, Overhead: own.Overhead}),
		outbox: conn.NewOutbox(s.catalog, s.cfg.EventLimit), inputs: conn.NewInputQueue(&s.inputs),
	}
	v.view = s.views.New(view.Config{ID: v.id, Stream: &v.stream, Margin: cfg.Margin, Veto: v.bindVeto(), Priority: v.bindPriority()})
	if err := cmp.Or(
		atLeast("Margin", cfg.Margin, 0),
		v.SetRadius(cmp.Or(cfg.Radius, s.cfg.Radius)),
		v.SetBudget(cfg.Budget),
		v.SetSendRate(cfg.SendRate),
	); err != nil {
		return nil, err
	}
	v.startStream(cfg.Reliable)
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

func (v *Viewer) bindPriority() func(view.Waiting) float32 {
	rate := v.server.cfg.Priority
	if rate == nil {
		return nil
	}
	return func(w view.Waiting) float32 { return rate(Waiting{v, w.Key, w.Reason, w.Distance, w.Resting, w.Rate}) }
}

func (v *Viewer) startStream(reliable bool) {
	s := v.server
	v.stream.Start(codec.Greeting{
		Epoch: s.epoch, Checksum: s.checksum, Interval: s.cfg.interval(),
		History: schema.Tick(s.cfg.History), PacketBytes: v.pacer.PacketSize().Bytes(),
	}, reliable)
	s.epoch++
	v.path.Restart()
	v.view.Reset()
	v.outbox.Reset()
	v.inputs.Reset()
}

// Reset starts the stream again under a new epoch, for a client that has
// reconnected with an empty replica. Queued events and inputs are dropped; the
// eye, subscriptions, groups, ownership and statistics stay.
func (v *Viewer) Reset() {
	if v.server != nil {
		v.startStream(v.stream.Reliable())
	}
}

// Close ends the stream and frees what it held. Closing twice does nothing.
func (v *Viewer) Close() {
	s := v.server
	if s == nil {
		return
	}
	stats := v.Stats()
	v.view.Close()
	i := slices.Index(s.viewers, v)
	s.viewers = slices.Delete(s.viewers, i, i+1)
	s.workers.reorder()
	*v = Viewer{tag: v.tag, final: stats}
}

// Tag returns [ViewerConfig.Tag].
func (v *Viewer) Tag() uint64 { return v.tag }

// SetBudget changes [ViewerConfig.Budget]; zero lifts it. It refuses one that
// could not carry the largest entity, or an event already queued, in a second. A
// second that spans the change stays within the greater of the two.
func (v *Viewer) SetBudget(bitsPerSecond int) error {
	s := v.server
	if s == nil {
		return ErrNoViewer
	}
	if err := atLeast("Budget", bitsPerSecond, 0); err != nil {
		return err
	}
	need := v.pacer.Cost(max(s.minRoom, codec.MaxFrameBits+max(v.outbox.Largest(), v.view.Crowd.Bits())))
	if bitsPerSecond != 0 && codec.Bits(bitsPerSecond) < need {
		return fmt.Errorf("%w: a budget of %d bit/s, where one packet may need %d bits", ErrTooLarge, bitsPerSecond, need)
	}
	v.pacer.SetBudget(codec.Bits(bitsPerSecond))
	return nil
}

// SetSendRate changes [ViewerConfig.SendRate]; zero means one packet a tick.
func (v *Viewer) SetSendRate(packetsPerSecond float64) error {
	if v.server == nil {
		return ErrNoViewer
	}
	if err := atLeast("SendRate", cmp.Or(packetsPerSecond, 1), 1); err != nil {
		return err
	}
	v.pacer.Cadence.SetRate(packetsPerSecond)
	return nil
}

// maxRoom returns the size of the largest packet that the viewer can ever send.
func (v *Viewer) maxRoom() codec.Bits { return v.pacer.MaxRoom() }
