package replicate

import (
	"math/bits"
	"time"
)

// window is how many packets a stream remembers. Packet n has bit n%window in
// every mask. Fewer than that are ever unacknowledged, so an acknowledgement
// always settles the fate of every packet up to the one it names: a replica
// refuses a packet older than its newest, and reports all that it applied.
const window = 64

// probeEvery is how often a stream with a full window repeats its last packet.
const probeEvery = 200 * time.Millisecond

// stream numbers a viewer's packets, from 1, and tracks which ones arrived.
type stream struct {
	epoch    uint32
	reliable bool

	seq       uint64 // the last packet sent
	base      uint64 // the newest known to arrive, on which the next one builds
	confirmed uint64 // the newest acknowledged; base, unless reliable
	news      uint64 // the last packet that said anything
	arrived   uint64 // mask
	flying    uint64 // mask of the packets after base

	ticks  [window]uint64
	bases  [window]uint8 // how far back each packet's base was
	sentAt [window]time.Duration

	lastSent, lastHeard time.Duration
	progressed          uint64 // the tick after which confirmed last rose
}

func slotOf(seq uint64) uint64 { return 1 << (seq % window) }

// open reports whether the next packet may carry news. The window's last place
// is kept for an empty packet that can be repeated until the client answers.
func (s *stream) open() bool { return s.seq-s.confirmed < window-2 }

func (s *stream) probing() bool { return s.seq-s.confirmed == window-1 }

// sent records the next packet.
func (s *stream) sent(tick uint64, now time.Duration, news bool) {
	s.seq++
	i := s.seq % window
	s.ticks[i], s.bases[i], s.sentAt[i] = tick, uint8(s.seq-s.base), now
	s.arrived &^= 1 << i
	s.flying |= 1 << i
	if news || s.base == 0 {
		s.news = s.seq
	}
	if s.seq == 1 {
		s.lastHeard = now
	}
	if s.reliable {
		s.settle(s.seq, 0)
	}
}

// settle records that newest arrived, and that of the packets between the base
// and it, newest-1-i did if bit i of earlier is set.
func (s *stream) settle(newest, earlier uint64) {
	for seq, got := newest, earlier<<1|1; seq > s.base; seq, got = seq-1, got>>1 {
		s.flying &^= slotOf(seq)
		s.arrived |= got & 1 << (seq % window)
	}
	s.base = newest
}

// byAge turns a mask so that its top bit is the last packet sent.
func (s *stream) byAge(mask uint64) uint64 { return bits.RotateLeft64(mask, int(^s.seq%window)) }

// tickAt returns the tick of the packet sent age packets before the last.
func (s *stream) tickAt(age int) uint64 { return s.ticks[(s.seq-uint64(age))%window] }

// delivery tracks something that is sent again if its packet is lost.
type delivery struct {
	sentIn uint64 // 0 while it waits to be sent
	done   bool
}

func (d *delivery) due() bool { return !d.done && d.sentIn == 0 }

// settle must follow every stream.settle.
func (d *delivery) settle(s *stream) {
	if d.sentIn != 0 && d.sentIn <= s.base {
		*d = delivery{done: s.arrived&slotOf(d.sentIn) != 0}
	}
}
