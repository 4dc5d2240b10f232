package replicate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/earshot-go/earshot/replicate/internal/codec"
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
	outcome    outcome // of the last call for a packet

	packets, bits uint64      // sent
	final         ViewerStats // once closed
	packet        []byte      // for Server.Serve
}

// AddViewer starts a stream for a new client.
func (s *Server) AddViewer(cfg ViewerConfig) (*Viewer, error) {
	if len(s.viewers) == s.cfg.ViewerLimit {
		return nil, fmt.Errorf("%w: %d viewers", ErrLimit, len(s.viewers))
	}
	v := &Viewer{
		server: s, id: s.lastID + 1, tag: cfg.Tag,
		path: conn.NewPath(), outbox: conn.NewOutbox(s.catalog, s.cfg.EventLimit), inputs: conn.NewInputQueue(&s.inputs),
	}
	v.view = s.views.New(view.Config{ID: v.id, Stream: &v.stream, Margin: cfg.Margin, Veto: v.bindVeto(), Priority: v.bindPriority()})
	if err := cmp.Or(
		atLeast("Margin", cfg.Margin, 0),
		v.SetRadius(cmp.Or(cfg.Radius, s.cfg.Radius)),
		v.SetBudget(cfg.Budget),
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
		History: schema.Tick(s.cfg.History), PacketBytes: s.cfg.packetBits().Bytes(),
	}, reliable)
	s.epoch++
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
	need := v.cost(max(s.minRoom, codec.MaxFrameBits+max(v.outbox.Largest(), v.view.Crowd.Bits())))
	if bitsPerSecond != 0 && codec.Bits(bitsPerSecond) < need {
		return fmt.Errorf("%w: a budget of %d bit/s, where one packet may need %d bits", ErrTooLarge, bitsPerSecond, need)
	}
	v.pacer.SetBudget(codec.Bits(bitsPerSecond))
	return nil
}

// cost returns what a packet of the given size takes from the budget.
func (v *Viewer) cost(size codec.Bits) codec.Bits {
	return codec.BitsIn(size.Bytes() + v.server.cfg.Overhead)
}

// roomWithin returns the size of the largest packet that costs no more than given.
func (v *Viewer) roomWithin(cost codec.Bits) codec.Bits {
	cfg := &v.server.cfg
	return min(cost&^7-codec.BitsIn(cfg.Overhead), cfg.packetBits())
}

// maxRoom returns the size of the largest packet that the viewer can ever send.
func (v *Viewer) maxRoom() codec.Bits { return v.roomWithin(v.pacer.Most()) }
