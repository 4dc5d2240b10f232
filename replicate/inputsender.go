package replicate

import (
	"slices"

	"github.com/earshot-go/earshot/wire"
)

const (
	// maxRepeats is the most inputs in one acknowledgement.
	maxRepeats = 32
	// stampSlack is how many ticks earlier than need be inputs may be stamped
	// before the stamps are pulled back.
	stampSlack = 2

	seqOrder = 12
	sawOrder = 7
)

// stampedInput is an input less its content.
type stampedInput struct {
	seq    uint64
	stamp  int64 // the tick it is for
	lead   int64 // how far that was ahead of the client's clock
	saw    int64 // the tick being drawn, in instantSteps
	packet uint64
}

// maxInputBits bounds one input on the wire.
func maxInputBits(l *layout) int { return 4*96 + 1 + l.maxBits }

// firstStamp returns what the first input of an acknowledgement is coded against.
func firstStamp(seq, packet, tick uint64) stampedInput {
	return stampedInput{seq: seq, stamp: int64(tick), saw: int64(tick) * instantSteps, packet: packet}
}

func writeStamp(w *wire.Writer, in, last stampedInput) {
	w.Golomb(wire.Zigzag(in.stamp-last.stamp-1), 0)
	w.Golomb(wire.Zigzag(in.lead-last.lead), 0)
	w.Golomb(wire.Zigzag(in.saw-last.saw-instantSteps), sawOrder)
	w.Golomb(wire.Zigzag(int64(in.packet-last.packet-1)), 0)
}

func readStamp(r *reader, last stampedInput) stampedInput {
	step := func(order int) int64 { return wire.Unzigzag(r.count(order, 1<<(tickBits+9))) }
	return stampedInput{
		seq:    last.seq + 1,
		stamp:  last.stamp + 1 + step(0),
		lead:   last.lead + step(0),
		saw:    last.saw + instantSteps + step(sawOrder),
		packet: last.packet + 1 + uint64(step(0)),
	}
}

// inputSender is the client's half of the inputs.
type inputSender struct {
	recent  [maxRepeats]stampedInput // by seq
	states  []uint32                 // likewise
	scratch []uint32
	seq     uint64 // of the last input
	stamp   int64
	status  inputStatus
}

func (s *inputSender) state(seq uint64) []uint32 {
	width := len(s.scratch)
	return s.states[int(seq%maxRepeats)*width:][:width]
}

// reset gives up on every input so far. The numbers run on.
func (s *inputSender) reset() {
	s.status, s.stamp = inputStatus{received: s.seq, run: s.seq}, 0
}

// queueInput stamps the input in the scratch state. Stamps run one a tick, and
// break step only to avoid being late, or to give back a lead no longer needed.
func (p *Replica) queueInput() uint64 {
	s := &p.inputs
	clock := p.serverTick()
	want := clock + int64(s.status.lead)
	switch next := s.stamp + 1; {
	case next < want || next > want+window:
		s.stamp = want
	case next <= want+stampSlack:
		s.stamp = next
	}
	s.seq++
	at := p.Instant()
	s.recent[s.seq%maxRepeats] = stampedInput{s.seq, s.stamp, s.stamp - clock, int64(at.Tick * instantSteps), at.Packet}
	copy(s.state(s.seq), s.scratch)
	return s.seq
}

// writeInputs writes the newest unconfirmed inputs that fit.
func (p *Replica) writeInputs(w *wire.Writer) {
	s, start := &p.inputs, w.Mark()
	for count := min(s.seq-s.status.received, maxRepeats); ; count /= 2 {
		w.Undo(start)
		w.Golomb(count, 0)
		if count == 0 {
			return
		}
		last := firstStamp(s.seq-count, p.seq, p.tick)
		w.Golomb(last.seq, seqOrder)
		for i := range count {
			in := s.recent[(last.seq+1)%maxRepeats]
			writeStamp(w, in, last)
			same := i > 0 && slices.Equal(s.state(in.seq), s.state(last.seq))
			if i > 0 {
				w.Bool(same)
			}
			if !same {
				p.catalog.input.writeWhole(w, s.state(in.seq), shapeAll)
			}
			last = in
		}
		if w.Len() <= 8*p.packetBytes {
			return
		}
	}
}

// readStatus returns the status after a packet, which may leave it as it was.
func (s *inputSender) readStatus(r *reader) inputStatus {
	if !r.Bool() {
		return s.status
	}
	behind := uint64(uint16(s.seq) - uint16(r.Bits(lowBits)))
	backlog, lead := r.count(baseOrder, maxBacklog), r.count(baseOrder, maxLead)
	if behind > s.seq || backlog > behind {
		return s.status // it is about the inputs of an earlier replica, or of long ago
	}
	run := s.seq - behind
	return inputStatus{max(run+backlog, s.status.received), max(run, s.status.run), lead}
}
