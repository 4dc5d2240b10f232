package gateway

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/cluster/cell"
	"github.com/earshot-go/earshot/examples/cluster/game"
	"github.com/earshot-go/earshot/examples/cluster/internal/broker"
	"github.com/earshot-go/earshot/examples/cluster/internal/testbed"
	"github.com/earshot-go/earshot/examples/cluster/world"
	"github.com/earshot-go/earshot/replicate"
)

const expiry = 3 * world.TickRate

func TestCrossingCellsAndRegionsNeverFlickers(t *testing.T) {
	const population = 20
	r, rng := newRig(t, broker.Config{}, Config{}).join(), rand.New(rand.NewPCG(1, 2))
	for i := range population {
		r.nodes[0].entities = append(r.nodes[0].entities, at(i, border-10, border))
	}
	r.converge(population)
	var keys [population]replicate.Key
	var ages [population]uint8
	for i := range keys {
		keys[i], _ = r.served(i)
	}

	// A fifth of the messages are lost, and each of the rest is up to three ticks late.
	var late [4][]*nats.Msg
	r.interfere = func(messages []*nats.Msg) (due []*nats.Msg) {
		for _, msg := range messages {
			if delay := rng.IntN(5); delay < len(late) {
				late[delay] = append(late[delay], msg)
			}
		}
		due, late = late[0], [4][]*nats.Msg{late[1], late[2], late[3]}
		return due
	}
	for range 200 {
		for i := range r.nodes {
			n := &r.nodes[i]
			var kept []game.Entity
			for _, was := range n.entities {
				// Each circles the point where four cells and both regions meet.
				now := was
				now.Health++
				sin, cos := math.Sincos(float64(now.Health) * float64(5+now.ID.Serial) / 100)
				now.X, now.Z = border-float32(10*cos), border+float32(10*sin)
				if owner, _ := r.cfg.Layout.Owner(now.X, now.Z); owner == i {
					kept = append(kept, now)
				} else {
					require.NoError(t, n.HandOver(was, now))
				}
			}
			n.entities = kept
		}
		r.step(1)
		for i := range population {
			key, e := r.served(i)
			require.Equal(t, keys[i], key, "entity %d lost its identity", i)
			require.GreaterOrEqual(t, e.Health, ages[i], "entity %d stepped back in time", i)
			ages[i] = e.Health
		}
	}
	r.interfere = nil
	r.converge(population)
	require.EqualValues(t, population, r.enters)
	require.Zero(t, r.leaves)
	require.Greater(t, r.stats.Handovers, uint64(5*population))
	require.Positive(t, r.stats.Missed)
	require.Positive(t, r.stats.Outdated)
}

func TestACrossingDuringAnOutageDoesNotFlicker(t *testing.T) {
	r := newRig(t, broker.Config{}, Config{}).join()
	r.nodes[0].entities = []game.Entity{at(1, 100, 130), at(2, 100, 130)}
	r.converge(2)
	key, _ := r.served(1)
	r.interfere, r.nodes[0].entities[0].Z = loseAll, 126
	r.step(3 * world.Linger)
	r.interfere = func(messages []*nats.Msg) []*nats.Msg { return messages[:1] } // the cell that it left
	r.step(1)
	r.interfere = nil
	r.converge(2)
	same, _ := r.served(1)
	require.Equal(t, key, same)
	require.Zero(t, r.leaves)
}

func TestHowSoonAnEntityGoes(t *testing.T) {
	for name, c := range map[string]struct {
		remove  func(r *rig)
		ticks   int
		expired uint64
	}{
		"destroyed":                  {func(r *rig) { r.nodes[0].destroyed = r.nodes[0].entities }, 1, 0},
		"its cell is said to empty":  {func(*rig) {}, world.Linger + 1, 0},
		"its node restarts":          {func(r *rig) { r.restart(0, 101, at(3, 100, 130)) }, world.Linger + 1, 0},
		"the empty cell is not told": {func(r *rig) { r.interfere = func(m []*nats.Msg) []*nats.Msg { return m[len(m)-1:] } }, expiry + 1, 1},
		"its node dies":              {func(r *rig) { r.kill(0) }, expiry + 1, 1},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, broker.Config{}, Config{}).join()
			r.nodes[0].entities, r.nodes[1].entities = []game.Entity{at(1, 100, 130)}, []game.Entity{at(2, 140, 130)}
			r.converge(2)
			key, _ := r.served(1)
			c.remove(r)
			r.nodes[0].entities = slices.DeleteFunc(slices.Clone(r.nodes[0].entities), func(e game.Entity) bool { return e.ID.Serial == 1 })
			r.step(c.ticks - 1)
			require.True(t, r.server.Alive(key))
			r.step(1)
			require.False(t, r.server.Alive(key))
			r.converge(1 + len(r.nodes[0].entities))
			require.Equal(t, c.expired, r.stats.Expired)
			require.EqualValues(t, 1, r.leaves)
		})
	}
}

func TestARestartedNodeIsHeardThoughItCountsFromZero(t *testing.T) {
	r := newRig(t, broker.Config{}, Config{}).join()
	r.nodes[0].entities = []game.Entity{at(1, 100, 130)}
	r.converge(1)
	key, _ := r.served(1)

	r.restart(0, 101, at(1, 101, 130))
	r.step(1)
	same, e := r.served(1)
	require.Equal(t, key, same, "an entity restored from a save keeps its identity")
	require.EqualValues(t, 101, e.X)

	// Its clock has gone back, so it looks like an old run until the last has expired.
	r.restart(0, 50, at(1, 102, 130))
	r.step(expiry)
	_, e = r.served(1)
	require.EqualValues(t, 101, e.X)
	r.step(2)
	_, e = r.served(1)
	require.EqualValues(t, 102, e.X)
}

