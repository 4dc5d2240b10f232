package subscription

import "slices"

// Pair makes a and b follow each other, or does nothing if either lacks room.
func (g *Graph[K]) Pair(a, b K) Verdict {
	if v := checkKeys(a, b); v != Linked {
		return v
	}
	return g.linkAll([]K{a, b})
}

// Group merges the groups of a and b, so that every member follows every other.
// It does nothing if that would take any member past the limit, counting the
// links that the member has outside the group.
func (g *Graph[K]) Group(a, b K) Verdict {
	if v := checkKeys(a, b); v != Linked {
		return v
	}
	members := g.AppendGroup(g.AppendGroup(nil, a), b)
	g.keyOrder().Sort(members)
	return g.linkAll(slices.Compact(members))
}

// LeaveGroup cuts key's mutual links and appends its former companions to dst
// in ascending order. One-way links stay, as do the links among the others.
func (g *Graph[K]) LeaveGroup(dst []K, key K) []K {
	start := len(dst)
	dst = g.appendCommon(dst, g.followed[key], g.watchers[key])
	for _, companion := range dst[start:] {
		g.Unsubscribe(key, companion)
		g.Unsubscribe(companion, key)
	}
	return dst
}

// AppendGroup appends key's group in ascending order: key itself, and every key
// that it both follows and is followed by.
func (g *Graph[K]) AppendGroup(dst []K, key K) []K {
	followed, watchers := g.followed[key], g.watchers[key]
	i, _ := g.keyOrder().Search(followed, key)
	dst = append(g.appendCommon(dst, followed[:i], watchers), key)
	return g.appendCommon(dst, followed[i:], watchers)
}

// appendCommon appends the keys that are in both of two ascending lists.
func (g *Graph[K]) appendCommon(dst, a, b []K) []K {
	for _, key := range a {
		if len(b) <= shortList {
			if slices.Contains(b, key) {
				dst = append(dst, key)
			}
			continue
		}
		i, common := g.order.Search(b, key)
		if common {
			dst = append(dst, key)
		}
		b = b[i:]
	}
	return dst
}

func (g *Graph[K]) linkAll(members []K) Verdict {
	for _, m := range members {
		if !g.hasRoom(m, members...) {
			return OverLimit
		}
	}
	for _, a := range members {
		for _, b := range members {
			if a != b {
				g.link(a, b)
			}
		}
	}
	return Linked
}
