package clientutils

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"
)

// ErrLinkConfig is wrapped by every error that reports a bad [LinkConfig].
var ErrLinkConfig = errors.New("clientutils: invalid link config")

// maxLinkDelay keeps sums of arrival times far from overflow.
const maxLinkDelay = 24 * time.Hour

// LinkConfig describes one direction of a simulated network. The zero value is
// a perfect link. Each duration may be at most 24 hours.
type LinkConfig struct {
	// Latency is the least time that a packet takes, one way.
	Latency time.Duration
	// Jitter adds a uniform delay from zero to Jitter to each packet: whole
	// milliseconds if Jitter is a whole number of them, otherwise nanoseconds.
	Jitter time.Duration
	// Reorder lets a packet overtake earlier ones, as jitter makes UDP do.
	// Without it a packet waits for those before it, as on TCP.
	Reorder bool

	// LossPercent is each packet's independent chance of loss, 0 to 100.
	LossPercent float64
	// BurstPercent is the chance, 0 to 100, that a packet outside a burst
	// starts one. Every packet in a burst is lost.
	BurstPercent float64
	// BurstLength is the mean number of packets in a burst, at least 1.
	// The default is 4.
	BurstLength float64
	// DuplicatePercent is the chance, 0 to 100, that a surviving packet arrives
	// twice. The copy has its own jitter and uses no bandwidth.
	DuplicatePercent float64

	// BitsPerSecond caps the bandwidth: packets queue, and each starts its
	// latency once its last bit has left. Zero means no cap. It needs a link
	// that knows sizes: see [NewByteLink] and [NewSizedLink].
	BitsPerSecond int
	// MaxBacklog is the longest that a packet may queue for bandwidth; one that
	// would wait longer is dropped. The default is one second.
	MaxBacklog time.Duration
	// MaxPacketBytes drops larger packets. Zero means no limit. Like
	// BitsPerSecond, it needs a link that knows sizes.
	MaxPacketBytes int
	// MaxInFlight is the most packets that the link holds; more are dropped.
	// The default is 65,536.
	MaxInFlight int
}

// Validate returns an error that wraps [ErrLinkConfig] and names the first
// field out of range, or nil.
func (c LinkConfig) Validate() error {
	const delays, percents = "from 0 to 24h", "from 0 to 100"
	return cmp.Or(
		checkRange("Latency", c.Latency, 0, maxLinkDelay, delays),
		checkRange("Jitter", c.Jitter, 0, maxLinkDelay, delays),
		checkRange("LossPercent", c.LossPercent, 0, 100, percents),
		checkRange("BurstPercent", c.BurstPercent, 0, 100, percents),
		checkRange("BurstLength", cmp.Or(c.BurstLength, 1), 1, math.MaxFloat64, "at least 1"),
		checkRange("DuplicatePercent", c.DuplicatePercent, 0, 100, percents),
		checkRange("BitsPerSecond", c.BitsPerSecond, 0, math.MaxInt, "0 or more"),
		checkRange("MaxBacklog", c.MaxBacklog, 0, maxLinkDelay, delays),
		checkRange("MaxPacketBytes", c.MaxPacketBytes, 0, math.MaxInt, "0 or more"),
		checkRange("MaxInFlight", c.MaxInFlight, 0, math.MaxInt, "0 or more"),
	)
}

func checkRange[T cmp.Ordered](field string, v, lo, hi T, want string) error {
	if v >= lo && v <= hi {
		return nil
	}
	return fmt.Errorf("%w: %s is %v, want %s", ErrLinkConfig, field, v, want)
}
