package subscription

import (
	"cmp"
	"strconv"

	"github.com/earshot-go/earshot/internal/mapkey"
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
	// InvalidKey refuses a floating-point key that is NaN.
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
// links takes no memory. The zero value is empty and has no limit.
//
// Queries do not mutate, so any number of goroutines may make them at once
// while nothing changes the graph.
type Graph[K cmp.Ordered] struct {
	limit    int
	followed index[K]
	watchers index[K]
	links    int
}

// New returns an empty graph. It panics if cfg.MaxFollowed is negative.
func New[K cmp.Ordered](cfg Config) *Graph[K] {
	if cfg.MaxFollowed < 0 {
		panic("subscription: Config.MaxFollowed is negative")
	}
	return &Graph[K]{limit: cfg.MaxFollowed}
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
	if !g.followed.remove(watcher, target) {
		return false
	}
	g.watchers.remove(target, watcher)
	g.links--
	return true
}

// Remove cuts every link to and from key, which has left the world, and appends
// its former watchers to dst in ascending order.
func (g *Graph[K]) Remove(dst []K, key K) []K {
	followed, watchers := g.followed[key], g.watchers[key]
	for _, target := range followed {
		g.watchers.remove(target, key)
	}
	for _, watcher := range watchers {
		g.followed.remove(watcher, key)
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
func (g *Graph[K]) Follows(watcher, target K) bool { return g.followed.has(watcher, target) }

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
	if g.followed.add(watcher, target) {
		g.watchers.add(target, watcher)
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

func checkKeys[K cmp.Ordered](a, b K) Verdict {
	switch {
	case mapkey.Invalid(a) || mapkey.Invalid(b):
		return InvalidKey
	case a == b:
		return SameKey
	}
	return Linked
}
