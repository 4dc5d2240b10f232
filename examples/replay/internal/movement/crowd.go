package movement

import (
	"math"
	"math/rand/v2"
	"strconv"
)

// The synthetic crowd's square, in metres, and its timetable, in seconds.
const (
	squareWidth, squareDepth = 160, 100
	crowdSeconds             = 30
	crowdAtStart, crowdLater = 700, 300
	stride                   = 0.25
)

// Crowd returns half a minute of 1,000 people in a square. They walk or run
// between stalls, stand about, arrive and leave, and face the way that they go.
func Crowd(seed uint64) *Log {
	rng := rand.New(rand.NewPCG(seed, 1))
	anywhere := func() Point { return Point{X: rng.Float64() * squareWidth, Y: rng.Float64() * squareDepth} }
	stalls := make([]Point, 12)
	for i := range stalls {
		stalls[i] = anywhere()
	}
	log := &Log{HasYaw: true}
	for i := range crowdAtStart + crowdLater {
		start, end := 0.0, float64(crowdSeconds)
		if i >= crowdAtStart {
			start = stride * float64(1+rng.IntN(crowdSeconds/stride-1))
		}
		if rng.IntN(3) == 0 {
			end = min(end, start+5+rng.Float64()*25)
		}
		log.Tracks = append(log.Tracks, Track{strconv.Itoa(i + 1), wander(rng, anywhere(), stalls, start, end)})
	}
	log.arrange()
	return log
}

func wander(rng *rand.Rand, at Point, stalls []Point, start, end float64) (samples []Sample) {
	goal := stalls[rng.IntN(len(stalls))]
	speed, heading, resume := 1+rng.Float64(), rng.Float64()*2*math.Pi, 0.0
	if rng.IntN(10) == 0 {
		speed *= 3
	}
	for t := start; t <= end; t += stride {
		samples = append(samples, Sample{Time: t, Point: at, Facing: Facing{Yaw: heading * 180 / math.Pi}})
		switch {
		case t < resume:
		case at.Distance(goal) < 4 || rng.IntN(100) == 0:
			goal, resume = stalls[rng.IntN(len(stalls))], t+2+rng.Float64()*8
		default:
			turn := math.Remainder(math.Atan2(goal.Y-at.Y, goal.X-at.X)-heading, 2*math.Pi)
			heading += turn/4 + (rng.Float64()-0.5)/3
			at.X += speed * stride * math.Cos(heading)
			at.Y += speed * stride * math.Sin(heading)
		}
	}
	return samples
}
