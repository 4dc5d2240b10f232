package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate"
)

// frame is one operation. It returns how many players were drawn.
func frame(tb testing.TB, replica *replicate.Replica, packet []byte) (drawn int) {
	if err := replica.Apply(packet); err != nil {
		tb.Fatal(err)
	}
	replica.Advance(interval)
	for _, p := range players.Drawn(replica) {
		if p.Name != "" {
			drawn++
		}
	}
	return drawn
}

func warm(tb testing.TB, replica *replicate.Replica, packets [][]byte) {
	replica.Reset()
	for _, packet := range packets[:warmUp] {
		frame(tb, replica, packet)
	}
}

func setUp(tb testing.TB) (*replicate.Replica, [][]byte) {
	packets, err := record()
	require.NoError(tb, err)
	replica, err := replicate.NewReplica(schema, replicate.ReplicaConfig{})
	require.NoError(tb, err)
	return replica, packets
}

func TestEveryTimedPacketUpdatesEveryPlayer(t *testing.T) {
	if testing.Short() {
		t.Skip("it plays the whole workload")
	}
	replica, packets := setUp(t)
	warm(t, replica, packets)
	require.Len(t, packets, warmUp+timed)
	for _, packet := range packets[warmUp:] {
		before := replica.Stats().Updates
		require.Equal(t, population, frame(t, replica, packet))
		require.EqualValues(t, population, replica.Stats().Updates-before)
		require.Less(t, replica.Instant().Tick, float64(replica.Tick()))
	}
}

func BenchmarkApplyAndDraw(b *testing.B) {
	replica, packets := setUp(b)
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		if i%timed == 0 {
			b.StopTimer()
			warm(b, replica, packets)
			b.StartTimer()
		}
		frame(b, replica, packets[warmUp+i%timed])
	}
}
