package game

import (
	"errors"
	"time"

	"github.com/earshot-go/earshot/replicate"
)

// World is the game on the server. Its materials are never made or lost: a spent arrow,
// and the bag of a player who leaves, go back to the trees and rocks.
type World struct {
	Server *replicate.Server

	members   map[*replicate.Viewer]*member
	lastSpace replicate.Space
	ground    map[Place][]byte
	due       []replicate.Command[Controls]
	err       error // the mistakes of this tick
}

// member is what the server keeps for a client.
type member struct {
	viewer  *replicate.Viewer
	key     replicate.Key
	terrain replicate.Transfer // the latest
}

// NewWorld lays out the open world.
func NewWorld() (*World, error) {
	s, err := replicate.NewServer(Schema, replicate.Config{TickRate: TickRate, Radius: 50, ViewerLimit: 64, MessageRate: 10})
	if err != nil {
		return nil, err
	}
	w := &World{Server: s, members: map[*replicate.Viewer]*member{}, ground: map[Place][]byte{}}
	for _, place := range []Place{{Dungeon: false}, {Dungeon: true}} {
		w.ground[place] = Ground(place)
	}
	for i := range 16 {
		x, z := ring(i, 16, float64(16+i%3*3))
		spawn(w, Deposits, Deposit{X: x, Z: z, Item: Item(i % 2), Left: 60})
	}
	for i := range 3 {
		spawn(w, Carts, Cart{X: float32(6*i - 6), Z: 8})
	}
	w.addWolves(0, 50)
	return w, errors.Join(w.err, handle(w, Gather, w.gather), handle(w, Craft, w.craft),
		handle(w, Ride, w.ride), handle(w, Travel, w.travel), Say.Handle(s, w.say))
}

// Join gives a viewer a player.
func (w *World) Join(v *replicate.Viewer, name string) {
	m := &member{viewer: v, key: spawn(w, Players, Player{Name: name, Health: maxHealth})}
	w.members[v] = m
	w.check(w.Server.SetOwner(m.key, v), v.Follow(m.key))
	w.sendTerrain(m, Place{})
}

// Leave undoes Join.
func (w *World) Leave(v *replicate.Viewer) {
	m := w.members[v]
	delete(w.members, v)
	w.dismount(m.key)
	w.closeDungeon(w.spaceOf(m.key))
	bag := w.player(m.key).Bag
	w.regrow(Wood, bag[Wood]+bag[Arrows])
	w.regrow(Stone, bag[Stone]+bag[Arrows])
	w.check(w.Server.Despawn(m.key))
}

// Tick runs the rules and closes a tick. An error is a mistake in the rules, since the
// last Tick: no client can cause one.
func (w *World) Tick(now time.Duration) error {
	w.flyArrows() // first, since a new one stays put in the tick of its shot
	for v := range w.Server.Viewers() {
		w.due = Input.AppendDue(w.due[:0], v)
		for _, command := range w.due {
			w.check(command.Run(v, Step))
		}
	}
	w.moveWolves()
	w.Server.Tick(now)
	err := w.err
	w.err = nil
	return err
}

func (w *World) check(errs ...error) { w.err = errors.Join(w.err, errors.Join(errs...)) }

func spawn[T any](w *World, kind *replicate.Kind[T], value T) replicate.Key {
	key, err := kind.Spawn(w.Server, value)
	w.check(err)
	return key
}

// edit changes an entity, if it is there.
func edit[T any](w *World, kind *replicate.Kind[T], key replicate.Key, change func(*T)) {
	if value, ok := kind.Value(w.Server, key); ok {
		change(&value)
		w.check(kind.Set(w.Server, key, value))
	}
}

func (w *World) player(key replicate.Key) Player {
	p, _ := Players.Value(w.Server, key)
	return p
}

func (w *World) spaceOf(key replicate.Key) replicate.Space {
	relations, _ := w.Server.Relations(key)
	return relations.Space
}

// regrow returns material to the deposit that has the least of it.
func (w *World) regrow(item Item, count int) {
	var emptiest replicate.Key
	least := maxCount
	for key, d := range Deposits.Living(w.Server) {
		if d.Item == item && d.Left < least {
			emptiest, least = key, d.Left
		}
	}
	edit(w, Deposits, emptiest, func(d *Deposit) { d.Left += count })
}
