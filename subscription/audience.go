package subscription

import (
	"iter"
	"slices"
	"strconv"
	"unsafe"

	"github.com/earshot-go/earshot/internal/mapkey"
	"github.com/earshot-go/earshot/internal/order"
)

// Reason says why a key is in an [Audience]. Tell the client, in your own
// protocol's terms: a near key that vanishes has walked away, whereas a
// subscribed one has left the party or the world.
type Reason uint8

const (
	// Near is a key in range that the viewer does not follow.
	Near Reason = iota + 1
	// Subscribed is a key out of range that the viewer follows.
	Subscribed
	// Either is a key in range that the viewer also follows.
	Either
)

// IsNear reports whether r is [Near] or [Either].
func (r Reason) IsNear() bool { return r == Near || r == Either }

// IsSubscribed reports whether r is [Subscribed] or [Either].
func (r Reason) IsSubscribed() bool { return r == Subscribed || r == Either }

// String returns the reason as a lower-case word.
func (r Reason) String() string {
	switch r {
	case Near:
		return "near"
	case Subscribed:
		return "subscribed"
	case Either:
		return "either"
	}
	return "Reason(" + strconv.Itoa(int(r)) + ")"
}

// Entry is one member of an [Audience].
type Entry[K comparable] struct {
	Key    K
	Reason Reason
}

// Audience is everyone a viewer should hear about: who is near, and whom it
// follows. The zero value is empty. Reuse one for viewer after viewer, with one
// for each goroutine.
type Audience[K comparable] struct {
	order          order.Order[K]    // the last graph's
	near, followed []K               // ascending
	union          []order.Member[K] // of those two
}

// Rebuild replaces the audience with the union of near and the keys that viewer
// follows in g. Near may be in any order and may repeat keys; NaN keys are
// ignored. The viewer is included only if it is in near. Neither g nor near is
// changed, and nothing is allocated once the audience has grown to size.
func (a *Audience[K]) Rebuild(g *Graph[K], viewer K, near []K) {
	a.near = slices.DeleteFunc(append(a.near[:0], near...), mapkey.Invalid)
	a.order = g.keyOrder()
	a.order.Sort(a.near)
	a.near = slices.Compact(a.near)
	a.followed = g.AppendFollowed(a.followed[:0], viewer)
	a.union = a.order.AppendUnion(a.union[:0], a.near, a.followed)
}

// Len returns the number of keys.
func (a *Audience[K]) Len() int { return len(a.union) }

// Added returns how many keys are present only through a subscription.
func (a *Audience[K]) Added() int { return len(a.union) - len(a.near) }

// Entries returns the keys and their reasons in ascending key order. The slice
// is borrowed until the next Rebuild and must not be changed.
func (a *Audience[K]) Entries() []Entry[K] {
	// An Entry is laid out as a Member, with Near for Left and Subscribed for Right.
	// A copy would add a quarter to the cost of a rebuild.
	return slices.Clip(*(*[]Entry[K])(unsafe.Pointer(&a.union)))
}

// Why returns the reason that key is present, if it is.
func (a *Audience[K]) Why(key K) (Reason, bool) {
	var reason Reason
	if find(a.order, a.near, key) >= 0 {
		reason = Near
	}
	if find(a.order, a.followed, key) >= 0 {
		reason |= Subscribed // Either is both bits
	}
	return reason, reason != 0
}

// Keys yields every key in ascending order.
func (a *Audience[K]) Keys() iter.Seq[K] {
	return func(yield func(K) bool) {
		for _, e := range a.union {
			if !yield(e.Key) {
				return
			}
		}
	}
}

// Visible yields the near keys, those with a body to draw, in ascending order.
func (a *Audience[K]) Visible() iter.Seq[K] { return slices.Values(a.near) }
