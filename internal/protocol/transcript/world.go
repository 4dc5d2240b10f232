package transcript

import (
	"cmp"
	"math"
	"slices"

	"github.com/earshot-go/earshot/replicate"
)

// world is the server's side of a random game. It tries things at random, and
// whatever the server refuses just does not happen.
type world struct {
	*dice
	game   *game
	server *replicate.Server
	viewer *replicate.Viewer

	population int
	churn      float64 // the chance, each tick, of each sort of upheaval
	bodies     []*body
	calls      []pendingCall
	transfers  []replicate.Transfer
	commands   []replicate.Command[record]
}

// body is an entity, and how its floats move, in steps a tick.
type body struct {
	key          replicate.Key
	kind         *handle[*replicate.Kind[record]]
	value        record
	speed, accel [len(record{}.floats)]float64
	spin         float32
}

type pendingCall struct {
	replicate.Call[record, record]
	reply layout
}

func (w *world) listen() (err error) {
	for _, q := range w.game.requests {
		err = cmp.Or(err, q.is.Handle(w.server, func(c replicate.Call[record, record]) { w.calls = append(w.calls, pendingCall{c, q.replyLayout}) }))
	}
	for _, u := range w.game.uploads {
		err = cmp.Or(err, u.is.Handle(w.server, func(_ *replicate.Viewer, _ record, t replicate.Transfer) { w.transfers = append(w.transfers, t) }))
	}
	return err
}

// play makes one tick's changes.
func (w *world) play() {
	_ = w.viewer.Dispatch()
	if in := w.game.input; in != nil {
		w.commands = in.is.AppendDue(w.commands[:0], w.viewer)
	}
	for len(w.bodies) < w.population && w.chance(0.6) {
		w.spawn()
	}
	for _, b := range w.bodies {
		w.move(b)
	}
	w.talk()
	if len(w.bodies) > 0 && w.chance(3*w.churn) {
		w.relate(oneOf(w.dice, w.living...))
	}
	if len(w.bodies) > 0 && w.chance(w.churn) {
		i := w.IntN(len(w.bodies))
		_ = w.server.Despawn(w.living[i])
		w.bodies, w.living = slices.Delete(w.bodies, i, i+1), slices.Delete(w.living, i, i+1)
	}
}

// spawnPredicted spawns a body from the step of this tick's first input.
func (w *world) spawnPredicted(b *body) (replicate.Key, error) {
	err := w.commands[0].Run(w.viewer, func(scene *replicate.Scene, _ record) { b.kind.is.SpawnIn(scene, b.value) })
	for key := range b.kind.is.Living(w.server) {
		if !slices.Contains(w.living, key) {
			return key, err
		}
	}
	return 0, err
}

func (w *world) spawn() {
	b := &body{kind: &w.game.kinds[w.IntN(len(w.game.kinds))]}
	b.value = w.record(b.kind.layout)
	var err error
	if len(w.commands) > 0 && w.chance(0.3) {
		b.key, err = w.spawnPredicted(b)
	} else {
		b.key, err = b.kind.is.Spawn(w.server, b.value)
	}
	if err != nil {
		return
	}
	w.bodies, w.living = append(w.bodies, b), append(w.living, b.key)
	w.steer(b)
	w.relate(b.key)
	if len(w.bodies) == 1 {
		_ = w.viewer.Follow(b.key)
	}
}

func (w *world) steer(b *body) {
	pace := oneOf(w.dice, 0, 0, 0.4, 3, 40, 1e6)
	bend := pace * oneOf(w.dice, 0, 0.1, 0.5)
	for i := range b.speed {
		b.speed[i], b.accel[i] = 0, 0
		if w.chance(0.8) {
			b.speed[i], b.accel[i] = pace*w.NormFloat64(), bend*w.NormFloat64()
		}
	}
	b.spin = float32(min(pace, 20) / 100)
}

func (w *world) move(b *body) {
	if w.chance(0.04) {
		w.steer(b)
	}
	for i := range b.kind.layout {
		switch s := &b.kind.layout[i]; s.typ {
		case floatType:
			fastest := (s.hi - s.lo) / 30
			v := float64(b.value.floats[s.at]) + min(max(b.speed[s.at]*s.step, -fastest), fastest)
			if v < s.lo || v > s.hi {
				b.speed[s.at] *= -1
			}
			b.value.floats[s.at] = float32(min(max(v, s.lo), s.hi))
		case angleType:
			b.value.floats[s.at] = float32(math.Mod(float64(b.value.floats[s.at])+math.Ldexp(b.speed[s.at], 3-s.bits), 10))
		case rotationType:
			q := &b.value.quats[s.at]
			q.X, q.W = q.X+b.spin*q.W, q.W-b.spin*(q.X+b.spin*q.W)
		}
	}
	for i := range b.speed {
		b.speed[i] += b.accel[i]
	}
	set := b.kind.is.Set
	if w.chance(0.1) {
		w.changeOne(b.kind.layout, &b.value)
		set = oneOf(w.dice, set, set, set, b.kind.is.Teleport)
	}
	_ = set(w.server, b.key, b.value)
}

// relate changes why, or how much of, an entity is seen.
func (w *world) relate(key replicate.Key) {
	s, v, group, on := w.server, w.viewer, replicate.Group(1+w.IntN(2)), w.chance(0.7)
	whom := v
	if !on {
		whom = nil
	}
	_ = oneOf(w.dice,
		func() error { return s.SetOwner(key, whom) },
		func() error { return s.SetOwner(key, whom) },
		func() error { return s.SetController(key, whom) },
		func() error { return s.SetGroup(key, group) },
		func() error { return s.SetParent(key, w.key()) },
		func() error { return s.SetParent(key, w.key()) },
		func() error { return s.SetAlwaysRelevant(key, on) },
		func() error { return s.SetOwnerOnly(key, !on) },
		func() error { return s.SetSpace(key, oneOf[replicate.Space](w.dice, 0, 0, 0, 1)) },
		func() error { return v.Follow(w.key()) },
		func() error { return v.Subscribe(key) },
		func() error { return v.Join(group) },
		func() error { v.Leave(group); v.Unsubscribe(key); return nil },
	)()
}

func (w *world) talk() {
	for _, e := range w.game.events {
		for w.chance(0.08) {
			_ = e.is.Send(w.server, oneOf(w.dice, replicate.ToAll(), replicate.ToObservers(w.key())), w.record(e.layout))
		}
	}
	for len(w.calls) > 0 && w.chance(0.6) {
		i := w.IntN(len(w.calls))
		if c := w.calls[i]; w.chance(0.8) {
			_ = c.Reply(w.record(c.reply))
		} else {
			_ = c.Refuse(oneOf(w.dice, "", "no", `not "now", señor`))
		}
		w.calls = slices.Delete(w.calls, i, i+1)
	}
	for _, d := range w.game.downloads {
		if w.chance(0.03) {
			t, _ := d.is.Send(w.viewer, w.record(d.layout), w.payload(d.most))
			w.transfers = append(w.transfers, t)
		}
	}
	if len(w.transfers) > 0 && w.chance(0.03) {
		w.transfers[len(w.transfers)-1].Cancel()
	}
}

func (d *dice) payload(most int) []byte {
	data := make([]byte, min(oneOf(d, 0, 1, 30, 200, 2500), most))
	for i := range data {
		data[i] = d.letter()
	}
	return data
}
