package replicate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/earshot-go/earshot/field"
)

// Viewer is the server's end of one client's stream. Its time and memory follow
// what it sees, never the size of the world. Nothing is near it until it has an
// eye, from [Viewer.SetEye] or [Viewer.Follow].
type Viewer struct {
	server *Server // nil once closed
	link   link
	tag    uint64

	eye            field.Point
	hasEye         bool
	radius, margin float32
	followed       Key
	groups         []Group

	entries     []entry // in order of key
	records     []record
	freeRecords []uint32
	served      uint64 // the last tick for which a packet was asked
	elapsed     uint32 // ticks between that one and the one before

	stream        stream
	pacer         pacer
	outbox        outbox
	inputs        inputQueue
	crowd         crowdView
	crowded       bool // the last updates did not all fit
	messagesFirst bool // whose turn it is, when entities and messages do not both fit

	stats  ViewerStats
	kinds  []KindStats
	packet []byte // for Server.Serve
}

// AddViewer starts a stream for a new client.
func (s *Server) AddViewer(cfg ViewerConfig) (*Viewer, error) {
	if len(s.viewers) == s.cfg.ViewerLimit {
		return nil, fmt.Errorf("%w: %d viewers", ErrLimit, len(s.viewers))
	}
	v := &Viewer{server: s, link: viewerLink | link(s.serial), tag: cfg.Tag, margin: cfg.Margin, kinds: make([]KindStats, len(s.tables))}
	v.stream.reliable = cfg.Reliable
	if err := cmp.Or(
		atLeast("Margin", cfg.Margin, 0),
		v.SetRadius(cmp.Or(cfg.Radius, s.cfg.Radius)),
		v.SetBudget(cfg.Budget),
	); err != nil {
		return nil, err
	}
	v.Reset()
	s.serial++
	s.viewers = append(s.viewers, v)
	s.crew.order = s.crew.order[:0]
	return v, nil
}

// Reset starts the stream again under a new epoch, for a client that has
// reconnected with an empty replica. Queued events and inputs are dropped; the
// eye, subscriptions, groups, ownership and statistics stay.
func (v *Viewer) Reset() {
	s := v.server
	if s == nil {
		return
	}
	v.stream = stream{epoch: s.epoch, reliable: v.stream.reliable}
	s.epoch++
	v.entries, v.records, v.freeRecords = v.entries[:0], v.records[:0], v.freeRecords[:0]
	v.outbox.reset()
	v.inputs.reset()
	v.crowd.reset()
}

// Close ends the stream and frees what it held. Closing twice does nothing.
func (v *Viewer) Close() {
	s := v.server
	if s == nil {
		return
	}
	stats := v.Stats()
	v.SetCrowds(false)
	s.unused = s.links.Remove(s.unused[:0], v.link)
	i := slices.Index(s.viewers, v)
	s.viewers = slices.Delete(s.viewers, i, i+1)
	s.crew.order = s.crew.order[:0]
	*v = Viewer{tag: v.tag, stats: stats}
}

// Tag returns [ViewerConfig.Tag].
func (v *Viewer) Tag() uint64 { return v.tag }

// SetEye says where the viewer looks from, and ends any [Viewer.Follow]. A 2D
// game's Y is ignored.
func (v *Viewer) SetEye(eye field.Point) error {
	if !finite(eye.X) || !finite(eye.Y) || !finite(eye.Z) {
		return fmt.Errorf("%w: the eye is at %v", ErrRange, eye)
	}
	v.eye, v.hasEye, v.followed = eye, true, 0
	return nil
}

// Follow makes the eye ride an entity, usually the player's own. That entity is
// always in view, goes first in every packet, and is the one that a [Predictor]
// predicts. When it is destroyed, or key is zero, the eye stays where it was.
func (v *Viewer) Follow(key Key) error {
	if v.server == nil {
		return ErrNoViewer
	}
	if err := v.server.check(key); key != 0 && err != nil {
		return err
	}
	v.followed = key
	return nil
}

