// Package view decides what one viewer is told about entities. It has all the
// loops over them.
//
// For each packet, in order:
//
//	View.Update   the Interest marks what should be seen, and the ledger follows
//	View.Await    messages ask for entities to come first, or with Retain to stay
//	View.Collect  each entry with news goes into the scratch's Batch
//	View.Encode   those that were deferred get their bodies, if they stand a chance
//	View.Rank     only if that does not fit: the updates are scored...
//	View.Keep     ...and cut down to the best
//	Batch.Write   they go into the packet
//	View.Sent     the ledger records that they did
//	View.Finish   entries that the client can no longer hold are forgotten
package view

import (
	"github.com/earshot-go/earshot/replicate/internal/batch"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/deltacache"
	"github.com/earshot-go/earshot/replicate/internal/interest"
	"github.com/earshot-go/earshot/replicate/internal/priority"
	"github.com/earshot-go/earshot/replicate/internal/rewind"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/world"
)

// Shared is what all of a server's views read. It changes only in Refresh.
type Shared struct {
	world       *world.World
	catalog     *schema.Catalog
	history     schema.Tick
	maxBody     []codec.Bits // by kind
	longHistory schema.Tick  // in format 2
	cache       deltacache.Cache
	farRates    []interest.FarRate // by kind
	crowd       interest.Snapshot
	scratches   scratchPool
	fastPaths   bool
}

// NewShared returns the common part of the views of a world.
func NewShared(w *world.World, c *schema.Catalog, history, longHistory schema.Tick, crowd interest.CrowdConfig) *Shared {
	s := &Shared{world: w, catalog: c, history: history, longHistory: longHistory, cache: deltacache.New(w, c), crowd: interest.NewSnapshot(crowd, c.Bounds()), fastPaths: true, farRates: make([]interest.FarRate, len(c.Kinds))}
	for _, l := range c.Kinds {
		s.maxBody = append(s.maxBody, codec.MaxBodyBits(c, l))
	}
	return s
}

// Refresh must follow each commit of the world.
func (s *Shared) Refresh() {
	s.cache.Refresh(&s.scratches.usage)
	s.crowd.Refresh(s.world)
}

// SetFarRate takes effect at once.
func (s *Shared) SetFarRate(kind int, rate interest.FarRate) { s.farRates[kind] = rate }

// DisableFastPaths makes every view classify and encode every entity in full. The
// bytes are the same, which is what tests use it to show.
func (s *Shared) DisableFastPaths() { s.fastPaths = false }

// Config ties a view to its viewer. The functions may be nil.
type Config struct {
	ID       world.ViewerID
	Stream   *conn.Stream
	Margin   float32
	Veto     func(schema.Key) bool
	Priority priority.Func
}

// View is one viewer's part of the world.
type View struct {
	Interest interest.Interest
	Crowd    interest.Crowd

	shared   *Shared
	ledger   ledger
	priority priority.Func
	requests requests
	history  schema.Tick // how far back baselines reach
	second   *second     // nil in format 1
	full     bool        // the client may be at its limit: the last batch was stuck
	typical  codec.Bits  // a low estimate of an update's size, from the last full packets
	counts   batch.Counts
	updated  schema.Tick // the tick of the last Update, or 0
	elapsed  uint32      // ticks between that one and the one before, from 1 to maxWait
}

// New returns a view of nothing.
func (s *Shared) New(cfg Config) View {
	return View{
		Interest: interest.New(s.world, cfg.ID, cfg.Margin, cfg.Veto),
		Crowd:    s.crowd.NewCrowd(),
		shared:   s,
		history:  s.history,
		ledger:   ledger{stream: cfg.Stream},
		priority: cfg.Priority,
		counts:   batch.Counts{Kinds: make([]batch.KindCounts, len(s.catalog.Kinds))},
	}
}

// Reset forgets what the client has, for a new stream.
func (v *View) Reset() {
	v.requests.clear(&v.ledger)
	v.full = false
	v.ledger.reset()
	v.Crowd.Reset()
	if v.second != nil {
		v.second.reset()
	}
}

