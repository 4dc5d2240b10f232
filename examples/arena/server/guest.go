package server

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	"github.com/earshot-go/earshot/examples/arena/game"
	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/roster"
)

// outboxSize is how many messages wait for a slow socket before more are dropped.
const outboxSize = 16

// guest is one connection's place in the room.
type guest struct {
	who      occupant
	ticket   roster.Ticket
	seat     int
	viewer   *replicate.Viewer
	settings game.Settings

	outbox    chan message
	dismissed chan error // gets one value: why the room has finished with the guest
}

type message struct {
	data []byte
	text bool
}

func newGuest(who occupant, ticket roster.Ticket, seat int, viewer *replicate.Viewer) *guest {
	return &guest{
		who: who, ticket: ticket, seat: seat, viewer: viewer,
		outbox: make(chan message, outboxSize), dismissed: make(chan error, 1),
	}
}

// send never waits, so a stalled socket cannot hold up the tick. To the viewer a
// dropped packet is one more lost packet, and it sends again whatever still matters.
func (g *guest) send(m message) {
	select {
	case g.outbox <- m:
	default:
	}
}

func (g *guest) notify(notice game.Notice) error {
	data, err := json.Marshal(notice)
	if err == nil {
		g.send(message{data: data, text: true})
	}
	return err
}

// cleanName returns the printable characters of a name, as many as fit. Markup
// is left alone: the page draws names as text.
func cleanName(name string, seat int) string {
	clean := []rune(strings.TrimSpace(strings.Map(func(c rune) rune {
		if unicode.IsGraphic(c) || unicode.Is(unicode.Join_Control, c) {
			return c
		}
		return -1
	}, name)))
	return cmp.Or(string(clean[:min(len(clean), game.MaxName)]), fmt.Sprintf("Player %d", seat+1))
}
