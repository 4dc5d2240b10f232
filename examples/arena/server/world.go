package server

import (
	"cmp"
	"math"
	"math/rand/v2"
	"time"

	"github.com/earshot-go/earshot/examples/arena/game"
	"github.com/earshot-go/earshot/replicate"
)

const (
	gladeRadius  = 14 // no solid stands this near the centre
	margin       = 2  // how far beyond the view a thing goes before it leaves
	respawnTicks = 2 * game.TickRate
)

// world is the simulation. It owns every state, and copies them to net each tick.
type world struct {
	*game.Schema
	net    *replicate.Server
	rng    *rand.Rand
	gentle bool
	// err is the first call that net refused, which would be a bug in the game.
	err error

	avatars [game.Seats]*avatar // nil for an open seat
	flocks  []flock
	props   []prop
	solids  []game.Prop

	commands []replicate.Command[game.Input] // scratch
}

// avatar is the player in one seat.
type avatar struct {
	game.Player
	key         replicate.Key
	standing    game.Standing
	standingKey replicate.Key
	respawnIn   int
	age         int // ticks since it last spawned

	viewer *replicate.Viewer // of a person who is connected
	bot    *bot
}

func newWorld(cfg Config) (*world, error) {
	w := &world{Schema: game.NewSchema(), rng: rand.New(rand.NewPCG(cfg.Seed, 0)), gentle: cfg.Gentle}
	var err error
	w.net, err = replicate.NewServer(w.Schema.Schema, replicate.Config{
		Format:      2,
		TickRate:    game.TickRate,
		ViewerLimit: maxViewers,
		Radius:      game.ViewRadius,
		MaxRewind:   1200 * time.Millisecond, // the page's worst round trip, plus the render delay
		Priority:    w.priority,
		Crowd: replicate.CrowdConfig{
			Include: func(key replicate.Key) bool { return w.Moths.Has(w.net, key) },
			Theta:   0.5,
			Every:   time.Second,
		},
	})
	if err != nil {
		return nil, err
	}
	w.plant()
	w.hatch()
	return w, w.err
}

// priority ranks what waits for room in a packet: first what a player could walk
// into, then players, scores and berries, and last moths and scenery.
func (w *world) priority(e replicate.Waiting) float32 {
	if w.Players.Has(w.net, e.Key) || w.Standings.Has(w.net, e.Key) {
		return 8 * e.Rate
	}
	switch p, isProp := w.Props.Value(w.net, e.Key); {
	case isProp && p.Solid():
		return 256 * e.Rate // it is sent only once, so it crowds nothing out for long
	case isProp && p.Look == game.Berry:
		return 16 * e.Rate
	default:
		return e.Rate
	}
}

func (w *world) check(errs ...error) { w.err = cmp.Or(w.err, cmp.Or(errs...)) }

func spawn[T any](w *world, kind *replicate.Kind[T], value T) replicate.Key {
	key, err := kind.Spawn(w.net, value)
	w.check(err)
	return key
}

// party returns a seat's group. Zero would mean none.
func party(seat int) replicate.Group { return replicate.Group(game.PartyOf(seat) + 1) }

// add puts a new player in a seat, in place of any other, which leaves nothing behind.
func (w *world) add(seat int, brain *bot) *avatar {
	w.remove(seat)
	a := &avatar{standing: game.Standing{Seat: seat, Bot: brain != nil}, bot: brain}
	if brain != nil {
		a.Player, a.standing.Name = w.respawned(seat), botNames[seat]
	} else { // people start in the glade, where they can find each other
		dx, dz := game.Direction(2 * math.Pi * (float32(game.PartyOf(seat)) + float32(seat)/game.Seats) / game.Parties)
		a.Player = newPlayer(seat, dx*gladeRadius/2, dz*gladeRadius/2)
	}
	a.key, a.standingKey = spawn(w, w.Players, a.Player), spawn(w, w.Standings, a.standing)
	w.check(w.net.SetGroup(a.key, party(seat)), w.net.SetAlwaysRelevant(a.standingKey, true))
	w.avatars[seat] = a
	return a
}

func (w *world) remove(seat int) {
	if a := w.avatars[seat]; a != nil {
		w.check(w.net.Despawn(a.key), w.net.Despawn(a.standingKey))
		w.avatars[seat] = nil
	}
}

// follow gives a person's connection its view of the world.
func (w *world) follow(a *avatar, v *replicate.Viewer) {
	a.viewer = v
	w.check(
		v.Follow(a.key),                 // look from it, and predict it
		w.net.SetOwner(a.key, v),        // see its ammo
		v.Join(party(a.Seat)),           // see the party's health
		v.SubscribeGroup(party(a.Seat)), // and see the party at any distance
	)
}

func newPlayer(seat int, x, z float32) game.Player {
	return game.Player{X: x, Z: z, Seat: seat, Health: game.MaxHealth, Ammo: game.Magazine, Shielded: true}
}

func (w *world) respawned(seat int) game.Player {
	x, z := w.openSpot(game.Edge/2, game.PlayerRadius)
	return newPlayer(seat, x, z)
}

// step simulates one tick, and hands the result to net.
func (w *world) step() {
	for _, a := range w.avatars {
		if a != nil {
			w.play(a)
		}
	}
	w.fly()
	for _, a := range w.avatars {
		if a != nil { // only what has changed will be sent
			w.check(w.Players.Set(w.net, a.key, a.Player), w.Standings.Set(w.net, a.standingKey, a.standing))
		}
	}
}

// play runs a player's inputs for this tick.
func (w *world) play(a *avatar) {
	// The server times the shield: if Step did, a client could keep it by sending nothing.
	if a.age++; a.age > game.ShieldTicks {
		a.Shielded = false
	}
	w.commands = w.commands[:0]
	switch {
	case a.bot != nil:
		w.commands = append(w.commands, replicate.Command[game.Input]{Input: w.think(a)})
	case a.viewer != nil:
		w.commands = w.Inputs.AppendDue(w.commands, a.viewer)
	default:
		a.State = game.Away
		return
	}
	for _, command := range w.commands {
		if x, z := a.X, a.Z; w.Step(&a.Player, command.Input, w.solids) {
			w.shoot(a, game.NewRay(x, z, command.Input.Aim, w.solids), command.Saw)
		}
	}
	if a.Health > 0 {
		a.State = game.Playing
		w.forage(a)
	} else if a.State, a.respawnIn = game.Down, a.respawnIn-1; a.respawnIn <= 0 {
		a.Player, a.age = w.respawned(a.Seat), 0
		w.check(w.Players.Teleport(w.net, a.key, a.Player))
	}
}

// between returns a random number from lo to hi.
func (w *world) between(lo, hi float32) float32 { return lo + (hi-lo)*w.rng.Float32() }
