package transcript

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/earshot-go/earshot/replicate"
)

// Simulate writes a transcript of random games, one after another, until the client has
// been given so many packets. Some of those are damaged.
func Simulate(out io.Writer, packets int, seed uint64) error {
	r := newRecorder(out)
	for number := uint64(0); packets > 0 && r.err == nil; number++ {
		d := &dice{Rand: rand.New(rand.NewPCG(seed, number))}
		m, err := newMatch(r, d)
		if err != nil {
			continue // such as a kind too large for its packets
		}
		r.comment("Seed %d, game %d.", seed, number)
		packets -= m.play(min(packets, 60+d.IntN(400)))
	}
	return r.finish()
}

// match is one random game, between a server and a recorded client.
type match struct {
	world
	recorder *recorder
	saved    string
	viewing  replicate.ViewerConfig
	interval time.Duration
	history  int
	timed    bool // the client has a clock

	now      time.Duration
	ticks    int
	down, up link
	given    int  // packets, to the client
	ended    bool // its session
}

func newMatch(r *recorder, d *dice) (m *match, err error) {
	m = &match{recorder: r, timed: d.chance(0.5), now: time.Duration(d.IntN(70_000)) * time.Millisecond}
	m.world = world{dice: d, population: oneOf(d, 1, 3, 3, 6, 6, 20), churn: oneOf(d, 0.005, 0.03, 0.15)}
	if m.game, err = define(d.description()); err != nil {
		return nil, err
	}
	if m.saved, err = m.game.saved(); err != nil {
		return nil, err
	}
	cfg := replicate.Config{
		Format: 2, TickRate: oneOf(d, 1.0, 10, 20, 30, 30, 60, 128, 1000), Radius: oneOf[float32](d, 25, 45, 200),
		History: oneOf(d, 2, 9, 64, 64, 64), FirstEpoch: oneOf(d, 0, math.MaxUint32, math.MaxInt32, d.Uint32()),
		PacketLimit: oneOf(d, 1200, 1200, 9000), Crowd: replicate.CrowdConfig{Summaries: 3},
	}
	if m.game.input == nil { // or the count of inputs would depend on the room left for messages
		cfg.PacketLimit = oneOf(d, 180, 300, cfg.PacketLimit)
	}
	m.interval, m.history = time.Duration(float64(time.Second)/cfg.TickRate), cfg.History
	m.viewing = replicate.ViewerConfig{
		Budget: int(cfg.TickRate * oneOf(d, 0.0, 0, 300, 1000, 4000)), SendRate: math.Ceil(cfg.TickRate / oneOf(d, 1.0, 1, 1, 2, 5)),
		Reliable: d.chance(0.15), NoCongestionControl: d.chance(0.5), Margin: 2,
	}
	m.down, m.up = newLink(d, m.viewing.Reliable), newLink(d, m.viewing.Reliable)
	if m.server, err = replicate.NewServer(m.game.schema, cfg); err != nil {
		return nil, err
	}
	if m.viewer, err = m.server.AddViewer(m.viewing); err != nil {
		return nil, err
	}
	m.viewer.SetCrowds(d.chance(0.3))
	return m, m.listen()
}

// play returns how many packets the client was given. Since a damaged packet that is
// applied may spoil all that follow, only the last third are at risk.
func (m *match) play(packets int) int {
	m.recorder.do("new", m.saved)
	risk := oneOf(m.dice, 0, 0.1, 0.5)
	for ; m.given < packets && m.ticks < 20*packets && !m.ended; m.ticks++ {
		m.now += m.interval
		late := 3*m.given > 2*packets
		m.serve(!late)
		m.setClock(0)
		for _, packet := range m.down.arrivals(m.ticks) {
			if late && m.replica().Complete() && m.chance(risk) { // so not the schema, which would still be bound by name
				m.give(m.damaged(packet), packets)
			}
			m.give(packet, packets)
		}
		if !m.ended {
			m.act()
		}
	}
	m.recorder.do("up")
	return m.given
}

func (m *match) replica() *replicate.Replica { return m.recorder.client.replica }

func (m *match) setClock(later int) {
	if m.timed {
		m.recorder.do("clock", fmt.Sprint(m.now.Milliseconds()+int64(later)))
	}
}

