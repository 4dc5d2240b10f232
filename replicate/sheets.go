package replicate

import "slices"

// A memo is the same for every viewer whose baselines have the same ages. For the
// ages that the last tick's packets used most, a tick works out every entity's at
// once, in the order of memory, which is several times cheaper than on demand.
// Which those are has no effect on the bytes.
const (
	maxSheets = 16
	// sheetShare is how many entities' memos are worth making for each one needed.
	sheetShare = 4
)

// sheets holds the memos made ahead, each sheet by entity.
type sheets struct {
	memos   [maxSheets][]memo
	of      [MaxHistory * MaxHistory]uint8 // by ages: its sheet's number from 1, or 0
	popular []ages
	demand  usage
}

// usage counts the memos needed, by ages.
type usage struct {
	counts [MaxHistory * MaxHistory]int
	used   []ages
}

func (u *usage) add(a ages, n int) {
	if u.counts[a] == 0 && n > 0 {
		u.used = append(u.used, a)
	}
	u.counts[a] += n
}

func (u *usage) clear() {
	for _, a := range u.used {
		u.counts[a] = 0
	}
	u.used = u.used[:0]
}

// sheet returns nil if these ages have none.
func (s *sheets) sheet(a ages) []memo {
	if n := s.of[a]; n != 0 {
		return s.memos[n-1]
	}
	return nil
}

func (s *Server) makeSheets() {
	sh := &s.sheets
	for _, a := range sh.popular {
		sh.of[a] = 0
	}
	for _, b := range s.benches.free {
		for _, a := range b.usage.used {
			sh.demand.add(a, b.usage.counts[a])
		}
		b.usage.clear()
	}
	counts := &sh.demand.counts
	sh.popular = slices.DeleteFunc(append(sh.popular[:0], sh.demand.used...), func(a ages) bool {
		return counts[a]*sheetShare < s.changed+len(s.entities)/16
	})
	slices.SortFunc(sh.popular, func(a, b ages) int { return counts[b] - counts[a] })
	sh.popular = sh.popular[:min(len(sh.popular), maxSheets)]
	sh.demand.clear()
	for n, a := range sh.popular {
		memos, line := resized(sh.memos[n], len(s.entities)), a.slope()
		for i := range memos {
			memos[i] = 0
			if e := &s.entities[i]; e.changed == s.tick {
				memos[i] = s.steadyDifference(e, a, line)
			}
		}
		sh.memos[n], sh.of[a] = memos, uint8(n+1)
	}
}
