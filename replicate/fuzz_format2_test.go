package replicate_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate"
)

const campPacketLimit = 300

// midCamp returns a stream in format 2 with every part of the format in use. Its
// rules differ from tick to tick, so it is played to the one asked for.
func midCamp(t testing.TB, g survival, ticks uint8) (camp, *camper) {
	w := newCampOf(t, g, replicate.Config{History: 8, PacketLimit: campPacketLimit})
	w.addMovers(3)
	c := w.join(replicate.ViewerConfig{Budget: 200_000, NoCongestionControl: true}, tripOf(60, 10))
	c.timed = true
	c.SetCrowds(true)
	key := w.embody(c, survivor{Bag: fullBag(100)})
	w.echo()
	w.uploads()
	w.downloads(c)
	w.ok(w.chat.OnDrawn(c.replica, func(remark) {}))
	me := must(replicate.NewPredictor(c.replica, w.survivors, w.strides, replicate.PredictorConfig[survivor, stride]{Step: func(p *survivor, s stride) { p.X += s.DX }, Quantize: true}))
	c.onTick = func() { // all are refused until the schema has arrived
		_, _ = me.Send(stride{0.5})
		_ = w.craft.Send(c.replica, remark{About: key}, func(remark, error) {})
		if w.server.Stats().Tick%8 == 0 {
			_, _ = w.photo.Send(c.replica, region{}, make([]byte, 400))
		}
	}
	var shot replicate.Key
	w.each(func() {
		n := int(w.server.Stats().Tick)
		w.strides.AppendDue(nil, c.Viewer)
		w.change(key, func(p *survivor) { p.X, p.Bag[n%100].Count, p.Belt = float32(n), n, fullBag(n/12%2*80) })
		w.ok(w.chat.Send(w.server, replicate.ToAll(), remark{Text: "hi", About: shot}))
		w.ok(w.puff.Send(w.server, replicate.ToAll(), remark{N: n}))
		if n%4 == 0 {
			_ = w.critters.Set(w.server, shot, critter{Health: 1}) // there is none at first
			_ = w.server.Despawn(shot)
			shot = must(w.critters.Spawn(w.server, critter{}))
			_, _ = w.terrain.Send(c.Viewer, region{}, make([]byte, 700))
		}
	})
	for range ticks % 32 {
		w.step()
	}
	return w, c
}

// campPicture is what a game can see of a replica.
type campPicture struct {
	Survivors, Drawn map[replicate.Key]survivor
	Critters         map[replicate.Key]critter
	Crowds           []replicate.Crowd
	Stats            replicate.ReplicaStats
	Complete         bool
}

func (w camp) picture(c *camper) campPicture {
	p := c.replica
	return campPicture{maps.Collect(w.survivors.All(p)), maps.Collect(w.survivors.Drawn(p)), maps.Collect(w.critters.All(p)), slices.Clone(p.Crowds()), p.Stats(), p.Complete()}
}

// traffic plays a few more ticks, and returns the packets of both directions.
func (w camp) traffic(c *camper) (down, up [][]byte) {
	c.onSent = func(packet []byte) { down = append(down, slices.Clone(packet)) }
	for range 4 {
		w.step()
		up = append(up, slices.Clone(c.ack))
	}
	return down, up
}

// FuzzApplyFormat2 feeds a replica two packets, at any stage from the greeting on. If it
// takes neither, it must carry on exactly as an undisturbed one does.
func FuzzApplyFormat2(f *testing.F) {
	g := newSurvival(200)
	var undisturbed [32][][]byte
	for ticks := range uint8(32) {
		w, c := midCamp(f, g, ticks)
		var down [][]byte
		down, undisturbed[ticks] = w.traffic(c)
		f.Add(ticks, down[0], down[1])
	}
	f.Fuzz(func(t *testing.T, ticks uint8, first, second []byte) {
		w, c := midCamp(t, g, ticks)
		refused := true
		for _, packet := range [][]byte{first, second} {
			before := w.picture(c)
			err := c.replica.Apply(packet)
			if now := w.picture(c); now.Stats.Packets == before.Stats.Packets {
				require.Error(t, err)
				require.Equal(t, before, now)
				continue
			}
			refused = false
			c.replica.Advance(time.Second / 4)
			c.onTick()
			c.replica.AppendAck(nil)
			now := w.picture(c)
			require.Equal(t, len(now.Survivors)+len(now.Critters), now.Stats.Entities)
		}
		if refused {
			_, up := w.traffic(c)
			require.Equal(t, undisturbed[ticks%32], up)
		}
		c.replica.Reset()
		require.Zero(t, c.replica.Len())
	})
}

// FuzzReceiveFormat2 feeds a viewer two acknowledgements. If both are refused, its
// packets must be those of an undisturbed one; if not, they must keep the limit.
func FuzzReceiveFormat2(f *testing.F) {
	g := newSurvival(200)
	var undisturbed [32][][]byte
	for ticks := range uint8(32) {
		w, c := midCamp(f, g, ticks)
		last := slices.Clone(c.ack)
		var up [][]byte
		undisturbed[ticks], up = w.traffic(c)
		f.Add(ticks, last, up[0])
	}
	f.Fuzz(func(t *testing.T, ticks uint8, first, second []byte) {
		w, c := midCamp(t, g, ticks)
		firstErr, secondErr := c.Receive(first), c.Receive(second)
		if firstErr != nil && secondErr != nil {
			down, _ := w.traffic(c)
			require.Equal(t, undisturbed[ticks%32], down)
			return
		}
		for range 8 { // a client that has lied cannot read what follows
			if err := c.Dispatch(); err != nil {
				require.ErrorIs(t, err, replicate.ErrMalformed)
			}
			for _, rule := range w.rules {
				rule()
			}
			w.now += w.interval
			w.server.Tick(w.now)
			w.server.Serve(1, func(_ *replicate.Viewer, packet []byte) { require.LessOrEqual(t, len(packet), campPacketLimit) })
		}
		c.Close()
	})
}

func TestTheFuzzedStreamUsesEveryPartOfFormat2(t *testing.T) {
	w, c := midCamp(t, newSurvival(200), 31)
	stats := c.replica.Stats()
	require.Positive(t, stats.Left)
	require.Greater(t, stats.Packets, uint64(31), "with further ones")
	require.Positive(t, c.Stats().InputsAccepted)
	key, _ := c.replica.Followed()
	require.Len(t, heldBy(t, w.survivors, c, key).Bag, 100)
}
