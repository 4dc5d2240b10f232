package gateway

import (
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/cluster/game"
	"github.com/earshot-go/earshot/examples/cluster/internal/broker"
	"github.com/earshot-go/earshot/examples/cluster/internal/testbed"
	"github.com/earshot-go/earshot/examples/cluster/relay"
	"github.com/earshot-go/earshot/examples/cluster/world"
	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/transport"
)

func TestCrossingTheBorderLosesNothingAndCorrectsNothing(t *testing.T) {
	for _, rough := range []bool{false, true} {
		const laps, lap = 6, 40
		s := newStage(t, broker.Config{MaxPayload: 256}, time.Hour)
		walker, watcher := s.join(s.create("walker", border-2, 100), 0), s.join(s.create("watcher", border, 110), 1)
		if rough {
			s.orders, s.reports = unreliable(1), unreliable(2)
		}
		for i := range laps * lap {
			input := game.Input{DX: 13, DZ: 1}
			if i%lap >= lap/2 {
				input.DX = -13
			}
			require.NoError(t, walker.Move(input))
			if i%2 == 0 {
				s.dig(walker)
			}
			s.step()
			s.until("it is not too far ahead", func() bool { return walker.Stats().Pending < 100 })
		}
		s.until("all has come back", walker.settled)

		require.Empty(t, walker.failures)
		require.Len(t, s.journal["walker"], laps*lap/2)
		for i, serial := range s.journal["walker"] {
			require.EqualValues(t, i+1, serial)
			require.Equal(t, game.Reply{Serial: serial, Coins: serial}, walker.replies[i])
		}
		west, east := s.nodes[0].Stats(), s.nodes[1].Stats()
		require.EqualValues(t, laps*lap, west.Inputs+east.Inputs)
		require.EqualValues(t, 2*laps, west.PlayerHandovers+east.PlayerHandovers)
		require.Positive(t, min(west.Requests, east.Requests))
		x, z := walker.Eye()
		require.Equal(t, [2]float32{border - 2, 100 + laps*lap*world.Step}, [2]float32{x, z})
		require.Zero(t, walker.Stats().Corrections)
		require.Zero(t, walker.Stats().Losses)
		require.Zero(t, walker.leaves+watcher.leaves, "nobody saw anybody go")
		require.Len(t, watcher.AppendEntities(nil), 2)
		s.until("it has every notice", func() bool { return len(walker.notices) == laps*lap/2/4 })
	}
}

func TestEachIsToldOnlyWhatIsForIt(t *testing.T) {
	s := newStage(t, broker.Config{}, time.Hour)
	digger := s.join(s.create("digger", 120, 100), 0)
	beside, across := s.join(s.create("beside", 110, 100), 0), s.join(s.create("across", 140, 100), 1)
	far := s.join(s.create("far", 65, 100), 0) // whose gateway hears the digger's cell
	s.until("they see each other", func() bool { return len(across.AppendEntities(nil)) == 3 })
	for range 4 {
		s.dig(digger)
	}
	s.until("all is told", func() bool {
		return digger.settled() && len(digger.notices) > 0 && len(beside.effects) > 0 && len(across.effects) > 0
	})
	for range world.TickRate {
		s.step()
	}
	require.EqualValues(t, 4, digger.coins())
	require.Equal(t, []game.Notice{{Rank: 1}}, digger.notices)
	require.Equal(t, digger.avatar().ID, across.effects[0].Digger)
	require.Empty(t, far.effects)
	for _, other := range []*actor{beside, across, far} {
		require.Empty(t, other.notices)
		require.Zero(t, other.coins())
	}
	g := s.gateways[0]
	for _, p := range g.players {
		for _, q := range g.players {
			require.Equal(t, p == q, p.peer.Viewer().Sees(q.private))
		}
	}
}

func TestANewLoginTakesOverTheAvatarAsItIs(t *testing.T) {
	s := newStage(t, broker.Config{}, time.Hour)
	old := s.join(s.create("a.b *>\r\n", 100, 100), 0)
	for i, gateway := range []int{1, 1, 0} {
		s.dig(old)
		s.until("that is saved", old.settled)
		require.NoError(t, old.Move(game.Input{DX: 5}))
		s.until("that has run", old.settled)
		was, next := old.avatar(), s.join("a.b *>\r\n", gateway)
		require.Equal(t, was.Rounded(), next.avatar().Rounded())
		s.until("the old one is sent away", func() bool { return old.err != nil && next.coins() == uint32(i+1) })
		require.ErrorContains(t, old.err, replaced)
		old = next
	}
	require.Equal(t, 1, s.nodes[0].Stats().Avatars)
}

