package transport_test

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/transport"
	"github.com/earshot-go/earshot/replicate/transport/internal/frame"
	"github.com/earshot-go/earshot/replicate/transport/internal/testgame"
)

// checkSecrets tries wrong, replaced and expired secrets on a server whose grace is short.
func checkSecrets(t *testing.T, g *testgame.Game, connect func() *raw) {
	first := connect()
	old := first.seat(join("ann"))
	second := connect()
	current := second.seat(resume(1, old))
	second.send(frame.Frame{Type: frame.Ping}) // which acknowledges it
	second.next(func(b []byte) bool { return frame.Type(b[0]) == frame.Pong })
	assert.EqualValues(t, transport.Replaced, first.answer().Reason)

	wrong := current
	wrong[31] ^= 1
	connect().refused(resume(9, wrong), transport.NoSeat)
	connect().refused(resume(9, frame.Secret{}), transport.NoSeat)
	connect().refused(resume(9, old), transport.NoSeat)
	connect().refused(resume(1, current), transport.Replaced)

	// The seat is as it was: on the same connection, with the same secret and count.
	seat := g.Seats["ann"]
	assert.Equal(t, []string{"joined", "resumed"}, describeAll(seat.Events))
	second.send(frame.Frame{Type: frame.Ping})
	second.next(func(b []byte) bool { return frame.Type(b[0]) == frame.Pong })
	third := connect()
	latest := third.seat(resume(2, current))

	third.send(frame.Frame{Type: frame.Close, Reason: uint8(transport.Timeout)})
	g.Until("the seat has expired", func() bool { return g.Server.Stats().Left == 1 })
	assert.Equal(t, []string{"joined", "resumed", "resumed", "dropped timeout", "left timeout"}, describeAll(seat.Events))
	connect().refused(resume(9, latest), transport.NoSeat)
	connect().refused(resume(9, current), transport.NoSeat)
	assert.EqualValues(t, 6, g.Server.Stats().Refused)
}

func TestBadSecretsLeaveTheSeatAsItWas(t *testing.T) {
	bothKinds(t, func(t *testing.T, reliable bool) {
		g := testgame.New(t, transport.Config{Grace: time.Second})
		p := pipesTo(g, reliable)
		checkSecrets(t, g, func() *raw { return connect(t, g, p) })
	})
}

func TestPresentingANewSecretAcknowledgesIt(t *testing.T) {
	bothKinds(t, func(t *testing.T, reliable bool) {
		g := testgame.New(t, transport.Config{})
		p := pipesTo(g, reliable)
		first := connect(t, g, p)
		a := first.seat(join("ann"))
		first.acknowledge()
		unseen := connect(t, g, p).seat(resume(1, a))
		b := connect(t, g, p).seat(resume(2, a))
		connect(t, g, p).refused(resume(3, unseen), transport.NoSeat)
		connect(t, g, p).seat(resume(3, b))
		connect(t, g, p).refused(resume(4, a), transport.NoSeat)
		connect(t, g, p).seat(resume(4, b))
	})
}

func TestALateCloseOfTheOldConnectionDoesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := testgame.New(t, transport.Config{})
		p := pipesTo(g, false)
		old := connect(t, g, p)
		secret := old.seat(join("ann"))
		current := connect(t, g, p)
		current.seat(resume(1, secret))
		quit := frame.Frame{Type: frame.Close, Reason: uint8(transport.Quit)}
		old.send(quit)
		g.Steps(60)
		assert.Equal(t, []string{"joined", "resumed"}, describeAll(g.Seats["ann"].Events))
		assert.Equal(t, 1, g.Server.Stats().Connections)

		current.send(quit)
		g.Steps(2)
		assert.Equal(t, "left quit", describe(testgame.Last(g.Seats["ann"].Events)))
	})
}

