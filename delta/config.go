package delta

import (
	"fmt"
	"time"
)

// Policy says what a [Baseline] assumes of the link.
type Policy uint8

const (
	// AckRecovery repeats each change until it is acknowledged, so any packet may
	// be lost. Until the first acknowledgement it sends whole sets.
	AckRecovery Policy = iota
	// Naive sends each change once and needs no acknowledgements. It is exact, and
	// cheapest, on a reliable ordered transport; it never recovers from a loss.
	Naive
)

// String returns the policy's name.
func (p Policy) String() string {
	if p > Naive {
		return fmt.Sprintf("Policy(%d)", uint8(p))
	}
	return [...]string{"ack recovery", "naive"}[p]
}

// Config configures a [Baseline]. Zero fields mean defaults.
type Config struct {
	// Policy defaults to [AckRecovery].
	Policy Policy
	// History is how many packets an unacknowledged change is remembered for;
	// after that, whole sets are sent until a recent one is acknowledged. Cover the
	// longest round trip. The default is 64 and the most is 65,536.
	History int
	// MaxKeys caps the keys in a packet, entered plus left; the default is no cap.
	// Changes that do not fit wait their turn, oldest first. Under [AckRecovery]
	// that lets through MaxKeys changes each round trip, none is forgotten however
	// old, and a rebuild starts the client again from its first MaxKeys keys.
	// [KeysThatFit] turns a size in bytes into a cap.
	MaxKeys int
	// Capacity is the size of set to make room for at the start.
	Capacity int
	// StallAfter is how long a client may leave packets unanswered before
	// [Baseline.ShouldSend] throttles it. The default is never.
	StallAfter time.Duration
	// ProbeEvery is the time between packets to a stalled client. The default is
	// one second.
	ProbeEvery time.Duration
}

// withDefaults fills in the zero fields, and panics on a bad one.
func (c Config) withDefaults() Config {
	require := func(ok bool, what string) {
		if !ok {
			panic("delta: " + what)
		}
	}
	require(c.Policy <= Naive, "Policy is unknown")
	require(c.History >= 0 && c.History <= 1<<16, "History must be from 0 to 65,536")
	require(c.MaxKeys >= 0, "MaxKeys must not be negative")
	require(c.Capacity >= 0, "Capacity must not be negative")
	require(c.StallAfter >= 0, "StallAfter must not be negative")
	require(c.ProbeEvery >= 0, "ProbeEvery must not be negative")
	if c.History == 0 {
		c.History = 64
	}
	if c.ProbeEvery == 0 {
		c.ProbeEvery = time.Second
	}
	return c
}
