// Package server is the arena's authority. [New] returns it, [Server.Run] ticks it,
// and [Server.ServeHTTP] takes its WebSockets.
//
// It has three layers: the world (world.go) simulates and replicates, the room
// (room.go) decides who sits where, and only socket.go knows of networks,
// goroutines or the time.
package server

import (
	"crypto/rand"
	"errors"
	"fmt"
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
}

const (
	holdFor = 30 * time.Second
	botRank = 1 // people are admitted at 0, which is better

	packetBits  = 1500   // the least of its budget that a packet gets
	crowdBudget = 16_000 // the least budget that is sent crowds
)

var (
	errFull      = errors.New("every seat is taken")
	errTakenOver = errors.New("another page has taken this seat")
	errBehind    = errors.New("too far behind")
)

// occupant is a roster key: a person's token, or else a bot's number.
type occupant struct {
	token string
	bot   int
}

// room seats people and bots in a world. It is for one goroutine at a time.
type room struct {
	*world
	roster    *roster.Roster[occupant]
	crew      *roster.Crew[occupant]
	bots      int // wanted
	botsNamed int
	guests    [game.Seats]*guest
	heldUntil [game.Seats]time.Duration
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
	r.roster = roster.New[occupant](roster.Config{Capacity: game.Seats, Waitlist: true, HoldSeats: true})
	r.crew = roster.NewCrew(r.roster)
	r.seatBots()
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

// join seats a connection: where its token left off, or else in an open seat or a bot's.
func (r *room) join(hello game.Hello) (*guest, error) {
	who := occupant{token: hello.Token}
	_, resumed := r.roster.SeatOf(who)
	if !resumed {
		who.token = rand.Text() // never a token of the client's own choosing
	}
	ticket := r.roster.Admit(who).Ticket
	r.roster.Resolve(nil)
	r.crew.Prune(nil)
	seat, ok := r.roster.SeatOf(who)
	if !ok {
		r.roster.Remove(who)
		return nil, errFull
	}
	if !resumed {
		r.add(seat, nil)
	}
	if old := r.guests[seat]; old != nil {
		r.dismiss(old, errTakenOver)
	}

	viewer, err := r.net.AddViewer(replicate.ViewerConfig{Margin: 2, Tag: uint64(seat)})
	if err != nil {
		r.roster.Remove(who)
		r.remove(seat)
		return nil, err
	}
	g := newGuest(who, ticket, seat, viewer)
	r.guests[seat] = g
	r.watch(r.avatars[seat], viewer)
	r.configure(g, hello.Settings)
	r.check(g.notify(game.Notice{Welcome: &game.Welcome{Token: who.token, Seat: seat, Resumed: resumed}}))
	return g, nil
}

// leave holds the seat of a connection that has closed. If another has taken the
// seat over, the ticket is out of date, and the roster says so.
func (r *room) leave(g *guest, why error) {
	r.dismiss(g, why)
	if r.roster.Disconnect(g.who, g.ticket).Kind == roster.Held {
		r.heldUntil[g.seat] = r.now + holdFor
	}
}

// dismiss ends a guest's stream, unless it has ended already.
func (r *room) dismiss(g *guest, why error) {
	if r.guests[g.seat] != g {
		return
	}
	r.guests[g.seat], r.avatars[g.seat].viewer = nil, nil
	g.viewer.Close()
	g.dismissed <- why
}

// configure applies a guest's settings, or the nearest that are allowed.
func (r *room) configure(g *guest, settings game.Settings) {
	if r.guests[g.seat] != g {
		return
	}
	settings.Budget = min(max(settings.Budget, game.MinBudget), game.MaxBudget)
	g.settings = settings
	r.avatars[g.seat].standing.Name = cleanName(settings.Name, g.seat)
	// A tight budget buys fewer, fuller packets, and nothing beyond the view.
	g.viewer.SetCrowds(settings.Budget >= crowdBudget)
	r.check(g.viewer.SetBudget(settings.Budget), g.viewer.SetSendRate(min(float64(settings.Budget)/packetBits, game.TickRate)))
}

// tick runs the game for one tick, and queues each guest's packet.
func (r *room) tick(now time.Duration) error {
	r.now = now
	r.expire()
	r.step(now)
	for _, g := range r.guests {
		if g == nil {
			continue
		}
		packet, err := g.viewer.AppendPacket(nil)
		if err != nil { // the world has closed the viewer
			r.dismiss(g, errBehind)
			continue
		}
		if len(packet) > 0 {
			g.send(message{data: packet})
		}
		// Reports give way to packets, and spare a page that is not keeping up.
		if len(g.outbox) <= outboxSize/2 && !g.viewer.Stats().Throttled {
			r.check(g.notify(game.Notice{Report: r.report(g)}))
		}
	}
	return r.err
}

// expire gives the seats of those who have not come back to bots.
func (r *room) expire() {
	for seat, until := range r.heldUntil {
		if r.roster.State(seat) == roster.SeatHeld && r.now >= until {
			who, _ := r.roster.Occupant(seat)
			r.roster.Expire(who)
			r.remove(seat)
			r.seatBots()
		}
	}
}
