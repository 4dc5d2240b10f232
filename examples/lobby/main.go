// Lobby seats people among bots, and gets each a welcome over a lossy link.
//
// Bots fill the room at a worse rank, so each person who joins displaces one.
// A welcome is resent until its player answers; a player who never does is
// dropped, and a bot takes the seat back.
//
//	go run ./examples/lobby
package main

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/oneshot"
	"github.com/earshot-go/earshot/roster"
)

const (
	seats   = 3
	botRank = 1 // people are admitted at rank 0, which is better
	step    = 50 * time.Millisecond
	silent  = "blue" // this player's client has crashed, and never answers
)

var joins = map[time.Duration]string{100 * time.Millisecond: "red", 200 * time.Millisecond: silent}

// welcome tells the player named by Key that its seat is Op.
type welcome = oneshot.Message[string, int]

type lobby struct {
	out      io.Writer
	now      time.Duration
	room     *roster.Roster[string]
	crew     *roster.Crew[string]
	botsMade int
	pending  *oneshot.Pending[string, int]
	downlink *clientutils.Link[welcome]
}

func main() { run(os.Stdout) }

func run(w io.Writer) {
	rng := clientutils.NewRand(1)
	room := roster.New[string](roster.Config{Capacity: seats, Waitlist: true})
	l := lobby{
		out:      w,
		room:     room,
		crew:     roster.NewCrew(room),
		pending:  oneshot.New[string, int](oneshot.Config{Retry: 300 * time.Millisecond, Attempts: 3}),
		downlink: clientutils.NewLink[welcome](clientutils.LinkConfig{Latency: step, LossPercent: 30}, rng),
	}
	uplink := clientutils.NewLink[string](clientutils.LinkConfig{Latency: step}, rng)

	for ; l.now <= 1200*time.Millisecond; l.now += step {
		// The server.
		if player, ok := joins[l.now]; ok {
			l.join(player)
		}
		for _, player := range uplink.AppendDue(nil, l.now) {
			if l.pending.Confirm(player) {
				l.logf("%s answers", player)
			}
		}
		l.resend()
		l.shuffle()

		// The clients.
		for _, m := range l.downlink.AppendDue(nil, l.now) {
			if m.Key != silent {
				uplink.Send(m.Key, l.now)
			}
		}
	}
	for seat, key := range room.All() {
		fmt.Fprintf(w, "seat %d: %s\n", seat, key)
	}
}

func (l *lobby) join(player string) {
	admission := l.room.Admit(player)
	l.logf("%s joins: %v", player, admission.Kind)
	if admission.Seat != roster.NoSeat {
		l.greet(player, admission.Seat)
	}
}

// greet sends the first attempt of a welcome.
func (l *lobby) greet(player string, seat int) {
	l.logf("welcome %s to seat %d", player, seat)
	l.downlink.Send(welcome{Key: player, Op: l.pending.Declare(player, seat, l.now)}, l.now)
}

func (l *lobby) resend() {
	const lossy = true
	resend, gaveUp := l.pending.AppendDue(nil, nil, lossy, l.now)
	for _, m := range resend {
		l.logf("no answer from %s: welcome resent", m.Key)
		l.downlink.Send(m, l.now)
	}
	for _, m := range gaveUp {
		l.logf("gave up on %s: seat %d %v", m.Key, m.Op, l.room.Remove(m.Key).Kind)
	}
}

// shuffle seats those waiting, stands displaced bots down and fills what is left.
func (l *lobby) shuffle() {
	for _, move := range l.room.Resolve(nil) {
		if move.Kind == roster.Promoted {
			l.greet(move.Key, move.Seat)
		}
	}
	for _, seat := range l.crew.Prune(nil) {
		l.logf("the bot in seat %d stands down", seat)
	}
	newBot := func(int) string {
		l.botsMade++
		return fmt.Sprint("bot-", l.botsMade)
	}
	for _, seat := range l.crew.Fill(nil, seats-l.room.Len(), botRank, newBot) {
		l.logf("a bot takes seat %d", seat)
	}
}

func (l *lobby) logf(format string, args ...any) {
	fmt.Fprintf(l.out, "%4dms  %s\n", l.now.Milliseconds(), fmt.Sprintf(format, args...))
}
