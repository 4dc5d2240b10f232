package deltacache

type demand struct {
	ages  Ages
	count int
}

// Usage counts the packed differences needed, by ages. Of two that share a place,
// the more used wins.
type Usage struct {
	demands [places]demand
	used    []uint32 // exactly the places with ages
}

// Add counts n more.
func (u *Usage) Add(ages Ages, n int) {
	switch d := &u.demands[ages.place()]; {
	case d.ages == ages:
		d.count += n
	case d.ages == 0:
		*d, u.used = demand{ages, n}, append(u.used, ages.place())
	case d.count >= n:
		d.count -= n
	default:
		*d = demand{ages, n - d.count}
	}
}

// Take moves another's counts to u.
func (u *Usage) Take(other *Usage) {
	for _, place := range other.used {
		u.Add(other.demands[place].ages, other.demands[place].count)
	}
	other.clear()
}

func (u *Usage) clear() {
	for _, place := range u.used {
		u.demands[place] = demand{}
	}
	u.used = u.used[:0]
}
