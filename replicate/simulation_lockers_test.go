package replicate_test

// A locker is an entity with every sort of field that needs format 2.

import (
	"bytes"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/earshot-go/earshot/replicate"
)

type locker struct {
	front
	stock
}

// front is a locker's plain fields.
type front struct {
	X, Z        float32
	Serial      uint64
	Till        till
	Heat, Shine int
	Motto       string
}

type till struct {
	Debt int64
	Rate float64
}

// stock is a locker's collections.
type stock struct {
	Label []byte
	Shelf []good
	Slots map[int]good
	Bag   []good           // for the owner
	Marks map[string]int64 // for the group
}

type good struct {
	Item  uint16
	Wear  uint8
	Runes []int8
}

// stockVersion is a copy of a stock, which never changes.
type stockVersion struct {
	stock
	since   uint64 // the first tick that could have it
	earlier *stockVersion
	small   bool // so is every version up to this one: no change to it needs a transfer
}

func (f front) clamped() front {
	f.Heat, f.Motto = min(max(f.Heat, 0), mostHeat), strings.ToValidUTF8(f.Motto[:min(len(f.Motto), mostMotto)], "")
	return f
}

func (g good) clone() good { return good{g.Item, g.Wear, slices.Clone(g.Runes)} }

func cloneGoods(goods []good) []good {
	goods = slices.Clone(goods)
	for i, g := range goods {
		goods[i] = g.clone()
	}
	return goods
}

func (c *stock) clone() stock {
	slots := maps.Clone(c.Slots)
	for slot, g := range slots {
		slots[slot] = g.clone()
	}
	return stock{slices.Clone(c.Label), cloneGoods(c.Shelf), slots, cloneGoods(c.Bag), maps.Clone(c.Marks)}
}

func (c *stock) elements() int {
	return len(c.Label) + len(c.Shelf) + len(c.Slots) + len(c.Bag) + len(c.Marks)
}

// shownTo returns the collections that a sight includes.
func (c stock) shownTo(s *sight) stock {
	if !s.owned {
		c.Bag = nil
	}
	if !s.grouped {
		c.Marks = nil
	}
	return c
}

// sameStock reports whether a client of this release should read want as got.
func (r release) sameStock(got *stock, want stock) bool {
	if r == olderRelease {
		want.Label = nil
	}
	return bytes.Equal(got.Label, want.Label) && maps.Equal(got.Marks, want.Marks) && maps.EqualFunc(got.Slots, want.Slots, r.sameGood) &&
		slices.EqualFunc(got.Shelf, want.Shelf, r.sameGood) && slices.EqualFunc(got.Bag, want.Bag, r.sameGood)
}

// dice makes a locker's random changes.
type dice struct{ *rand.Rand }

func (d dice) good() good {
	g := good{Item: uint16(d.IntN(4) * d.IntN(1<<14))}
	for len(g.Runes) < 4 && d.IntN(4) == 0 {
		g.Runes = append(g.Runes, int8(d.IntN(19)-9))
	}
	return g
}

func (d dice) goods(count int) (goods []good) {
	for range count {
		goods = append(goods, d.good())
	}
	return goods
}

// size returns a length, which is now and then more than a packet holds.
func (d dice) size(large int) int { return [...]int{0, 1, 3, 3, 8, 8, large / 8, large}[d.IntN(8)] }

// changeList changes a list in place, as far as its capacity allows.
func (d dice) changeList(list []good) []good {
	if len(list) == 0 {
		return d.goods(1 + d.size(mostGoods-1)*d.IntN(2))
	}
	switch i, j := d.IntN(len(list)), d.IntN(len(list)); d.IntN(8) {
	case 0:
		return d.goods(d.size(mostGoods))
	case 1, 2:
		return slices.Insert(list[:min(len(list), mostGoods-1)], min(i, mostGoods-1), d.good())
	case 3, 4:
		return slices.Delete(list, i, i+1)
	case 5:
		list[i], list[j] = list[j], list[i]
	default:
		if runes := list[i].Runes; len(runes) > 0 {
			runes[0] = int8(d.IntN(10))
		} else {
			list[i] = d.good()
		}
	}
	return list
}

func changeMap[K comparable, V any](d dice, m map[K]V, key K, value V) map[K]V {
	if m == nil {
		return map[K]V{key: value}
	}
	if m[key] = value; d.IntN(3) == 0 {
		delete(m, key)
	}
	return m
}