// History returns how many ticks back its baselines reach.
func (v *View) History() schema.Tick { return v.history }

// Close undoes what the view has asked of the world.
func (v *View) Close() {
	v.Crowd.Enable(false)
	v.Interest.Close()
}

// Update brings the view to the last tick.
func (v *View) Update(s *Scratch) {
	w := v.shared.world
	s.prefetched = v.ledger.prefetchEntries()
	v.Interest.Mark(&s.marks, &v.ledger) // first, since the game's veto may panic
	v.elapsed = 1
	if v.updated != 0 {
		v.elapsed = uint32(min(w.Tick()-v.updated, maxWait))
	}
	v.updated = w.Tick()
	v.counts.BeginTick()
	v.requests.clear(&v.ledger)
	s.added = v.ledger.match(w, &s.marks, s.added)
}

// UpdateCrowd follows Update, and keeps the summaries within room.
func (v *View) UpdateCrowd(s *Scratch, room codec.Bits) { v.Crowd.Update(&v.Interest, &s.crowd, room) }

// Sent records that the batch is in the stream's next packet.
func (v *View) Sent(s *Scratch) {
	packet := conn.Only(v.ledger.stream.Next())
	v.requests.sent()
	v.enter(written)
	ids := s.Batch.NewTally()
	for i := range s.Batch.Updates {
		u := &s.Batch.Updates[i]
		if u.Form != batch.Run {
			r := v.ledger.recordAt(u.Entry)
			r.Add(packet, u.Form == batch.Departure)
			r.wait = 0
			v.sentCollections(u)
		}
		size := ids.Add(u)
		if u.Form != batch.Departure {
			v.counts.Sent(u, size)
		} else if u.Copies == 0 {
			v.ledger.recordAt(u.Entry).countTry(v.ledger.stream)
		}
	}
}

// Finish ends the work on a packet, sent or not.
func (v *View) Finish(s *Scratch) {
	v.enter(finished)
	v.full = s.stuck
	for i := 0; v.second != nil && i < len(s.spent); i++ {
		v.second.client.Drop(v.ledger.entries[s.spent[i]].record)
	}
	v.ledger.drop(s.spent)
}

func (v *View) enter(p phase) {
	v.requests.phase = p
	if v.second != nil {
		v.second.ownShown = 0
	}
}

func (v *View) sentCollections(u *batch.Update) {
	if v.second == nil {
		return
	}
	if h := v.second.client.Of(v.ledger.entries[u.Entry].record); h != nil {
		v.second.client.Sent(h)
	}
}

// Sees reports whether an entity was in view at the last Update.
func (v *View) Sees(key schema.Key) bool { return v.ledger.ShapeOf(key) != 0 }

// Len returns how many entities are in view or may still be held by the client.
func (v *View) Len() int { return len(v.ledger.entries) }

// At returns the i'th of those in order of key, and whether it is in view.
func (v *View) At(i int) (key schema.Key, inView bool) {
	n := &v.ledger.entries[i]
	return n.key(), n.shape != 0
}

// Observes reports whether a living entity is in view, or will be after the next tick.
func (v *View) Observes(key schema.Key) bool {
	return (v.Sees(key) || v.Interest.WillHaveReason(key, &v.ledger)) && !v.Interest.WillVeto(key)
}

// Counts returns the view's counts, for reading.
func (v *View) Counts() *batch.Counts { return &v.counts }

// Rewind is [rewind.Told.Tween] for a living entity.
func (v *View) Rewind(key schema.Key, at codec.Instant, reach float64) (schema.Tween, bool) {
	_, r, known := v.ledger.lookUp(key)
	if !known {
		return schema.Tween{}, false
	}
	told := rewind.Told{Stream: v.ledger.stream, Log: r.Log, Since: r.since, History: v.history, FromBirth: v.second != nil}
	return told.Tween(v.shared.world, v.shared.world.Entity(key.Index()), at, reach)
}
