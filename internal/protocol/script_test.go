package protocol

import (
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/wire"
)

// The script's phases begin at these ticks.
const (
	calm     = 46  // nothing moves
	blackout = 54  // nothing gets through, until the window is full
	recovery = 126 // the link is back
	rejoin   = 140 // a new stream, on a reliable transport
	end      = 148
)

// match plays the script. Every float in it is a small integer over a power of
// two, so that no processor rounds it differently.
type match struct {
	game
	recorder
	server *replicate.Server
	viewer *replicate.Viewer
	tick   int

	own, rival                         ship
	me, other, pebble, drifter, points replicate.Key
	late                               string         // a packet that is being overtaken
	acks                               map[int][]byte // by the tick at which they arrive
}

func playGame() []step {
	g, c := defineGame()
	m := match{game: g, recorder: recorder{c, parseTranscript(gameHead)}, acks: map[int][]byte{}}
	m.server = must(replicate.NewServer(g.schema, replicate.Config{
		TickRate: 20, Radius: 40, PacketLimit: 160, History: 16, FirstEpoch: math.MaxUint32,
	}))
	m.populate()
	m.join(replicate.ViewerConfig{})
	for m.tick = 1; m.tick < end; m.tick++ {
		if ack := m.acks[m.tick]; len(ack) > 0 {
			check(m.viewer.Receive(ack))
		}
		g.sticks.AppendDue(nil, m.viewer)
		m.act()
		m.move()
		m.server.Tick(time.Duration(m.tick) * time.Second / 20)
		if packet := must(m.viewer.AppendPacket(nil)); len(packet) > 0 {
			m.deliver(packet)
		}
		m.answer()
	}
	return m.steps
}

func (m *match) populate() {
	s := m.server
	m.pebble = must(m.rocks.Spawn(s, rock{X: 5, Z: -7.25, Era: 3}))
	m.own = ship{Health: 100, Name: "Wren", Ammo: 30, Fuel: 80, Zoom: 1, Quest: m.pebble}
	m.rival = ship{X: 20, Z: 3, Health: -20, Class: 2, Name: "Zoë", Ammo: 9, Fuel: 33, Zoom: 2.5}
	m.me, m.other = must(m.ships.Spawn(s, m.own)), must(m.ships.Spawn(s, m.rival))
	m.drifter = must(m.rocks.Spawn(s, rock{Era: 3}))
	m.points = must(m.scores.Spawn(s, score{}))
	check(s.SetAlwaysRelevant(m.points, true))
	for i := range 6 {
		must(m.rocks.Spawn(s, rock{X: float32(i%2*430 - 250 + i), Z: float32(60 + i), Era: 3}))
	}
}

func (m *match) join(cfg replicate.ViewerConfig) {
	m.viewer = must(m.server.AddViewer(cfg))
	check(m.viewer.Follow(m.me))
	check(m.viewer.Join(1))
	check(m.server.SetOwner(m.me, m.viewer))
}

func (m *match) say(from replicate.Key, text string) {
	check(m.chats.Send(m.server, replicate.ToAll(), chat{from, text}))
}