func (d dice) changePrivate(c *stock) {
	if d.IntN(3) == 0 {
		c.Marks = changeMap(d, c.Marks, [...]string{"", "a", "ab", "eight by"}[d.IntN(4)], d.Int64()>>d.IntN(64))
	} else {
		c.Bag = d.changeList(c.Bag)
	}
}

func (d dice) change(c *stock) {
	switch n := d.IntN(10); {
	case n == 0 && len(c.Label) > 0:
		c.Label[d.IntN(len(c.Label))]++
	case n <= 1:
		c.Label = noiseBytes(d.size(1500))
	case n == 2:
		c.Slots = changeMap(d, c.Slots, d.IntN(8), d.good())
	case n == 3 && len(c.Bag) > 0 && len(c.Shelf) < mostGoods:
		c.Shelf, c.Bag = append(c.Shelf, c.Bag[0]), slices.Delete(c.Bag, 0, 1)
	case n <= 5:
		c.Shelf = d.changeList(c.Shelf)
	default:
		d.changePrivate(c)
	}
}

// editLocker changes plain fields, or else collections in place: the game's own, or
// the server's copies.
func (s *sim) editLocker(t *thing) {
	switch f := &t.raw.front; s.rng.IntN(8) {
	case 0:
		f.Serial, f.Till = pick[uint64](s, 0, 1<<53+1, math.MaxUint64), till{pick[int64](s, 0, math.MinInt64), pick(s, 0, 0.1, -math.MaxFloat64)}
	case 1:
		f.Heat, f.Motto = pick(s, -5, 50, 1000), pick(s, "", "six by", "a long motto", "aжжж")
		if *f != f.clamped() {
			s.saw["clamped"]++
		}
	case 2, 3:
		t.raw.stock = s.kinds[lockerKind].value(s.server, t.key).stock
		s.saw["server's copy changed"]++
		fallthrough
	default:
		d := dice{rand.New(rand.NewPCG(s.rng.Uint64(), 0))} // so that what is hidden moves no later draw
		if d.change(t.raw.stock); t.secret {
			t.raw.stock.Shelf = nil // which takes goods from the bag
		}
		s.noteStock(t)
	}
}

func (s *sim) noteStock(t *thing) {
	small := t.raw.stock.elements() <= 1 && (t.version == nil || t.version.small)
	t.version = &stockVersion{t.raw.stock.clone(), s.lastTick() + 1, t.version, small}
}

// heldStock is what a client has of one locker's collections.
type heldStock struct {
	stock
	since uint64 // the oldest that their version may be
}

// showing is a version that was in a viewer's view, and its rights at that time.
type showing struct {
	version        *stockVersion
	owned, grouped bool
}

// couldHold reports whether got is what the viewer was shown of a version, less what
// it may no longer see. It may have gained rights since, while the entity waited for
// its parent.
func (w *watcher) couldHold(got *stock, v *stockVersion, now *sight) bool {
	for _, then := range [...]access{{}, {owned: true}, {grouped: true}, {owned: true, grouped: true}} {
		if w.showings[showing{v, then.owned, then.grouped}] && w.release.sameStock(got, v.shownTo(&sight{access: then}).shownTo(now)) {
			return true
		}
	}
	return false
}

// checkStock holds collections to being those of the entity's tick. If they are behind,
// they must be what they were, or have changed together to a later version.
func (s *sim) checkStock(w *watcher, key replicate.Key, got *stock, want *sight, behind bool) {
	before := w.stocks[key]
	now := heldStock{*got, before.since}
	switch {
	case !behind:
		s.check(w.release.sameStock(got, want.version.shownTo(want)), "%v has other collections than at its tick", key)
		now.since = want.version.since
		s.saw["large collections"] += min(got.elements()/500, 1)
		s.saw["owner's collection"] += min(len(got.Bag), 1)
		s.saw["group's collection"] += min(len(got.Marks), 1)
		s.saw["hidden collection"] += min(len(want.version.Bag)-len(got.Bag), 1)
	case sameRelease.sameStock(got, before.shownTo(want)):
		s.check(!want.version.small, "%v is behind, though its collections were always small", key)
		s.saw["plain fields ahead"]++
	default:
		found := false
		for v := want.version; v != nil && v.since >= before.since; v = v.earlier {
			if w.couldHold(got, v, want) {
				found, now.since = true, v.since
			}
		}
		s.check(found, "%v has collections that are torn, or have gone back", key)
		s.saw["collections of an earlier tick"]++
	}
	w.stocks[key] = now
}
