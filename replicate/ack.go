package replicate

// A packet to the server is a preamble that names the newest packet applied, a
// flag for each packet between that one and its base, and recent inputs.

import (
	"fmt"

	"github.com/earshot-go/earshot/wire"
)

// maxAckBits bounds an acknowledgement less its inputs.
const maxAckBits = preambleBits + 13 + window + 13 + 2*64

// AppendAck appends the client's packet for the server to dst: what it has
// applied, and its latest inputs. Send one every tick. Before the first packet
// has been applied there is nothing to say, and it appends nothing.
func (p *Replica) AppendAck(dst []byte) []byte {
	if p.seq == 0 {
		return dst
	}
	var w wire.Writer
	w.Reset(dst)
	writePreamble(&w, true, p.epoch, p.seq)
	_, earlier, _ := p.applied.Encode()
	between := p.seq - p.base - 1
	w.Golomb(between, baseOrder)
	w.Bits(earlier, int(between))
	p.writeInputs(&w)
	return w.Bytes()
}

// Receive takes a packet from [Replica.AppendAck]. One that is refused changes
// nothing, and the stream carries on; [ErrStale] is routine.
func (v *Viewer) Receive(ack []byte) error {
	s, st := v.server, &v.stream
	if s == nil {
		return ErrNoViewer
	}
	if 8*len(ack) > s.packetBits() {
		return fmt.Errorf("%w: %d bytes, over the packet limit", ErrMalformed, len(ack))
	}
	var r reader
	r.reset(ack)
	epoch, seq, err := readPreamble(&r, true)
	if err != nil {
		return err
	}
	age := int16(uint16(st.seq) - seq)
	switch {
	case epoch != uint16(st.epoch):
		return ErrStale
	case age < 0 || uint64(age) >= st.seq:
		return fmt.Errorf("%w: it acknowledges a packet that was never sent", ErrMalformed)
	case age >= window:
		return ErrStale
	}
	newest := st.seq - uint64(age)
	between := r.count(baseOrder, min(window-2, newest-1))
	earlier := r.Bits(int(between))
	if newest > st.base+between+1 {
		r.fail("it leaves out packets")
	}
	v.readInputs(&r, newest)
	if err := r.finish(); err != nil {
		return err
	}
	st.lastHeard = s.now
	v.acceptInputs()
	if newest > st.base {
		st.settle(newest, earlier)
		v.settle()
	}
	if newest > st.confirmed {
		v.countFates(newest)
		st.confirmed, st.progressed = newest, s.tick
	}
	return nil
}

// settle finishes with, or queues again, whatever was in packets up to the base.
func (v *Viewer) settle() {
	v.outbox.settle(&v.stream)
	v.inputs.status.settle(&v.stream)
	v.crowd.delivery.settle(&v.stream)
}