// act does what happens once.
func (m *match) act() {
	s := m.server
	switch m.tick {
	case 2:
		m.say(m.other, "hello")
	case 8:
		m.own.Health, m.own.Shield, m.own.Ammo = 73, true, 1<<32+4
	case 10:
		m.say(0, "first, but lost")
	case 11:
		m.say(m.me, "second\x00\xff")
		m.own.Target = m.other
	case 13:
		check(m.sparks.Send(s, replicate.ToObservers(m.other), spark{-2, m.other, true}))
	case 16:
		m.own.Name, m.own.Class, m.own.Zoom = "Wren of Oz", 1, 4.25
	case 18:
		m.own.Target = m.pebble
		check(s.SetGroup(m.other, 1))
	case 20:
		m.viewer.SetCrowds(true)
	case 23:
		check(m.rocks.Set(s, m.pebble, rock{X: 8, Z: -7.25, Era: 3}))
	case 25:
		check(m.rocks.Teleport(s, m.pebble, rock{X: -9, Z: 12, Era: 3}))
	case 27:
		m.viewer.SetCrowds(false)
		check(m.viewer.Subscribe(m.other))
	case 30:
		check(m.ships.Teleport(s, m.me, m.own)) // and its packet is lost
	case 33:
		check(s.Despawn(m.pebble))
	case 35:
		m.pebble = must(m.rocks.Spawn(s, rock{X: 2, Z: 2, Era: 3})) // and its packet is lost
	case 36:
		check(s.Despawn(m.pebble))
	case 41:
		m.pebble = must(m.rocks.Spawn(s, rock{X: 3, Z: 3, Era: 3}))
	case blackout, rejoin + 3:
		check(m.scores.Set(s, m.points, score{m.tick % 30}))
	case blackout + 1:
		m.rival.X = 150
	case blackout + 40:
		m.rival.X = 151 // its baseline is now beyond the history
	case blackout + 60:
		m.say(m.other, "still there?")
	case rejoin:
		m.viewer.Close()
		clear(m.acks)
		m.join(replicate.ViewerConfig{Reliable: true})
		m.say(m.me, "again")
	}
}

func (m *match) move() {
	if t := m.tick; t < calm || t > rejoin {
		t %= rejoin
		m.own.X, m.own.Y, m.own.Z = float32(t*t)/128, float32(t%16)/4, float32(-3*t)/8
		m.own.Yaw, m.own.Fuel = float32(14-t)/4, float32(160-t)/2
		m.own.Tilt = wire.Quat{X: float32(t) / 16, Y: -0.25, Z: float32(t%3) / 8, W: -1.5}
		m.rival.Z, m.rival.Ammo = float32(t/4), int64(5+t)
		check(m.rocks.Set(m.server, m.drifter, rock{X: float32(-6 * min(t, max(24-t, 0))), Era: 3}))
	}
	check(m.ships.Set(m.server, m.me, m.own))
	check(m.ships.Set(m.server, m.other, m.rival))
}

func (m *match) dark() bool { return m.tick >= blackout && m.tick < recovery }

// deliver is the link to the client.
func (m *match) deliver(packet []byte) {
	text := hex.EncodeToString(packet)
	switch {
	case m.dark() || slices.Contains([]int{1, 10, 17, 30, 31, 35}, m.tick):
		m.do("lost", text)
		return
	case m.tick == 21:
		m.late = text
		return
	case m.tick == 5:
		m.refuse("cut short", text[:len(text)-2])
		m.refuse("a byte too long", text+"00")
		m.refuse("of version 2", text[:1]+"2"+text[2:])
	}
	m.do("down", text)
	switch m.tick {
	case 6:
		m.refuse("a duplicate", text)
	case 22:
		m.refuse("overtaken", m.late)
	case rejoin + 1:
		m.refuse("from the earlier stream", m.late)
	}
}

func (m *match) refuse(why, packet string) {
	m.do("#", "This one is "+why+".")
	m.do("down", packet)
}

// answer is the client's turn, and the link from it.
func (m *match) answer() {
	t := m.tick
	switch t {
	case 12, 19, 24, 26, 32:
		m.do("draw", fmt.Sprint(float64(t)-1.75))
		m.do("draw", fmt.Sprint(float64(t)-2.5))
	}
	if t > 1 && t < 38 || t >= recovery-12 && t < recovery || t > rejoin {
		n := t
		if t < calm {
			n = t / 2 * 2
		}
		in := stick{
			Push: float32(n%33-16) / 16, Turn: float32(n-9) / 2, Look: wire.Quat{X: float32(n % 5), Y: float32(-n % 7), W: float32(n % 4)},
			Gear: int8(n%5 - 1), Fire: n%4 == 0, Say: "okay"[:n%5], Aim: m.other,
		}
		m.do("input", strings.TrimPrefix(formatValue(in), "stick "))
	}
	if m.dark() && t < recovery-1 {
		return
	}
	ack := m.ack()
	switch {
	case t >= rejoin:
		m.acks[t+1] = ack
	case !m.dark() && t != 14 && t != 15:
		m.acks[t+3] = ack
	}
}
