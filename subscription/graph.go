package subscription

import (
	"cmp"
	"strconv"

	"github.com/earshot-go/earshot/internal/mapkey"
	"github.com/earshot-go/earshot/internal/order"
)

// Config sets up a [Graph].
type Config struct {
	// MaxFollowed is the most keys that one key may follow; watchers are not counted.
	// Zero means no limit, so set it if clients choose whom they follow.
	MaxFollowed int
}

// Verdict says whether links were made. A refusal changes nothing.
type Verdict uint8

const (
	// Linked means that every link asked for now exists, new or not.
	Linked Verdict = iota + 1
	// SameKey refuses to link a key with itself.
	SameKey
	// OverLimit refuses links that would take some key past [Config.MaxFollowed].
	OverLimit
	// InvalidKey refuses a key that is, or contains, a NaN.
	InvalidKey
)

// Accepted reports whether v is [Linked].
func (v Verdict) Accepted() bool { return v == Linked }

// String returns the verdict in lower-case words.
func (v Verdict) String() string {
	switch v {
	case Linked:
		return "linked"
	case SameKey:
		return "same key"
	case OverLimit:
		return "over limit"
	case InvalidKey:
		return "invalid key"
	}
	return "Verdict(" + strconv.Itoa(int(v)) + ")"
}

// Graph holds directed links between keys, indexed both ways. A key without
// links takes no memory. The zero value is empty and has no limit. Its keys must
// be numbers or strings, or it panics: for any other type, call [NewFunc].
//
// Queries do not mutate, so any number of goroutines may make them at once
// while nothing changes the graph.
type Graph[K comparable] struct {
	order    order.Order[K] // nil for the natural order, until the first link
	limit    int
	followed index[K]
	watchers index[K]
	links    int
}

// New returns an empty graph. It panics if cfg.MaxFollowed is negative.
func New[K cmp.Ordered](cfg Config) *Graph[K] { return newGraph[K](cfg, nil) }

// NewFunc is [New] for keys of any comparable type, such as a [16]byte or a struct.
// compare orders them, as for [slices.SortFunc], and may be called from every
// goroutine that makes a query. It must return zero only for keys that are ==:
// a graph that finds otherwise panics. NewFunc panics if compare is nil.
func NewFunc[K comparable](cfg Config, compare func(a, b K) int) *Graph[K] {
	if compare == nil {
		panic("subscription: compare is nil")
	}
	return newGraph[K](cfg, order.Func[K](compare))
}

func newGraph[K comparable](cfg Config, o order.Order[K]) *Graph[K] {
	if cfg.MaxFollowed < 0 {
		panic("subscription: Config.MaxFollowed is negative")
	}
	return &Graph[K]{order: o, limit: cfg.MaxFollowed}
}

func (g *Graph[K]) keyOrder() order.Order[K] {
	if g.order != nil {
		return g.order
	}
	return order.Natural[K]("subscription.NewFunc")
}

// Subscribe makes watcher follow target, who does not follow back. Repeating a
// link succeeds even at the limit.
func (g *Graph[K]) Subscribe(watcher, target K) Verdict {
	if v := checkKeys(watcher, target); v != Linked {
		return v
	}
	if !g.hasRoom(watcher, target) {
		return OverLimit
	}
	g.link(watcher, target)
	return Linked
}

// Unsubscribe stops watcher following target, and reports whether it did
// follow. A link the other way stays.
func (g *Graph[K]) Unsubscribe(watcher, target K) bool {
	if !g.followed.remove(g.order, watcher, target) {
		return false
	}
	g.watchers.remove(g.order, target, watcher)
	g.links--
	return true
}

// Remove cuts every link to and from key, which has left the world, and appends
// its former watchers to dst in ascending order.
func (g *Graph[K]) Remove(dst []K, key K) []K {
	followed, watchers := g.followed[key], g.watchers[key]
	for _, target := range followed {
		g.watchers.remove(g.order, target, key)
	}
	for _, watcher := range watchers {
		g.followed.remove(g.order, watcher, key)
	}
	g.links -= len(followed) + len(watchers)
	delete(g.followed, key)
	delete(g.watchers, key)
	return append(dst, watchers...)
}

// Clear cuts every link.
func (g *Graph[K]) Clear() {
	clear(g.followed)
	clear(g.watchers)
	g.links = 0
}

// Len returns the number of links; a pair counts as two.
func (g *Graph[K]) Len() int { return g.links }

// Follows reports whether watcher follows target, in logarithmic time.
func (g *Graph[K]) Follows(watcher, target K) bool {
	return find(g.order, g.followed[watcher], target) >= 0
}

// CountFollowed returns how many keys watcher follows.
func (g *Graph[K]) CountFollowed(watcher K) int { return len(g.followed[watcher]) }

// CountWatchers returns how many keys follow target.
func (g *Graph[K]) CountWatchers(target K) int { return len(g.watchers[target]) }

// AppendFollowed appends the keys that watcher follows, in ascending order.
func (g *Graph[K]) AppendFollowed(dst []K, watcher K) []K {
	return append(dst, g.followed[watcher]...)
}

// AppendWatchers appends the keys that follow target, in ascending order.
func (g *Graph[K]) AppendWatchers(dst []K, target K) []K {
	return append(dst, g.watchers[target]...)
}

func (g *Graph[K]) link(watcher, target K) {
	g.order = g.keyOrder()
	if g.followed.add(g.order, watcher, target) {
		g.watchers.add(g.order, target, watcher)
		g.links++
	}
}

// hasRoom reports whether watcher can follow all of targets but itself.
func (g *Graph[K]) hasRoom(watcher K, targets ...K) bool {
	if g.limit == 0 {
		return true
	}
	n := g.CountFollowed(watcher)
	for _, target := range targets {
		if target != watcher && !g.Follows(watcher, target) {
			n++
		}
	}
	return n <= g.limit
}

func checkKeys[K comparable](a, b K) Verdict {
	switch {
	case mapkey.Invalid(a) || mapkey.Invalid(b):
		return InvalidKey
	case a == b:
		return SameKey
	}
	return Linked
}
