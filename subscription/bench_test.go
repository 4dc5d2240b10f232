package subscription_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/earshot-go/earshot/subscription"
)

func BenchmarkGraph(b *testing.B) {
	const players, inView = 1000, 300
	for _, followed := range []int{4, 200} {
		rng := rand.New(rand.NewPCG(1, 2))
		g := subscription.New[uint32](subscription.Config{})
		for watcher := range uint32(players) {
			for g.CountFollowed(watcher) < followed {
				g.Subscribe(watcher, rng.Uint32N(players))
			}
		}
		near := make([]uint32, inView)
		for i := range near {
			near[i] = uint32(i * players / inView)
		}
		var audience subscription.Audience[uint32]
		audience.Rebuild(g, 0, near)
		var group []uint32
		run := func(name string, call func(a, b uint32)) {
			b.Run(fmt.Sprintf("%s/followed=%d", name, followed), func(b *testing.B) {
				b.ReportAllocs()
				for i := uint32(0); b.Loop(); i++ {
					call(i%players, i*7919/3%players)
				}
			})
		}
		run("Follows", func(a, b uint32) { g.Follows(a, b) })
		run("Subscribe", func(a, b uint32) {
			if !g.Follows(a, b) {
				g.Subscribe(a, b)
				g.Unsubscribe(a, b)
			}
		})
		run("AppendGroup", func(a, _ uint32) { group = g.AppendGroup(group[:0], a) })
		run("Why", func(_, b uint32) { audience.Why(b) })
		run("Rebuild", func(a, _ uint32) { audience.Rebuild(g, a, near) })
	}
}
