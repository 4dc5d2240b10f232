package interest

import (
	"slices"

	"github.com/earshot-go/earshot/field"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/spatial"
	"github.com/earshot-go/earshot/replicate/internal/world"
)

// Observers narrows down which viewers may see an entity, now or after the next tick,
// so that an event costs its audience. Viewers are known by their places in a list.
//
// A viewer is filed by its eye if only nearness can bring it an entity that nobody
// has chosen. The rest are always candidates: those that skipped the last tick, see
// unusually far, or are about to look from somewhere else.
type Observers struct {
	world *world.World
	reach float32 // the furthest that a viewer may see, and be filed

	tick     schema.Tick // for which the rest was built
	eyes     spatial.Index
	filed    []filedEye
	choosers []uint32 // filed, and with subscriptions or controlled entities
	unfiled  []uint32
	count    int
	farthest float32 // that any filed viewer sees
}

type filedEye struct {
	place uint32
	space world.Space
	at    field.Point
}

// NewObservers returns an index for viewers that usually see so far.
func NewObservers(w *world.World, radius float32) Observers {
	return Observers{world: w, eyes: spatial.New(2 * radius), reach: 2 * radius}
}

// Refresh must come before AppendCandidates. After a change to the list, call World.MoveEyes.
func (o *Observers) Refresh(count int, at func(place int) *Interest) {
	w := o.world
	moved := w.EyesMoved()
	if !moved && o.tick == w.Tick()+1 {
		return
	}
	for _, e := range o.filed {
		o.eyes.Remove(e.space, e.place, e.at)
	}
	o.tick, o.count, o.filed, o.choosers, o.unfiled = w.Tick()+1, count, o.filed[:0], o.choosers[:0], o.unfiled[:0]
	o.farthest = 0
	for place := range uint32(count) {
		in := at(int(place))
		if !in.staysPut(o.reach) {
			o.unfiled = append(o.unfiled, place)
			continue
		}
		o.filed, o.farthest = append(o.filed, filedEye{place, in.space, in.eye}), max(o.farthest, in.radius+in.margin)
		o.eyes.Add(in.space, place, in.eye)
		if in.last.chose || w.HasChosen(in.id) {
			o.choosers = append(o.choosers, place)
		}
	}
	o.eyes.Build(0)
}

// staysPut reports whether the viewer's eye is where it was for the last tick's view,
// and will stay within the world's slack of there. It has the world watch for that.
func (in *Interest) staysPut(reach float32) bool {
	w := in.world
	if in.last.tick != w.Tick() || in.last.altered || !in.hasEye || !(in.radius+in.margin <= reach) {
		return false
	}
	if in.followed == 0 {
		return true
	}
	root := w.NextRoot(in.followed)
	next, placed := w.NextPosition(root)
	if !placed || !w.Live(root) || w.Find(root).Adrift() || w.NextSpace(root) != in.space || in.willWithhold(in.followed) {
		return false
	}
	w.WatchEye(root.Index())
	at, _ := w.Position(root.Index())
	return at == in.eye && w.Root(in.followed.Index()) == root.Index() && in.within(in.eye, next, w.EyeSlack())
}

// AppendCandidates appends, in order, the places of all the viewers that may observe
// a living entity.
func (o *Observers) AppendCandidates(dst []uint32, key schema.Key) []uint32 {
	w, start := o.world, len(dst)
	everyone, someone := w.MayBeChosen(key)
	if everyone {
		for place := range uint32(o.count) {
			dst = append(dst, place)
		}
		return dst
	}
	dst = append(dst, o.unfiled...)
	if someone {
		dst = append(dst, o.choosers...)
	}
	reach := float32((o.farthest + w.EyeSlack()) * 1.001)
	root := w.NextRoot(key)
	next, willBePlaced := w.NextPosition(root)
	if w.Live(key) {
		was := w.Root(key.Index())
		at, placed := w.Position(was)
		switch {
		case !placed:
		case willBePlaced && w.Space(was) == w.NextSpace(root) && w.DistanceSquared(at, next) <= w.EyeSlack()*w.EyeSlack():
			reach += float32(w.EyeSlack() * 1.001) // one search covers both
		default:
			dst = o.eyes.AppendWithin(dst, w.Space(was), at, reach)
		}
	}
	if willBePlaced {
		dst = o.eyes.AppendWithin(dst, w.NextSpace(root), next, reach)
	}
	slices.Sort(dst[start:])
	return dst[:start+len(slices.Compact(dst[start:]))]
}