func TestBothEndsNoticeSilence(t *testing.T) {
	bothKinds(t, func(t *testing.T, reliable bool) {
		const timeout, grace = 3 * time.Second, 10 * time.Second
		g := testgame.New(t, transport.Config{Timeout: timeout, Grace: grace})
		path := pipesTo(g, reliable)
		p := g.JoinWith("ann", transport.ClientConfig{Timeout: timeout, Reconnect: grace, Dialers: []transport.Dialer{path.dial}})
		g.UntilAll("it has converged", g.Converged)

		time.Sleep(20 * time.Second) // neither game runs, and pings keep the connection
		g.Step()
		require.Equal(t, []string{"joined"}, describeAll(p.Events))
		assert.LessOrEqual(t, p.Client.Silence(), timeout/4)

		path.cut.Store(true)
		cut, seat := time.Now(), g.Seats["ann"]
		g.Until("both have noticed", func() bool { return !p.Client.Connected() && !seat.Peer.Connected() })
		assert.InDelta(t, timeout, time.Since(cut), float64(timeout/6))
		g.Until("the seat has ended", func() bool { return len(seat.Events) == 3 })
		assert.InDelta(t, timeout+grace, time.Since(cut), float64(timeout/6))
		g.Until("the client has given up", p.Left)
		assert.Equal(t, []string{"joined", "dropped timeout", "left timeout"}, describeAll(seat.Events))
		assert.Equal(t, []string{"joined", "dropped timeout", "left lost"}, describeAll(p.Events))
		g.Step()
		assert.Zero(t, g.World.Stats().Viewers)
	})
}

func TestATimeoutReachesTheOtherEnd(t *testing.T) {
	for _, serverIsDeaf := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			g := testgame.New(t, transport.Config{Timeout: time.Second})
			path, deafFrom := pipesTo(g, false), time.Now().Add(time.Second)
			path.drop = func(toServer bool, _ []byte) bool { return toServer == serverIsDeaf && time.Now().After(deafFrom) }
			p := g.JoinWith("ann", transport.ClientConfig{Timeout: time.Second, Dialers: []transport.Dialer{path.dial}})
			g.Until("both know", func() bool { return len(p.Events) > 1 && len(g.Seats["ann"].Events) > 1 })
			told := g.Seats["ann"].Events[1]
			if serverIsDeaf {
				told = p.Events[1]
			}
			requireCause(t, told.Cause, transport.Timeout, "nothing was heard for 1s")
		})
	}
}

func TestExactlyOnceThroughManyBreaks(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g := testgame.New(t, transport.Config{Timeout: time.Second})
				stream, datagrams := pipesTo(g, true), pipesTo(g, false)
				var mu sync.Mutex
				losses := rand.New(rand.NewPCG(seed, 0))
				datagrams.limit, datagrams.drop = 500, func(bool, []byte) bool {
					mu.Lock()
					defer mu.Unlock()
					return losses.IntN(5) == 0
				}
				p := g.JoinWith("ann", transport.ClientConfig{Timeout: time.Second, Dialers: []transport.Dialer{datagrams.dial, stream.dial}})
				x := beginExchange(t, g, p)
				random := rand.New(rand.NewPCG(seed, 1))
				x.until("it has resumed many times", func() bool {
					if random.IntN(12) == 0 {
						path := []*pipes{stream, datagrams}[random.IntN(2)]
						path.cut.Store(!path.cut.Load())
						if path.cut.Load() {
							path.breakLast()
						}
					}
					return p.Client.Stats().Resumed >= 8
				})
				stream.cut.Store(false)
				datagrams.cut.Store(false)
				x.finish()
			})
		})
	}
}

