package subscription

import (
	"cmp"
	"iter"
	"slices"
	"strconv"

	"github.com/earshot-go/earshot/internal/mapkey"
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
type Entry[K cmp.Ordered] struct {
	Key    K
	Reason Reason
}

// Audience is everyone a viewer should hear about: who is near, and whom it
// follows. The zero value is empty. Reuse one for viewer after viewer, with one
// for each goroutine.
type Audience[K cmp.Ordered] struct {
	entries []Entry[K]
	near    []K
	added   int
}

// Rebuild replaces the audience with the union of near and the keys that viewer
// follows in g. Near may be in any order and may repeat keys; NaN keys are
// ignored. The viewer is included only if it is in near. Neither g nor near is
// changed, and nothing is allocated once the audience has grown to size.
func (a *Audience[K]) Rebuild(g *Graph[K], viewer K, near []K) {
	a.near = slices.DeleteFunc(append(a.near[:0], near...), mapkey.Invalid)
	slices.Sort(a.near)
	a.near = slices.Compact(a.near)

	entries, followed := a.entries[:0], g.followed[viewer]
	for _, key := range a.near {
		for len(followed) > 0 && followed[0] < key {
			entries = append(entries, Entry[K]{followed[0], Subscribed})
			followed = followed[1:]
		}
		reason := Near
		if len(followed) > 0 && followed[0] == key {
			reason, followed = Either, followed[1:]
		}
		entries = append(entries, Entry[K]{key, reason})
	}
	for _, key := range followed {
		entries = append(entries, Entry[K]{key, Subscribed})
	}
	a.entries, a.added = entries, len(entries)-len(a.near)
}

// Len returns the number of keys.
func (a *Audience[K]) Len() int { return len(a.entries) }

// Added returns how many keys are present only through a subscription.
func (a *Audience[K]) Added() int { return a.added }

// Entries returns the keys and their reasons in ascending key order. The slice
// is borrowed until the next Rebuild and must not be changed.
func (a *Audience[K]) Entries() []Entry[K] { return slices.Clip(a.entries) }

// Why returns the reason that key is present, if it is.
func (a *Audience[K]) Why(key K) (Reason, bool) {
	i, found := slices.BinarySearchFunc(a.entries, key, func(e Entry[K], key K) int {
		return cmp.Compare(e.Key, key)
	})
	if !found {
		return 0, false
	}
	return a.entries[i].Reason, true
}

// Keys yields every key in ascending order.
func (a *Audience[K]) Keys() iter.Seq[K] {
	return func(yield func(K) bool) {
		for _, e := range a.entries {
			if !yield(e.Key) {
				return
			}
		}
	}
}

// Visible yields the near keys, those with a body to draw, in ascending order.
func (a *Audience[K]) Visible() iter.Seq[K] { return slices.Values(a.near) }
