// Package server is the arena's authority. [New] returns it, carriers listen on its
// [Server.Transport], and [Server.Run] ticks it.
//
// It has three layers: the world (world.go) simulates and replicates, the room
// (room.go) decides who sits where, and only server.go knows of the transport or
// the time.
package server

import (
	"fmt"
	"log/slog"
	"time"

	"github.com/earshot-go/earshot/examples/arena/game"
	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/roster"
)

// Config sets up a game.
type Config struct {
	// Bots is how many bots play while there are seats for them, up to [game.Seats].
	Bots int
	// Gentle makes bots leave people alone.
	Gentle bool
	// Seed picks the forest.
	Seed uint64
	// Logger is told who comes and goes. The default is [slog.Default].
	Logger *slog.Logger
}

const botRank = 1 // people are admitted at 0, which is better

// occupant is a roster key: a visitor, or else a bot's number.
type occupant struct {
	visitor string
	bot     int
}

// room seats people and bots in a world. It is for one goroutine.
type room struct {
	*world
	roster    *roster.Roster[occupant]
	crew      *roster.Crew[occupant]
	bots      int // wanted
	botsNamed int
	guests    [game.Seats]*guest
	now       time.Duration
}

func newRoom(cfg Config) (*room, error) {
	if cfg.Bots < 0 || cfg.Bots > game.Seats {
		return nil, fmt.Errorf("the number of bots is %d, and must be from 0 to %d", cfg.Bots, game.Seats)
	}
	w, err := newWorld(cfg)
	if err != nil {
		return nil, err
	}
	r := &room{world: w, bots: cfg.Bots}
	r.roster = roster.New[occupant](roster.Config{Capacity: game.Seats, Waitlist: true})
	r.crew = roster.NewCrew(r.roster)
	r.seatBots()
	r.check(r.Settings.Handle(r.net, func(from *replicate.Viewer, settings game.Settings) {
		if g := r.guestOf(from); g != nil {
			r.configure(g, settings)
		}
	}))
	return r, r.err
}

func (r *room) seatBots() {
	newBot := func(int) occupant {
		r.botsNamed++
		return occupant{bot: r.botsNamed}
	}
	for _, seat := range r.crew.Fill(nil, r.bots-r.crew.Len(), botRank, newBot) {
		r.add(seat, &bot{})
	}
}

// join seats a connection: where its visitor already sits, or else in an open seat or a bot's.
func (r *room) join(visitor string, c connection) {
	who := occupant{visitor: visitor}
	r.roster.Admit(who)
	r.roster.Resolve(nil)
	r.crew.Prune(nil)
	seat, ok := r.roster.SeatOf(who)
	if !ok {
		r.roster.Remove(who)
		c.kick("every seat is taken")
		return
	}
	settings := game.Settings{Budget: game.DefaultBudget}
	if old := r.guests[seat]; old != nil {
		settings = old.settings
		old.kick(game.TakenOver)
		old.dismissWatcher()
	} else {
		r.add(seat, nil)
	}
	r.guests[seat] = &guest{connection: c, who: who, seat: seat}
	r.follow(r.avatars[seat], c.viewer)
	r.configure(r.guests[seat], settings)
}

// guestOf returns the guest that plays through a viewer. It is nil for a watcher's, and
// for one whose seat has been taken over.
func (r *room) guestOf(v *replicate.Viewer) *guest {
	for _, g := range r.guests {
		if g != nil && g.viewer == v {
			return g
		}
	}
	return nil
}

// setPresent takes a player out of the fight while the transport holds its seat, or puts it back.
func (r *room) setPresent(v *replicate.Viewer, present bool) {
	g := r.guestOf(v)
	if g == nil {
		return
	}
	r.avatars[g.seat].viewer = nil
	if present {
		r.avatars[g.seat].viewer = v
	}
}

// leave forgets a connection that has ended for good, and gives its seat to a bot.
func (r *room) leave(v *replicate.Viewer) {
	for _, g := range r.guests {
		if g != nil && g.watcher != nil && g.watcher.viewer == v {
			g.watcher = nil
		}
	}
	if g := r.guestOf(v); g != nil {
		g.dismissWatcher()
		r.guests[g.seat] = nil
		r.roster.Remove(g.who)
		r.remove(g.seat)
		r.seatBots()
	}
}

// tick runs the game for one tick, after which the viewers have their packets to give.
func (r *room) tick(now time.Duration) error {
	r.now = now
	r.step()
	for _, g := range r.guests {
		if g != nil && g.watcher != nil {
			r.informWatcher(g)
		}
	}
	r.net.Tick(now)
	return r.err
}