func TestAClientOutlivesARestart(t *testing.T) {
	bothKinds(t, func(t *testing.T, reliable bool) {
		before := testgame.NewWith(t, replicate.Config{FirstEpoch: 1000}, transport.Config{})
		path := pipesTo(before, reliable)
		p := before.Join("ann", path.dial)
		before.Join("bob", pipesTo(before, reliable).dial)
		before.Until("it sees both", func() bool { return p.Replica.Len() == 2 })

		after := testgame.New(t, transport.Config{})
		after.Players = append(after.Players, p)
		path.gate.Store(after.Server.Gate())
		path.breakLast()
		require.NoError(t, p.Ask(1))
		after.UntilAll("it has the new world", after.Converged)
		assert.Equal(t, []string{"joined", "dropped lost", "joined"}, describeAll(p.Events))
		assert.Equal(t, 1, p.Replica.Len())
		assert.Equal(t, []int32{-1}, p.Replies, "a request to the old server fails")
		assert.Empty(t, after.Seats["ann"].Asked)
	})
}

func TestAKickIsToldEvenIfEveryCloseIsLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := testgame.New(t, transport.Config{})
		path := pipesTo(g, false)
		p := g.JoinWith("ann", transport.ClientConfig{Timeout: 3 * time.Second, Dialers: []transport.Dialer{path.dial}})
		g.UntilAll("it has converged", g.Converged)
		path.cut.Store(true)
		g.Seats["ann"].Peer.Kick("out")
		g.Steps(2 * testgame.TickRate)
		path.cut.Store(false)
		g.Until("it has left", p.Left)
		assert.Equal(t, []string{"joined", "dropped timeout", "left kicked"}, describeAll(p.Events))
		requireCause(t, p.Cause(), transport.Kicked, "out")
	})
}

func TestACloseIsRepeatedUntilItIsAnswered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := testgame.New(t, transport.Config{})
		path, closes := pipesTo(g, false), 0
		path.drop = func(toServer bool, b []byte) bool {
			if toServer || frame.Type(b[0]) != frame.Close {
				return false
			}
			closes++
			return closes <= 3
		}
		p := g.Join("ann", path.dial)
		g.UntilAll("it has converged", g.Converged)
		g.Server.Close()
		g.Until("it has left", p.Left)
		requireCause(t, p.Cause(), transport.Shutdown, "")
		assert.Equal(t, 4, closes)
	})
}

func TestClosingAViewerKicks(t *testing.T) {
	bothKinds(t, func(t *testing.T, reliable bool) {
		g := testgame.New(t, transport.Config{})
		p := g.Join("ann", pipesTo(g, reliable).dial)
		g.UntilAll("it has converged", g.Converged)
		g.Seats["ann"].Peer.Viewer().Close()
		g.Until("it has left", p.Left)
		requireCause(t, p.Cause(), transport.Kicked, "")
		assert.Equal(t, []string{"joined", "left kicked"}, describeAll(g.Seats["ann"].Events))
	})
}

func TestAClientsLastMessageArrives(t *testing.T) {
	bothKinds(t, func(t *testing.T, reliable bool) {
		g := testgame.New(t, transport.Config{})
		p := g.Join("ann", pipesTo(g, reliable).dial)
		g.UntilAll("it has converged", g.Converged)
		require.NoError(t, p.Ask(5))
		p.Client.Send()
		p.Client.Close()
		g.Steps(2)
		assert.Equal(t, []int32{5}, g.Seats["ann"].Asked)
		assert.Equal(t, []string{"joined", "left quit"}, describeAll(g.Seats["ann"].Events))
	})
}

func TestWithoutGraceALostConnectionEndsTheSeat(t *testing.T) {
	bothKinds(t, func(t *testing.T, reliable bool) {
		g := testgame.New(t, transport.Config{Grace: -1})
		path := pipesTo(g, reliable)
		p := g.JoinWith("ann", transport.ClientConfig{Reconnect: -1, Dialers: []transport.Dialer{path.dial}})
		g.UntilAll("it has converged", g.Converged)
		path.breakLast()
		g.Steps(2)
		assert.Equal(t, []string{"joined", "left lost"}, describeAll(g.Seats["ann"].Events))
		assert.Equal(t, []string{"joined", "left lost"}, describeAll(p.Events))
	})
}
