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
// a perfect link. Each duration may be at most 24 hours. The lengths of stalls
// and outages, and the times between them, are uniform from a half to one and a
// half of their means. [LinkPreset] has settings for some common networks.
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
	// OutageEvery is the mean time between outages, which lose every packet.
	// Unlike a burst, an outage lasts no longer for a sender that slows down.
	// Zero means none.
	OutageEvery time.Duration
	// OutageLength is an outage's mean length. The default is 100 ms.
	OutageLength time.Duration
	// DuplicatePercent is the chance, 0 to 100, that a surviving packet arrives
	// twice. The copy has its own jitter and uses no bandwidth.
	DuplicatePercent float64

	// BitsPerSecond caps the bandwidth: packets queue, and each starts its
	// latency once its last bit has left. Zero means no cap. It needs a link
	// that knows sizes: see [NewByteLink] and [NewSizedLink].
	BitsPerSecond int
	// OverheadBytes is added to each packet's size for BitsPerSecond and
	// QueueBytes: 28 for UDP over IPv4. It is at most 65,535.
	OverheadBytes int
	// QueueBytes is the size of the queue in which packets wait for bandwidth
	// or for the end of a stall. A packet that does not fit is dropped, unless
	// the queue is empty. Zero means no limit. It needs a link that knows sizes.
	QueueBytes int
	// MaxBacklog is the longest that a packet may queue for bandwidth, not
	// counting stalls; one that would wait longer is dropped. The default is one
	// second, or no limit if QueueBytes is set.
	MaxBacklog time.Duration
	// StallEvery is the mean time between stalls, in which the link holds its
	// packets, to deliver them afterwards. Zero means none. See also [Link.Stall].
	StallEvery time.Duration
	// StallLength is a stall's mean length. The default is 100 ms.
	StallLength time.Duration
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
		checkRange("OutageEvery", c.OutageEvery, 0, maxLinkDelay, delays),
		checkRange("OutageLength", c.OutageLength, 0, maxLinkDelay, delays),
		checkRange("DuplicatePercent", c.DuplicatePercent, 0, 100, percents),
		checkRange("BitsPerSecond", c.BitsPerSecond, 0, math.MaxInt, "0 or more"),
		checkRange("OverheadBytes", c.OverheadBytes, 0, math.MaxUint16, "from 0 to 65535"),
		checkRange("QueueBytes", c.QueueBytes, 0, math.MaxInt, "0 or more"),
		checkRange("MaxBacklog", c.MaxBacklog, 0, maxLinkDelay, delays),
		checkRange("StallEvery", c.StallEvery, 0, maxLinkDelay, delays),
		checkRange("StallLength", c.StallLength, 0, maxLinkDelay, delays),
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
