// Package meter measures rates, such as bytes a second, on the caller's clock.
//
//   - Move the clock with [Rate.AdvanceTo] and count with [Rate.Add].
//   - Show [Rate.PerSecond], which follows the last eight seconds, and
//     [Rate.Mean], the size of a typical addition.
//   - Sum up a session with [Rate.Total] and [Rate.LifetimePerSecond].
package meter

import "time"

const (
	bucketCount = 16
	bucketWidth = 500 * time.Millisecond
)

// Rate measures an amount over a sliding window of sixteen half-second buckets,
// aligned to the clock's zero. It measures from its first clock reading, so one
// started late is right at once. The zero value is ready to use.
type Rate struct {
	buckets    [bucketCount]bucket
	head       int // the bucket that holds now
	total      uint64
	first, now time.Duration
	started    bool
}

type bucket struct{ amount, adds uint64 }

// AdvanceTo sets the clock to now. It ignores a reading earlier than the last, and
// reports false; if it was the last that was wrong, call [Rate.Reset].
func (r *Rate) AdvanceTo(now time.Duration) bool {
	if !r.started {
		r.first, r.now, r.started = now, now, true
	}
	if now < r.now {
		return false
	}
	from, _ := locate(r.now)
	to, _ := locate(now)
	for range min(to-from, bucketCount) {
		r.head = (r.head + 1) % bucketCount
		r.buckets[r.head] = bucket{}
	}
	r.now = now
	return true
}

// Add counts amount at the latest clock reading, or at the first if there has
// been none yet.
func (r *Rate) Add(amount uint64) {
	r.buckets[r.head].amount += amount
	r.buckets[r.head].adds++
	r.total += amount
}

// PerSecond returns the rate over the window, or zero until time has passed.
func (r *Rate) PerSecond() float64 {
	_, into := locate(r.now)
	span := (bucketCount-1)*bucketWidth + into
	return ratio(r.window().amount, min(span.Seconds(), r.age()))
}

// Mean returns the average addition in the window, or zero if there is none.
func (r *Rate) Mean() float64 {
	w := r.window()
	return ratio(w.amount, float64(w.adds))
}

// LifetimePerSecond returns the rate since the first clock reading, or zero until
// time has passed. It lags ever further behind a change, so display PerSecond.
func (r *Rate) LifetimePerSecond() float64 { return ratio(r.total, r.age()) }

// Total returns the sum of everything added.
func (r *Rate) Total() uint64 { return r.total }

// Reset forgets the counts and the clock.
func (r *Rate) Reset() { *r = Rate{} }

func (r *Rate) window() (sum bucket) {
	for _, b := range r.buckets {
		sum.amount += b.amount
		sum.adds += b.adds
	}
	return sum
}

// age returns the seconds since the first reading. The difference is unsigned
// because it may exceed the largest Duration.
func (r *Rate) age() float64 { return float64(uint64(r.now-r.first)) / float64(time.Second) }

// locate returns the number of t's bucket, and how far into it t lies.
func locate(t time.Duration) (int64, time.Duration) {
	number, into := int64(t/bucketWidth), t%bucketWidth
	if into < 0 {
		return number - 1, into + bucketWidth
	}
	return number, into
}

func ratio(amount uint64, per float64) float64 {
	if per == 0 {
		return 0
	}
	return float64(amount) / per
}