// SetRadius changes how far the viewer sees. It may be zero or infinite.
func (v *Viewer) SetRadius(radius float32) error {
	if err := atLeast("Radius", radius, 0); err != nil {
		return err
	}
	v.radius = radius
	return nil
}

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
	need := 8 * (s.cfg.Overhead + bytesFor(max(s.minRoom, maxFrameBits+max(v.outbox.largest(), v.crowd.bits))))
	if bitsPerSecond != 0 && bitsPerSecond < need {
		return fmt.Errorf("%w: a budget of %d bit/s, where one packet may need %d bits", ErrTooLarge, bitsPerSecond, need)
	}
	v.pacer.setBudget(int64(bitsPerSecond))
	return nil
}

// maxPacketBits returns the size of the largest packet that the viewer can ever send.
func (v *Viewer) maxPacketBits() int { return v.packetBitsWithin(v.pacer.most()) }

// packetBitsWithin returns the size of the largest packet that costs at most so many bits.
func (v *Viewer) packetBitsWithin(cost int64) int {
	s := v.server
	return int(min(cost&^7-int64(8*s.cfg.Overhead), int64(s.packetBits())))
}

// Join makes the viewer a member of a group, of at most [MaxGroups]: it sees the
// [Field.GroupOnly] fields of the group's entities, and gets the group's events.
func (v *Viewer) Join(group Group) error {
	switch {
	case v.server == nil:
		return ErrNoViewer
	case group == 0:
		return errGroupZero
	case slices.Contains(v.groups, group):
		return nil
	case len(v.groups) == MaxGroups:
		return fmt.Errorf("%w: %d groups", ErrLimit, MaxGroups)
	}
	v.groups = append(v.groups, group)
	return nil
}

var errGroupZero = fmt.Errorf("%w: group 0 is no group", ErrConfig)

// Leave undoes [Viewer.Join].
func (v *Viewer) Leave(group Group) {
	if i := slices.Index(v.groups, group); i >= 0 {
		v.groups = slices.Delete(v.groups, i, i+1)
	}
}

// Subscribe keeps an entity in view at any distance, until it is destroyed. A
// viewer has at most [MaxSubscriptions], groups included.
func (v *Viewer) Subscribe(key Key) error {
	if v.server == nil {
		return ErrNoViewer
	}
	if err := v.server.check(key); err != nil {
		return err
	}
	return v.subscribe(link(key))
}

// SubscribeGroup keeps every entity of a group in view at any distance.
func (v *Viewer) SubscribeGroup(group Group) error {
	switch {
	case v.server == nil:
		return ErrNoViewer
	case group == 0:
		return errGroupZero
	}
	return v.subscribe(group.link())
}

func (v *Viewer) subscribe(target link) error {
	links := v.server.links
	if links.CountFollowed(v.link) == MaxSubscriptions && !links.Follows(v.link, target) {
		return fmt.Errorf("%w: %d subscriptions", ErrLimit, MaxSubscriptions)
	}
	links.Subscribe(v.link, target)
	return nil
}

// Unsubscribe undoes [Viewer.Subscribe].
func (v *Viewer) Unsubscribe(key Key) { v.unsubscribe(link(key)) }

// UnsubscribeGroup undoes [Viewer.SubscribeGroup].
func (v *Viewer) UnsubscribeGroup(group Group) { v.unsubscribe(group.link()) }

func (v *Viewer) unsubscribe(target link) {
	if v.server != nil {
		v.server.links.Unsubscribe(v.link, target)
	}
}

// Sees reports whether an entity was in view when the last packet was asked for,
// whether or not the client has it yet.
func (v *Viewer) Sees(key Key) bool { return v.shapeOf(key) != 0 }

// AppendView appends every key for which [Viewer.Sees] is true, in ascending order.
func (v *Viewer) AppendView(dst []Key) []Key {
	for i := range v.entries {
		if n := &v.entries[i]; n.shape != 0 {
			dst = append(dst, n.key())
		}
	}
	return dst
}
