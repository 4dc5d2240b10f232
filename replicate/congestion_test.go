package replicate_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/replicate"
)

func TestASlowPathRefusesNoEventAndNoBudget(t *testing.T) {
	w := newWorld(t, replicate.Config{})
	c, play := w.join(replicate.ViewerConfig{}, clientutils.LinkConfig{BitsPerSecond: 6000}), circlers(w, 100)
	play(20 * time.Second)
	require.InDelta(t, 6000, c.Stats().Bandwidth, 2000)

	var got int
	w.ok(w.notes.On(c.replica, func(n note) { got += len(n.Text) }))
	w.ok(w.notes.Send(w.server, replicate.ToAll(), note{Text: strings.Repeat("x", 1100)}))
	w.ok(c.SetBudget(20_000))
	play(10 * time.Second)
	require.Equal(t, 1100, got, "it takes over a second of the path")
}

func TestInstantAndBatchedAcknowledgementsAreNotCongestion(t *testing.T) {
	for name, every := range map[string][]int{"instant": {1}, "every fifth": {5}, "rare": {50}, "ever rarer": {1, 2, 4, 8, 16, 32, 55}} {
		for _, late := range []bool{false, true} {
			w := newWorld(t, replicate.Config{})
			c, key := w.direct(), w.unit(unit{})
			for round := range 40 {
				var acks [][]byte
				for i := range every[round%len(every)] {
					w.set(key, unit{X: float32(round), Z: float32(i + 1)})
					w.ok(c.replica.Apply(w.packet(c)))
					acks = append(acks, c.replica.AppendAck(nil))
				}
				if !late {
					acks = acks[len(acks)-1:]
				}
				for _, ack := range acks {
					w.ok(c.Receive(ack))
				}
				require.Zero(t, c.Stats().Bandwidth, name)
			}
		}
	}
}
