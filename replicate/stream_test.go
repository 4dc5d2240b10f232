package replicate_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate"
)

func TestAMovingCrowdConvergesOverABadLink(t *testing.T) {
	for _, budget := range []int{0, 8000} {
		for _, loss := range []float64{0, 50} {
			t.Run(fmt.Sprint(budget, "/", loss), func(t *testing.T) {
				w := newWorld(t, replicate.Config{Radius: 30})
				c := w.join(replicate.ViewerConfig{Budget: budget}, lossy(loss))
				rng := rand.New(rand.NewPCG(1, 2))
				keys, units := make([]replicate.Key, 300), make([]unit, 300)
				for i := range keys {
					units[i] = unit{X: rng.Float32()*100 - 50, Z: rng.Float32()*100 - 50, Name: fmt.Sprint("u", i)}
					keys[i] = w.unit(units[i])
				}
				for range 200 {
					for i := range units {
						units[i].X += float32(i%7-3) * 0.1
						w.set(keys[i], units[i])
					}
					w.step()
				}
				w.run(600)
				want := map[replicate.Key]unit{}
				for i, u := range units {
					if u = must(w.units.Quantize(u)); u.X*u.X+u.Z*u.Z <= 900 {
						want[keys[i]] = u
					}
				}
				require.Greater(t, len(want), 20)
				require.Empty(t, cmp.Diff(want, w.held(c)))
				require.Equal(t, budget != 0, c.Stats().LongestWait > 0)
			})
		}
	}
}
