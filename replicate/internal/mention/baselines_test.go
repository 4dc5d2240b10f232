package mention

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/congestion"
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/motion"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// searchBaselines looks at every packet that the next can reach, newest first.
func searchBaselines(st *conn.Stream, mentions conn.PacketSet, a, now, history schema.Tick) (found Baselines, oldest codec.Seq) {
	found.A = a
	for seq := st.Last(); seq > st.Next()-codec.Window; seq-- {
		switch age := now - st.TickOf(seq); {
		case !mentions.Has(seq) || age >= history:
		case found.B == 0 && age >= a+motion.GapToB(a):
			found.B, oldest = age, seq
		case found.B != 0 && found.C == 0 && age >= found.B+motion.GapToC:
			found.C, oldest = age, seq
		}
	}
	return found, oldest
}

func TestBaselinesAreThoseThatASearchFinds(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var st conn.Stream
	st.Start(codec.Greeting{}, true)
	path := new(conn.Path).Renewed(congestion.Config{})
	var consecutive, apart int
	now := schema.Tick(1)
	for packet := range 5000 {
		st.Sent(now, 0, true)
		st.Acknowledge(conn.Ack{Newest: st.Last()}, &path, now)
		now++
		if rng.IntN(25) == 0 {
			now += schema.Tick(rng.IntN(4))
		}
		if packet < codec.Window {
			continue
		}
		mentions := conn.PacketSet(rng.Uint64())
		for range rng.IntN(5) {
			mentions &= conn.PacketSet(rng.Uint64())
		}
		a, history := schema.Tick(1+rng.IntN(1<<rng.IntN(8))), schema.Tick(8+rng.IntN(100))
		want, wantOldest := searchBaselines(&st, mentions, a, now, history)
		got, oldest := FindBaselines(&st, mentions, now-a, now, history)
		require.Equal(t, want, got)
		require.Equal(t, wantOldest, oldest)
		switch {
		case want.C == 0:
		case want.C == schema.Tick(st.Next()-oldest):
			consecutive++
		default:
			apart++
		}
	}
	require.Positive(t, consecutive)
	require.Positive(t, apart)
}
