package audit

import (
	"sync/atomic"

	"github.com/earshot-go/earshot/examples/cluster/game"
	"github.com/earshot-go/earshot/examples/cluster/world"
	"github.com/earshot-go/earshot/replicate"
)

// Flickers returns handlers for one client. They count each entity that enters
// while it is already held, or after it was among the last 64 to be destroyed.
func Flickers(count *atomic.Uint64) replicate.Handlers[game.Entity] {
	keys := map[world.ID]replicate.Key{}
	type sighting struct {
		id  world.ID
		key replicate.Key
	}
	var destroyed [64]sighting
	next := 0
	return replicate.Handlers[game.Entity]{
		Enter: func(key replicate.Key, e game.Entity) {
			if keys[e.ID] != 0 {
				count.Add(1)
			}
			keys[e.ID] = key
		},
		Leave: func(key replicate.Key, e game.Entity, why replicate.Departure) {
			forget := sighting{e.ID, key}
			if why == replicate.Destroyed {
				forget, destroyed[next] = destroyed[next], forget
				next = (next + 1) % len(destroyed)
			}
			if keys[forget.id] == forget.key {
				delete(keys, forget.id)
			}
		},
	}
}
