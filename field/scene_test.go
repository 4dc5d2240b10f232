package field_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/earshot-go/earshot/field"
)

type xorshift uint64

// next returns a value from -1 to 1.
func (s *xorshift) next() float32 {
	*s ^= *s << 13
	*s ^= *s >> 7
	*s ^= *s << 17
	return float32(*s>>11)/(1<<53)*2 - 1
}

func score(t *testing.T, strategy field.Strategy, points []field.Point, observers int, width, radius float32) (sum field.Counts) {
	g := field.New(width, strategy)
	g.Rebuild(points)
	for _, eye := range points[:observers] {
		sum.Merge(g.Measure(eye, radius))
	}
	assert.Zero(t, sum.Missed)
	return sum
}

func TestAFlatGridOverSendsInOpenVolume(t *testing.T) {
	returned := func(strategy field.Strategy, height float32) float64 {
		rng, ships := xorshift(0x9E3779B97F4A7C15), make([]field.Point, 2000)
		for i := range ships {
			ships[i] = field.Point{X: rng.next() * 400, Y: rng.next() * height, Z: rng.next() * 400}
		}
		return float64(score(t, strategy, ships, 200, 60, 80).Returned) / 200
	}
	assert.InDelta(t, 59.35, returned(field.Flat, 400), 0.0051)
	assert.InDelta(t, 8.41, returned(field.FlatBand, 400), 0.0051)
	assert.InDelta(t, 1, returned(field.Flat, 2)/returned(field.FlatBand, 2), 0.005)
}

func TestAHeightBandExaminesEveryFloorOfATower(t *testing.T) {
	tower := func(strategy field.Strategy, floors int) field.Counts {
		rng, people := xorshift(0x2545F4914F6CDD1D), make([]field.Point, 720)
		for i := range people {
			people[i] = field.Point{X: rng.next() * 14, Y: float32(i/(720/floors)) * 5, Z: rng.next() * 14}
		}
		return score(t, strategy, people, 120, 10, 30)
	}
	band, volume := tower(field.FlatBand, 24), tower(field.Volume, 24)
	t.Logf("band %+v, volume %+v", band, volume)
	assert.Equal(t, band.Returned, volume.Returned)
	assert.InDelta(t, 2.7, float64(band.Examined)/float64(volume.Examined), 0.05)
	assert.InDelta(t, 0.72, 1-float64(band.Returned)/float64(band.Examined), 0.005)
	assert.Equal(t, tower(field.FlatBand, 1), tower(field.Volume, 1))
}
