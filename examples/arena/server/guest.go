package server

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/earshot-go/earshot/examples/arena/game"
	"github.com/earshot-go/earshot/replicate"
)

const (
	packetBits  = 2000   // the least of its budget that a packet gets
	crowdBudget = 16_000 // the least budget that is sent crowds
)

// connection is what the room needs of a [transport.Peer].
type connection struct {
	viewer *replicate.Viewer
	kick   func(reason string)
}

// guest is a person's place in the room.
type guest struct {
	connection
	who      occupant
	seat     int
	settings game.Settings
	watcher  *connection // or nil
}

// configure applies a guest's settings, which the schema has kept within bounds.
func (r *room) configure(g *guest, settings game.Settings) {
	g.settings = settings
	r.avatars[g.seat].standing.Name = cleanName(settings.Name, g.seat)
	// A tight budget buys fewer, fuller packets, and nothing beyond the view.
	g.viewer.SetCrowds(settings.Budget >= crowdBudget)
	r.check(
		g.viewer.SetBudget(settings.Budget),
		g.viewer.SetSendRate(min(float64(settings.Budget)/packetBits, game.TickRate)),
	)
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
