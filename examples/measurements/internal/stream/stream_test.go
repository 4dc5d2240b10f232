package stream

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/measurements/internal/yard"
	"github.com/earshot-go/earshot/wire"
)

func TestRecordSizes(t *testing.T) {
	body := yard.Body{Position: yard.Vec{X: -3, Y: 1, Z: 40}, Rotation: wire.Quat{X: 0.6, W: 0.8}, Velocity: yard.Vec{X: 2}}
	resting := Quantize(body)
	body.Awake = true
	awake := Quantize(body)
	for _, c := range []struct {
		record Record
		base   *Record
		bits   int
	}{{resting, nil, 77}, {awake, nil, 110}, {awake, &awake, 1}, {resting, &awake, 28}} {
		var w wire.Writer
		c.record.write(&w, c.base)
		assert.Equal(t, c.bits, w.Len())
		var rd wire.Reader
		rd.Reset(w.Bytes())
		assert.Equal(t, c.record, readRecord(&rd, c.base))
		require.NoError(t, rd.Err())
	}
}

func TestTheScoreCatchesAWrongClient(t *testing.T) {
	world := NewWorld(yard.Simulate(yard.Start + yard.TickRate))
	_, err := world.Run(SentDelta, 0)
	require.NoError(t, err)
	_, err = world.Run(SentDelta, 10)
	require.ErrorContains(t, err, "but it was sent as", "a delta from the last sent cannot survive loss")
	_, err = world.Run(Absolute, 100)
	require.ErrorContains(t, err, "the client lacks body")
}
