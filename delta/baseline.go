package delta

import (
	"math/bits"
	"slices"
)

// Baseline is the server's end of one client's stream. It numbers the packets
// itself, and does not interpret the keys. It is not safe for concurrent use, but
// separate baselines share nothing.
//
// Its memory follows the set and the unacknowledged changes. Nothing that the
// client sends makes it grow.
type Baseline[K Key] struct {
	// Each packet describes a sent set, which is set less the changes in waiting.
	// All three lists ascend by key.
	set     []K
	waiting []change[K] // not yet sent, with the packet they first waited for
	log     []change[K] // each key's last sent change, if after both acked and floor
	sent    Digest      // of the newest packet's set
	digests []uint64    // of recent packets, by sequence; a power of two long

	seq      uint64 // the newest packet
	acked    uint64 // the newest that the client is known to have applied
	floor    uint64 // the oldest that can be a baseline, as the log goes no further back
	restart  uint64 // the first since the stream last started over
	occupant uint64 // the first sent to this client
	based    bool   // the next packet without a baseline counts as a new rebuild

	config Config
	flow   flow
	counts Stats

	// Scratch for large or unordered input.
	keys   []K
	batch  []change[K]
	stamps []uint64
}

// roomy is a baseline beside the first storage for its short lists. A server walks
// thousands of baselines a tick, and separate allocations would each miss the cache.
type roomy[K Key] struct {
	baseline Baseline[K]
	waiting  [16]change[K]
	log      [64]change[K]
}

// Stats describes a stream since [New] or [Baseline.Reset].
type Stats struct {
	Packets     uint64 // planned
	FullPackets uint64 // those that carried a whole set
	Keys        uint64 // sent, entered plus left
	// Rebuilds counts the times that the stream had no baseline to send against,
	// the start included. More than one means that it is degrading.
	Rebuilds uint64
	// Mismatches counts acknowledgements that showed a wrong or emptied mirror.
	Mismatches uint64
	// Refused counts acknowledgements of packets never sent.
	Refused uint64
	// Acked is the newest packet acknowledged, or zero.
	Acked uint64
	// Unacked is the number of packets planned after Acked.
	Unacked uint64
	// Waiting is the number of changes to the sent set that no packet has carried
	// yet. After a Plan it is zero, unless [Config.MaxKeys] held some back.
	Waiting int
}

// New returns a baseline with an empty set. It panics on a negative or unknown
// value in config.
func New[K Key](config Config) *Baseline[K] {
	config = config.withDefaults()
	r := new(roomy[K])
	b := &r.baseline
	*b = Baseline[K]{
		config:  config,
		set:     make([]K, 0, config.Capacity),
		waiting: r.waiting[:0],
		log:     r.log[:0],
		digests: make([]uint64, 1<<bits.Len(uint(config.History-1))),
	}
	b.Reset()
	return b
}

// Reset starts over for a new client, with an empty set and zero counters.
// Sequence numbers carry on, so a late acknowledgement from the last client
// cannot pass for the new one's.
func (b *Baseline[K]) Reset() {
	b.Rebuild()
	b.set = b.set[:0]
	b.occupant, b.acked = b.seq+1, 0
	b.flow, b.counts = flow{answered: b.seq}, Stats{}
}

// Rebuild keeps the set but forgets what the client holds, so that whole sets are
// sent until one is acknowledged.
func (b *Baseline[K]) Rebuild() {
	b.restart, b.floor, b.based = b.seq+1, b.seq+1, true
	b.waiting, b.log = b.waiting[:0], b.log[:0]
}

// SetPolicy changes the policy of a live stream, and calls [Baseline.Rebuild]. It
// panics on an unknown policy.
func (b *Baseline[K]) SetPolicy(policy Policy) {
	config := b.config
	config.Policy = policy
	b.config = config.withDefaults()
	b.Rebuild()
}

// Policy returns the policy in force.
func (b *Baseline[K]) Policy() Policy { return b.config.Policy }

// Len returns the size of the set.
func (b *Baseline[K]) Len() int { return len(b.set) }

// Contains reports whether key is in the set.
func (b *Baseline[K]) Contains(key K) bool {
	_, found := slices.BinarySearch(b.set, key)
	return found
}

// Stats returns the stream's counters.
func (b *Baseline[K]) Stats() Stats {
	s := b.counts
	s.Acked, s.Unacked, s.Waiting = b.acked, b.seq-max(b.acked, b.occupant-1), len(b.waiting)
	return s
}

// restarting reports whether the next packet is the first of a rebuild. Until it
// is planned there is no sent set, so no change needs recording.
func (b *Baseline[K]) restarting() bool { return b.seq < b.restart }
