package mention

import (
	"math/bits"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/motion"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// OlderAge returns the age of format 1's second baseline among acknowledged mentions,
// or conn.NoAge or more.
func OlderAge(mentions conn.AgeSet) conn.Age {
	newer := mentions.Newest()
	return mentions.NewestFrom(newer + conn.Age(codec.OlderGap(codec.Seq(newer+1))))
}

// Older returns the tick of that baseline, or 0. It may be a departure's.
func (l *Log) Older(st *conn.Stream) schema.Tick {
	if age := OlderAge(st.ByAge(l.Sent & st.Arrived())); age < conn.NoAge {
		return st.TickAt(age)
	}
	return 0
}

// Baselines says how many ticks old format 2's baselines are; 0 for one that is absent.
type Baselines struct{ A, B, C schema.Tick }

// Oldest returns the age of C, or without one, of B.
func (b Baselines) Oldest() schema.Tick { return max(b.B, b.C) }

// FindBaselines picks B and C among acknowledged mentions as a client does, when A is of
// the tick held. It also returns the packet of the older that it finds.
func FindBaselines(st *conn.Stream, mentions conn.PacketSet, held, now, history schema.Tick) (found Baselines, oldest codec.Seq) {
	found.A = now - held
	least := found.A + motion.GapToB(found.A)
	if b, c, ok := findConsecutive(st, st.ByAge(mentions), least, now); ok && schema.Tick(c+1) < history {
		return Baselines{found.A, schema.Tick(b + 1), schema.Tick(c + 1)}, st.SeqAt(c)
	}
	// The window's last packet is out of the next one's reach.
	for rest := uint64(st.ByAge(mentions)) &^ 1; rest != 0; {
		top := bits.Len64(rest) - 1
		rest &^= 1 << (top & 63)
		seq := st.SeqAt(conn.Age(codec.Window - 1 - top))
		switch age := now - st.TickOf(seq); {
		case age >= history:
			return found, oldest
		case age < least:
		case found.B == 0:
			found.B, oldest, least = age, seq, age+motion.GapToC
		default:
			found.C = age
			return found, seq
		}
	}
	return found, oldest
}

// findConsecutive finds the packets of B and C without a search, if there was a packet on
// every tick since C. B is at least so many ticks old.
func findConsecutive(st *conn.Stream, mentions conn.AgeSet, least, now schema.Tick) (b, c conn.Age, ok bool) {
	b = mentions.NewestFrom(conn.Age(min(least-1, codec.Window)))
	c = mentions.NewestFrom(b + conn.Age(motion.GapToC))
	return b, c, c < conn.NoAge-1 && now-st.TickAt(c) == schema.Tick(c+1)
}