func TestAnAvatarLeavesTheWorldAndIsFoundAgain(t *testing.T) {
	s := newStage(t, broker.Config{}, time.Hour)
	leaver, watcher := s.join("leaver", 0), s.join("watcher", 0)
	require.NoError(t, leaver.Move(game.Input{DZ: 7}))
	s.until("it is seen", func() bool { return leaver.settled() && len(watcher.AppendEntities(nil)) == 2 })
	was := leaver.avatar()
	leaver.Leave()
	s.actors = s.actors[1:]
	s.until("it goes", func() bool { return watcher.leaves == 1 && s.nodes[1].Stats().Avatars == 1 })
	require.Equal(t, 2, s.gateways[0].server.Stats().Entities, "the watcher's two parts")
	require.Equal(t, was.Rounded(), s.join("leaver", 1).avatar().Rounded())
}

// The node runs a request and dies before its gateway hears. The gateway, which repeats the
// request all the while, must not get it run again, whether or not it has noticed the death.
func TestARequestThatADeadNodeRanIsNotRunAgain(t *testing.T) {
	for _, noticed := range []bool{false, true} {
		s := newStage(t, broker.Config{}, 30*time.Second)
		a := s.join(s.create("a", 100, 100), 0)
		s.dig(a)
		s.until("it is answered", a.settled)

		s.reports = loseAll
		s.dig(a)
		s.until("it has run", func() bool { return len(s.journal["a"]) == 2 })
		s.kill(0)
		s.step()
		s.reports = nil
		if noticed {
			s.gateways[0].cfg.Expiry = time.Second
			s.until("the player is told", func() bool { return a.Stats().Lost && a.settled() })
			require.False(t, a.playing())
			s.dig(a)
			s.until("the next is refused", a.settled)
			require.IsType(t, &replicate.RefusedError{}, a.failures[1])
			s.gateways[0].cfg.Expiry = time.Hour
		}
		s.start(0)
		s.until("it plays again", func() bool { return a.Stats().Losses == 1 && a.playing() && a.settled() })
		require.ErrorIs(t, a.failures[0], replicate.ErrOutcomeUnknown)
		s.dig(a)
		s.until("that is answered", a.settled)
		require.Equal(t, []uint32{1, 2, a.asked}, s.journal["a"])
		require.Contains(t, []uint32{2, 3}, a.replies[1].Coins, "the first was saved, and perhaps the second")
	}
}

// A node with another layout would otherwise be sent the same avatar again in every tick.
func TestAnAvatarIsNotHandedToTheNodeThatGaveItUp(t *testing.T) {
	s := newStage(t, broker.Config{}, time.Hour)
	s.join(s.create("a", 100, 100), 0)
	g := s.gateways[0]
	p := g.byName["a"]
	stay := p.stay
	report := relay.Report{Player: "a", Stay: stay, State: relay.Moved, Done: p.done, Avatar: p.avatar}
	g.hearReport(&report)
	require.Equal(t, stay, p.stay)
	require.EqualValues(t, 1, g.stats.Malformed)

	report.Avatar.X = border + 1
	g.hearReport(&report)
	require.Equal(t, stay.Hop+1, p.stay.Hop)
	require.Equal(t, 1, p.node)
}

func TestWhoMayNotJoinIsToldWhy(t *testing.T) {
	s := newStage(t, broker.Config{}, time.Hour)
	for token, why := range map[string]string{"forged": "no such account", "": "empty", strings.Repeat("x", world.MaxName+1): "too long"} {
		a := s.dial(token, 0)
		s.until("it is refused", func() bool { return a.err != nil })
		var cause *transport.CloseError
		require.ErrorAs(t, a.err, &cause)
		require.Equal(t, transport.Refused, cause.Reason)
		require.Contains(t, cause.Text, why)
	}
	require.Zero(t, s.gateways[0].transport.Stats().Joined)
	s.join(strings.Repeat("x", world.MaxName), 0)
}

func TestAStrayDatagramGetsNoReply(t *testing.T) {
	s := newStage(t, broker.Config{}, time.Hour)
	stray := testbed.Must(net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(s.addresses[0])))
	defer stray.Close()
	testbed.Must(stray.Write(append([]byte{1}, make([]byte, 16)...)))
	s.join("later", 0) // so the gateway has read it, and has had things to say
	require.NoError(t, stray.SetReadDeadline(time.Now().Add(100*time.Millisecond)))
	_, err := stray.Read(make([]byte, 2048))
	require.ErrorIs(t, err, os.ErrDeadlineExceeded)
	require.Equal(t, 1, s.gateways[0].Stats().Viewers)
}