func TestAPreviousOwnerCannotRaiseTheDead(t *testing.T) {
	r := newRig(t, broker.Config{}, Config{}).join()
	r.kill(1) // so that node 0 is never acknowledged
	require.NoError(t, r.nodes[0].HandOver(at(1, border-1, 130), at(1, border+1, 130)))
	r.step(1)
	require.Equal(t, 1, r.stats.Entities)
	news, _ := cell.Append(nil, cell.Header{Run: 1}, cell.Corner{}, []cell.Record{{Entity: game.Entity{ID: world.ID{Serial: 1}, Term: 1}, Destroyed: true}}, 100)
	require.NoError(t, r.nc.Publish("gateway.cell.4.4", news))
	for range 2 * world.Linger {
		r.step(1)
		require.Zero(t, r.stats.Entities)
	}
}

func TestLosingPartOfASplitCellRemovesNothing(t *testing.T) {
	r := newRig(t, broker.Config{MaxPayload: 256}, Config{}).join()
	for i := range 300 {
		r.nodes[0].entities = append(r.nodes[0].entities, at(i, 100+float32(i)/20, 130))
	}
	r.converge(300)
	for _, lost := range []int{0, 3} {
		r.interfere = func(parts []*nats.Msg) []*nats.Msg {
			require.Greater(t, len(parts), 4)
			return slices.Delete(parts, lost, lost+1)
		}
		r.step(2 * world.Linger)
		require.Equal(t, 300, r.stats.Entities)
	}
	require.EqualValues(t, 4*world.Linger, r.stats.Missed)
	r.interfere = nil
	r.step(1)
	r.nodes[0].entities = r.nodes[0].entities[100:]
	r.step(world.Linger + 1)
	require.Equal(t, 200, r.stats.Entities)
	r.converge(200)
	require.EqualValues(t, 100, r.leaves)
}

func TestAStalledGatewayKeepsABoundedBacklogAndExpiresNothing(t *testing.T) {
	r := newRig(t, broker.Config{}, Config{Queue: 16}).join()
	r.nodes[0].entities = []game.Entity{at(1, 100, 130)}
	r.converge(1)
	before := r.stats.Messages
	for range 100 {
		r.nodes[0].entities[0].X += 0.25
		r.publish()
	}
	r.tick(time.Hour)
	require.EqualValues(t, 16, r.stats.Messages-before)
	r.step(1)
	require.EqualValues(t, 100-16, r.stats.Missed)
	_, e := r.served(1)
	require.EqualValues(t, 125, e.X)
	require.Zero(t, r.stats.Expired)
}

func bareMirror(limit int) *mirror {
	schema := game.NewSchema(named("w"))
	server := testbed.Must(replicate.NewServer(schema.Schema, replicate.Config{}))
	return newMirror(server, schema, Config{Expiry: time.Second, EntityLimit: limit}, &Stats{Ticks: 1})
}

func TestMirroringAllocatesNothing(t *testing.T) {
	m, f := bareMirror(10), new(feed)
	records, message := []cell.Record{{Entity: at(1, 1, 1)}, {Entity: at(2, 2, 2)}}, make([]byte, 0, 100)
	require.Zero(t, testing.AllocsPerRun(200, func() {
		m.stats.Ticks++
		records[0].Health++
		message, _ = cell.Append(message[:0], cell.Header{Seq: m.stats.Ticks, Tick: m.stats.Ticks}, f.corner, records, 100)
		m.hear(f, message)
		m.commit()
		m.server.Tick(0)
	}))
	require.Equal(t, 2, m.server.Stats().Entities)
}

// FuzzHear checks that whatever a cell's subject has carried, its true node wins.
func FuzzHear(f *testing.F) {
	const most = math.MaxUint64
	records := []cell.Record{{Entity: at(1, 1, 1)}, {Entity: at(2, 2, 2), Destroyed: true}, {Entity: at(3, 3, 3)}, {Entity: at(4, 4, 4)}}
	records[0].Term = math.MaxUint32
	plain, _ := cell.Append(nil, cell.Header{Run: 1, Seq: 1}, cell.Corner{}, records, 200)
	future, _ := cell.Append(nil, cell.Header{Run: most, Seq: most, Tick: most}, cell.Corner{}, records, 200)
	f.Add(plain, future)
	f.Add(future, plain[:9])
	f.Add(plain, cell.Effect{At: world.ID{Serial: 1}}.Append(nil))
	f.Fuzz(func(t *testing.T, a, b []byte) {
		m, feed := bareMirror(3), new(feed)
		for tick := range uint64(2 * world.TickRate) {
			message, _ := cell.Append(nil, cell.Header{Run: 1, Seq: tick, Tick: tick}, feed.corner, []cell.Record{{Entity: at(1, 9, 9)}}, 100)
			if tick < 2 {
				message = [][]byte{a, b}[tick]
			}
			m.stats.Ticks++
			m.hear(feed, message)
			m.commit()
			m.server.Tick(0)
			require.LessOrEqual(t, len(m.byID), 3)
		}
		require.Equal(t, 1, m.server.Stats().Entities)
		got, _ := m.kind.Value(m.server, m.byID[world.ID{Serial: 1}].key)
		require.Equal(t, at(1, 9, 9), got)
	})
}
