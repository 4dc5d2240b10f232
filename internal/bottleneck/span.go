package bottleneck

import (
	"slices"
	"time"
)

// Span is what happened over a time.
type Span struct {
	Length  time.Duration
	Bits    []int64         // that reached each client, with the overhead
	Updates uint64          // applied by all clients
	Waits   []time.Duration // how long each packet sent had to queue, in rising order
	Digest  uint32          // of the packets sent
}

// Rate returns the bits a second that reached a client.
func (s *Span) Rate(client int) float64 { return float64(s.Bits[client]) / s.Length.Seconds() }

// Wait returns the longest wait among the given percentage of packets that waited least.
func (s *Span) Wait(percent int) time.Duration {
	if len(s.Waits) == 0 {
		return 0
	}
	return s.Waits[(len(s.Waits)*percent+99)/100-1]
}

// Add takes in a later span with the same clients. The digest is left as it was.
func (s *Span) Add(later *Span) {
	s.Length, s.Updates, s.Waits = s.Length+later.Length, s.Updates+later.Updates, append(s.Waits, later.Waits...)
	slices.Sort(s.Waits)
	for i, bits := range later.Bits {
		s.Bits[i] += bits
	}
}
