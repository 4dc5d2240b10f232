package bottleneck

import (
	"cmp"
	"time"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/replicate"
)

// noisy is how many entities of noise overfill a packet of the default size.
const noisy = 56

type body struct {
	x, z  float32
	noise [6]int

	centre, dx, dz, turn float32 // of a mover's circle
}

// world is the game: movers, which cost less the fresher their baselines are, or
// noise, which costs the same however it is sent.
type world struct {
	schema *replicate.Schema
	server *replicate.Server
	kind   *replicate.Kind[body]
	keys   []replicate.Key
	bodies []body
	moves  bool
	rng    *clientutils.Rand
}

func newWorld(cfg Config) (w *world, err error) {
	w = &world{schema: replicate.NewSchema(), moves: cfg.Movers > 0, rng: clientutils.NewRand(cfg.Seed)}
	fields := []replicate.Field[body]{
		replicate.Float("x", func(b *body) *float32 { return &b.x }, -1000, 1000, 0.01).Axis(replicate.X),
		replicate.Float("z", func(b *body) *float32 { return &b.z }, -1000, 1000, 0.01).Axis(replicate.Z),
	}
	for i := 0; !w.moves && i < len(body{}.noise); i++ {
		fields = append(fields, replicate.Int(string(rune('a'+i)), func(b *body) *int { return &b.noise[i] }, 0, 1<<30))
	}
	w.kind = replicate.Define(w.schema, "body", fields...)
	if w.server, err = replicate.NewServer(w.schema, replicate.Config{TickRate: cfg.TickRate, Overhead: Overhead}); err != nil {
		return nil, err
	}
	for range cmp.Or(cfg.Movers, noisy) {
		key, err := w.kind.Spawn(w.server, body{})
		if err != nil {
			return nil, err
		}
		w.keys = append(w.keys, key)
		w.bodies = append(w.bodies, body{centre: float32(w.rng.UpTo(50)), dx: 5, turn: float32(50+w.rng.UpTo(100)) / float32(100*cfg.TickRate)})
	}
	return w, nil
}

func (w *world) tick(now time.Duration) error {
	for i, key := range w.keys {
		b := &w.bodies[i]
		if w.moves {
			b.dx -= float32(b.turn * b.dz)
			b.dz += float32(b.turn * b.dx)
			b.x, b.z = b.centre+b.dx, b.dz
		} else {
			for j := range b.noise {
				b.noise[j] = int(w.rng.UpTo(1 << 30))
			}
		}
		if err := w.kind.Set(w.server, key, *b); err != nil {
			return err
		}
	}
	w.server.Tick(now)
	return nil
}
