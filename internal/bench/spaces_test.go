//go:build !released

package bench

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/earshot-go/earshot/replicate"
)

const (
	rooms          = 100
	roomEntities   = 100
	roomViewers    = 5
	roomSide       = 60   // so that a viewer sees all of its room
	roomsApart     = 1024 // when spread out
	roomsAlongSide = 10
)

// roomWorld is 100 rooms of circling entities, whose viewers have real replicas on perfect
// links. The rooms are either spaces at the same coordinates, or spread out in one space.
type roomWorld struct {
	*stillWorld
	keys     []replicate.Key
	centres  []prop
	next     []prop
	viewers  []*replicate.Viewer
	replicas []*replicate.Replica
	packets  [][]byte // by viewer
	acks     [][]byte
}

func newRoomWorld(spaces bool) *roomWorld {
	w := &roomWorld{stillWorld: newStillWorld(2, roomsApart*roomsAlongSide)}
	rng := rand.New(rand.NewPCG(3, 4))
	for room := range rooms {
		for i := range roomEntities {
			at := prop{X: 10 + rng.Float32()*roomSide, Z: 10 + rng.Float32()*roomSide, Health: 100}
			if !spaces {
				at.X, at.Z = at.X+float32(room%roomsAlongSide*roomsApart), at.Z+float32(room/roomsAlongSide*roomsApart)
			}
			key := must(w.props.Spawn(w.server, at))
			if spaces {
				check(w.server.SetSpace(key, replicate.Space(1+room)))
			}
			w.keys, w.centres, w.next = append(w.keys, key), append(w.centres, at), append(w.next, at)
			if i < roomViewers {
				w.addViewer(key)
			}
		}
	}
	return w
}

func (w *roomWorld) addViewer(follows replicate.Key) {
	v := must(w.server.AddViewer(replicate.ViewerConfig{Tag: uint64(len(w.viewers))}))
	check(v.Follow(follows))
	w.viewers, w.replicas = append(w.viewers, v), append(w.replicas, must(replicate.NewReplica(w.schema, replicate.ReplicaConfig{})))
	w.packets, w.acks = append(w.packets, nil), append(w.acks, nil)
}

// play runs a tick, and returns how long the server's part took.
func (w *roomWorld) play() time.Duration {
	w.now += time.Second / tickRate
	for i, centre := range w.centres {
		sin, cos := math.Sincos(float64(i) + 2*w.now.Seconds())
		w.next[i].X, w.next[i].Z = centre.X+float32(5*cos), centre.Z+float32(5*sin)
	}
	start := time.Now()
	w.timedTick()
	took := time.Since(start)
	for i, replica := range w.replicas {
		if len(w.packets[i]) > 0 {
			check(replica.Apply(w.packets[i]))
		}
		w.acks[i] = replica.AppendAck(w.acks[i][:0])
	}
	return took
}

func (w *roomWorld) timedTick() {
	for i, v := range w.viewers {
		if len(w.acks[i]) > 0 {
			check(v.Receive(w.acks[i]))
		}
	}
	for i, key := range w.keys {
		check(w.props.Set(w.server, key, w.next[i]))
	}
	w.server.Tick(w.now)
	for i, v := range w.viewers {
		w.packets[i] = must(v.AppendPacket(w.packets[i][:0]))
	}
}

// settle plays until every client has its view, and checks that this is its own room.
func (w *roomWorld) settle(t testing.TB, ticks int) {
	for range ticks {
		w.play()
	}
	for i, v := range w.viewers {
		assert.Equal(t, w.keys[i/roomViewers*roomEntities:][:roomEntities], v.AppendView(nil))
		assert.Equal(t, roomEntities, w.replicas[i].Len())
	}
}

func TestRoomsShowTheSameAsSpacesAndSpreadOut(t *testing.T) {
	newRoomWorld(true).settle(t, 8)
	newRoomWorld(false).settle(t, 8)
}

// BenchmarkSpaces times the server's tick in both worlds by turns.
func BenchmarkSpaces(b *testing.B) {
	spaces, spread := newRoomWorld(true), newRoomWorld(false)
	spaces.settle(b, 80)
	spread.settle(b, 80)
	var inSpaces, spreadOut time.Duration
	for b.Loop() {
		inSpaces += spaces.play()
		spreadOut += spread.play()
	}
	b.ReportMetric(float64(inSpaces)/float64(b.N), "ns/op")
	b.ReportMetric(float64(spreadOut)/float64(b.N), "spread-ns/op")
	b.ReportMetric(float64(inSpaces)/float64(spreadOut), "spaces/spread")
}
