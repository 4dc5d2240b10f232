package congestion

import "time"

const (
	// groupSpan is the least time over which acknowledgements make one sample.
	groupSpan = 60 * time.Millisecond
	// rateSpan is over how long a rate of delivery is measured.
	rateSpan = 600 * time.Millisecond
	// stallGap is a time between samples that may hide a stall or an idle spell.
	stallGap = 200 * time.Millisecond
	// kept is how many samples cover rateSpan.
	kept = 12
)

// sample sums up a group of acknowledgements.
type sample struct {
	trip          time.Duration // the least, so that a packet held up by chance counts for nothing
	sent, acked   time.Duration // of the group's last packet
	arrived, lost int64         // bits
	packets       int
	queued        bool // the path was found to have a queue
}

// history groups reports into samples, and keeps the newest few.
type history struct {
	samples [kept]sample
	count   uint64
	open    sample
	timed   bool          // open has a round trip
	closed  time.Duration // when the newest sample was
}

// add takes a report, and says whether it completes a sample.
func (h *history) add(r *Report, now time.Duration) bool {
	s := &h.open
	s.arrived, s.lost, s.packets = s.arrived+r.ArrivedBits, s.lost+r.LostBits, s.packets+r.Arrived+r.Lost
	if r.Timed {
		if !h.timed || r.RoundTrip < s.trip {
			s.trip = r.RoundTrip
		}
		s.sent, s.acked, h.timed = r.SentAt, r.SentAt+r.RoundTrip, true
	}
	if !r.Timed || h.count > 0 && now-h.closed < groupSpan {
		return false
	}
	h.samples[h.count%kept] = *s
	h.count, h.open, h.timed, h.closed = h.count+1, sample{}, false, now
	return true
}

// len returns how many samples there are.
func (h *history) len() int { return int(min(h.count, kept)) }

// at returns a sample by its age, or the oldest if there is none so old.
func (h *history) at(age int) *sample {
	return &h.samples[(h.count-1-uint64(min(age, h.len()-1)))%kept]
}

// delivery is the traffic of a stretch of time.
type delivery struct {
	arrived, lost float64 // bits a second
	packet        float64 // the mean bits in one
}

// delivered measures the recent past. One gap far longer than the others is left out,
// as a stall or an idle spell. It is zero until there are two samples.
func (h *history) delivered() delivery {
	var sum, longest stretch
	var second time.Duration
	for age := 0; age+1 < h.len() && (age < 2 || sum.acking < rateSpan); age++ {
		s := h.stretch(age)
		sum.add(s, 1)
		second = max(second, min(s.acking, longest.acking))
		if s.acking > longest.acking {
			longest = s
		}
	}
	if second > 0 && longest.acking > max(stallGap, 5*second/2) {
		sum.add(longest, -1)
	}
	// Acknowledgements may come in a bunch, but nothing arrives faster than it was sent.
	span := max(sum.acking, sum.sending).Seconds()
	if span <= 0 || sum.packets == 0 {
		return delivery{}
	}
	return delivery{float64(sum.arrived) / span, float64(sum.lost) / span, float64(sum.arrived+sum.lost) / float64(sum.packets)}
}

// stretch is some traffic, and the times over which it was sent and acknowledged.
type stretch struct {
	arrived, lost, packets int64
	sending, acking        time.Duration
}

// stretch returns the traffic between a sample and the one before.
func (h *history) stretch(age int) stretch {
	s, before := h.at(age), h.at(age+1)
	return stretch{s.arrived, s.lost, int64(s.packets), s.sent - before.sent, s.acked - before.acked}
}

func (s *stretch) add(t stretch, times int64) {
	s.arrived, s.lost, s.packets = s.arrived+times*t.arrived, s.lost+times*t.lost, s.packets+times*t.packets
	s.sending, s.acking = s.sending+time.Duration(times)*t.sending, s.acking+time.Duration(times)*t.acking
}
