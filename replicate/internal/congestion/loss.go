package congestion

const (
	// lossMemory is over about how many packets the usual loss is averaged.
	lossMemory = 128
	// longestRun is the most losses that count from one report, so that an outage
	// is not taken for a limit.
	longestRun = 8
	// mostExcess is the most that one report adds to the excess, for the same reason.
	mostExcess = 2
	// openTolerance is the loss that passes for chance on a path with no known limit.
	openTolerance = 0.7
	// lossMargin is how far above the usual it passes on a path with one.
	lossMargin = 0.15
	// starvedAfter is how many large packets in a row are not lost by chance.
	starvedAfter = 16
	// sizeMemory is over about how many reports the size of what arrives is averaged.
	sizeMemory = 8
)

// lossFilter tells loss that is more than usual from chance, by a cumulative sum.
type lossFilter struct {
	usual   float64 // the share lost while nothing queues
	seen    int     // packets behind that figure, up to lossMemory
	excused float64 // a share that sending less did not lower
	excess  float64 // losses beyond those tolerated, in packets
}

// observe takes a report. It is calm if the path seems to be under its limit.
func (f *lossFilter) observe(r *Report, binding, calm bool) {
	lost := min(r.Lost, longestRun)
	packets := lost + r.Arrived
	tolerated := max(f.usual, f.excused) + lossMargin
	if !binding {
		tolerated = max(openTolerance, f.excused+lossMargin)
	}
	f.excess = max(0, f.excess+min(float64(lost)-float64(tolerated*float64(packets)), mostExcess))
	if calm && packets > 0 {
		f.seen = min(f.seen+packets, lossMemory)
		f.usual += (float64(lost) - float64(f.usual*float64(packets))) / float64(max(f.seen, packets))
	}
}

// excessive reports more loss than chance explains. Chance varies more where it loses more.
func (f *lossFilter) excessive() bool { return f.excess > 5+float64(12*min(f.usual, 0.5)) }

// settle takes the share that was lost at a lower rate, and whether that was a cure.
func (f *lossFilter) settle(share float64, cured bool) {
	*f = lossFilter{usual: share, seen: lossMemory / 4}
	if !cured {
		f.excused = share
	}
}

// sizeFilter notices that large packets are all lost while small ones arrive. Small
// ones that overfill a short queue leave no room in it, with little loss or delay of
// their own.
type sizeFilter struct {
	usual  int64 // the mean bits in a packet that arrives
	losses int   // reports of a lost packet well above that, since one as large arrived
	least  int64 // the bits in the smallest of those
}

func (f *sizeFilter) observe(r *Report) {
	if r.Arrived == 0 {
		return
	}
	f.usual += (r.ArrivedBits/int64(r.Arrived) - f.usual) / sizeMemory
	if r.LargestLost > f.usual*3/2 {
		if f.losses == 0 || r.LargestLost < f.least {
			f.least = r.LargestLost
		}
		f.losses++
	}
	if r.LargestArrived >= f.least {
		f.losses = 0
	}
}

func (f *sizeFilter) starved() bool { return f.losses >= starvedAfter }
