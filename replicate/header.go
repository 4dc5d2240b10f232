package replicate

import (
	"fmt"
	"time"

	"github.com/earshot-go/earshot/wire"
)

func writePreamble(w *wire.Writer, upstream bool, epoch uint32, seq uint64) {
	w.Bits(formatVersion, versionBits)
	w.Bool(upstream)
	w.Bits(uint64(epoch), lowBits)
	w.Bits(seq, lowBits)
}

func readPreamble(r *reader, upstream bool) (epoch, seq uint16, err error) {
	if version := r.Bits(versionBits); version != formatVersion && r.ok() {
		return 0, 0, fmt.Errorf("%w: %d, want %d", ErrVersion, version, formatVersion)
	}
	if r.Bool() != upstream {
		r.fail("it is going the wrong way")
	}
	epoch, seq = uint16(r.Bits(lowBits)), uint16(r.Bits(lowBits))
	return epoch, seq, r.err()
}

// greeting is what a replica must learn before it can read a stream.
type greeting struct {
	epoch       uint32
	schema      uint32
	interval    time.Duration
	history     uint64
	packetBytes int
}

// writeHeader writes up to the input status, for the next packet or a repeat of the last.
func (v *Viewer) writeHeader(w *wire.Writer, seq, tick uint64) {
	s, st := v.server, &v.stream
	writePreamble(w, false, st.epoch, seq)
	w.Bool(st.base == 0)
	if st.base != 0 {
		back := seq - st.base
		w.Golomb(back-1, baseOrder)
		w.Golomb(tick-st.ticks[st.base%window]-back, 0)
		return
	}
	w.Bits(uint64(st.epoch>>lowBits), lowBits)
	w.Bits(uint64(s.catalog.hash), 32)
	w.Bits(uint64(s.cfg.interval()), intervalBits)
	w.Bits(uint64(s.cfg.History-1), 6)
	w.Bits(uint64(s.packetBits()/8), lowBits)
	w.Bits(tick, tickBits)
}

// header is a packet's start, as a replica reads it.
type header struct {
	greeting
	restart         bool // the packet begins a new stream
	seq, base, tick uint64
}

func (p *Replica) readHeader(r *reader) (h header, err error) {
	epoch, seq, err := readPreamble(r, false)
	if err != nil {
		return h, err
	}
	if r.Bool() {
		return p.readGreeting(r, epoch, seq)
	}
	back, skipped := r.count(baseOrder, window-2)+1, r.count(0, 1<<tickBits)
	ahead := int16(seq - uint16(p.seq))
	if err := r.err(); err != nil {
		return h, err
	}
	if p.seq == 0 || epoch != uint16(p.epoch) || ahead <= 0 {
		return h, ErrStale
	}
	h.greeting, h.seq = p.greeting, p.seq+uint64(ahead)
	h.base = h.seq - back
	if h.base < p.base || h.base > p.seq || !p.applied.Contains(h.base) {
		r.fail("it builds on a packet that was never applied")
	}
	if h.tick = p.ticks[h.base%window] + back + skipped; h.tick <= p.tick || h.tick>>tickBits != 0 {
		r.fail("its tick is out of order")
	}
	return h, r.err()
}

func (p *Replica) readGreeting(r *reader, epoch, seq uint16) (h header, err error) {
	h.epoch = uint32(r.Bits(lowBits))<<lowBits | uint32(epoch)
	h.schema = uint32(r.Bits(32))
	h.interval = time.Duration(r.Bits(intervalBits))
	h.history = r.Bits(6) + 1
	h.packetBytes = int(r.Bits(lowBits))
	h.seq, h.tick = uint64(seq), r.Bits(tickBits)
	h.restart = p.seq == 0 || int32(h.epoch-p.epoch) > 0
	if h.seq == 0 || h.seq >= window || h.tick == 0 || h.interval < time.Millisecond || h.interval > time.Second {
		r.fail("its greeting is out of range")
	}
	switch {
	case !r.ok():
	case h.schema != p.catalog.hash:
		return h, fmt.Errorf("%w: the server's is %08x and this one is %08x", ErrSchema, h.schema, p.catalog.hash)
	case h.restart:
	case h.epoch != p.epoch || h.seq <= p.seq:
		return h, ErrStale
	case h.greeting != p.greeting || p.base != 0 || h.tick <= p.tick:
		r.fail("its greeting is out of order")
	}
	return h, r.err()
}