func (m *match) serve(mayRestart bool) {
	for _, ack := range m.up.arrivals(m.ticks) {
		_ = m.viewer.ReceiveAt(ack, m.now) // a stale one is routine
	}
	switch {
	case !mayRestart:
	case m.chance(0.003):
		m.viewer.Reset()
	case m.chance(0.005):
		_ = m.viewer.Resume(m.viewing)
	}
	m.world.play()
	m.server.Tick(m.now)
	for packet, _ := m.viewer.AppendPacket(nil); len(packet) > 0; packet = m.viewer.AppendFurther(nil) {
		m.down.send(m.ticks, packet)
	}
}

func (m *match) give(packet []byte, most int) {
	if m.given < most {
		m.given++
		m.ended = slices.Contains(m.recorder.do("down", hex.EncodeToString(packet)), "ended") || m.ended
	}
}

func (d *dice) damaged(packet []byte) []byte {
	packet = slices.Clone(packet)
	switch at := d.IntN(len(packet)); d.IntN(8) {
	case 0:
		return packet[:at]
	case 1:
		return append(packet, oneOf[byte](d, 0, 1, 255))
	case 2:
		packet[at] = byte(d.Uint32())
	case 3:
		clear(packet[at:min(at+9, len(packet))])
	case 4:
		return slices.Delete(packet, at, at+1)
	default:
		packet[oneOf(d, at, at, min(at, 3+d.IntN(6)))] ^= 1 << d.IntN(8)
	}
	return packet
}

// act is the client's tick.
func (m *match) act() {
	g, r := m.game, m.recorder
	values := func(l layout) string { return l.format(new(m.record(l))) }
	if g.input != nil {
		for range oneOf(m.dice, 0, 1, 1, 1, 1, 1, 1, 2) {
			r.do("input", values(g.input.layout))
		}
	}
	for _, c := range g.messages {
		if m.chance(0.05) {
			r.do("call", c.name, values(c.layout))
		}
	}
	for _, c := range g.requests {
		for m.chance(0.07) {
			r.do("call", c.name, values(c.layout))
		}
	}
	for _, u := range g.uploads {
		if m.chance(0.02) {
			r.do("upload", u.name, values(u.layout), quote(string(m.payload(u.most))))
		}
	}
	if len(g.payloads) > 0 && m.chance(0.04) {
		r.do(oneOf(m.dice, "withdraw", "decline"))
	}
	if tick := float64(m.replica().Tick()); tick > 0 && m.chance(0.25) {
		behind := min(oneOf(m.dice, 4.0, 4, 12, 64), float64(m.history), tick)
		r.do("draw", formatFloat(tick-behind+math.Floor(m.Float64()*(behind+1)*256)/256))
	}
	if m.chance(0.3) {
		m.setClock(m.IntN(int(m.interval.Milliseconds())))
	}
	if ack := r.do("up"); len(ack) > 0 {
		packet, _ := hex.DecodeString(ack[0])
		m.up.send(m.ticks, packet)
	}
}

// link carries packets one way. Its times are ticks.
type link struct {
	*dice
	delay, jitter        int
	loss, copies, outage float64
	deadUntil            int
	flying               []flight
}

type flight struct {
	due    int
	packet []byte
}

func newLink(d *dice, reliable bool) link {
	l := link{dice: d, delay: oneOf(d, 0, 0, 1, 2, 4, 12)}
	if !reliable {
		l.jitter, l.loss, l.copies, l.outage = oneOf(d, 0, 0, 1, 4), oneOf(d, 0, 0.03, 0.1, 0.4), oneOf(d, 0, 0.03), oneOf(d, 0, 0, 0.004)
	}
	return l
}

func (l *link) send(now int, packet []byte) {
	if l.chance(l.outage) {
		l.deadUntil = now + l.IntN(100)
	}
	for more := now >= l.deadUntil && !l.chance(l.loss); more; more = l.chance(l.copies) {
		l.flying = append(l.flying, flight{now + l.delay + l.IntN(l.jitter+1), packet})
	}
}

func (l *link) arrivals(now int) (packets [][]byte) {
	slices.SortStableFunc(l.flying, func(a, b flight) int { return cmp.Compare(a.due, b.due) })
	for len(l.flying) > 0 && l.flying[0].due <= now {
		packets, l.flying = append(packets, l.flying[0].packet), l.flying[1:]
	}
	return packets
}
