package clientutils

import (
	"math"
	"time"
)

// must panics on a programmer's error.
func must(ok bool, problem string) {
	if !ok {
		panic("clientutils: " + problem)
	}
}

// duration rounds nanoseconds to a Duration. It saturates at about 146 years,
// and turns NaN into zero.
func duration(nanos float64) time.Duration {
	if math.IsNaN(nanos) {
		return 0
	}
	return time.Duration(math.Round(min(max(nanos, -1<<62), 1<<62)))
}

// gap returns a - b in nanoseconds, without overflow.
func gap(a, b time.Duration) float64 {
	if (a < 0) == (b < 0) {
		return float64(a - b)
	}
	return float64(a) - float64(b)
}

// toward moves from by the given share of the way to to. The conversion stops
// the product from being fused, so that every platform gives the same answer.
func toward(from, to, share float64) float64 {
	return from + float64((to-from)*share)
}

// isShare reports whether v is from 0 to 1, which NaN is not.
func isShare[F float32 | float64](v F) bool { return v >= 0 && v <= 1 }

// isSize reports whether v is finite and not negative.
func isSize(v float32) bool { return v >= 0 && v <= math.MaxFloat32 }

// kept returns what is left after dt of something that keeps the share retain
// in each 60 Hz frame.
func kept(retain float32, dt time.Duration) float32 {
	return float32(math.Pow(float64(retain), 60*max(dt, 0).Seconds()))
}
