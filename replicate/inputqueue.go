package replicate

import (
	"slices"
	"time"

	"github.com/earshot-go/earshot/inputschedule"
	"github.com/earshot-go/earshot/wire"
)

const (
	holdFor  = time.Second
	leadSpan = time.Second // the lead covers the slowest input of the last one or two of these
	// leadSamples is how many of a packet's newest inputs count towards the lead,
	// which so allows for the loss of two packets in a row.
	leadSamples = 3
	// inputCost is what an input takes from a credit that gains inputCost+1 a tick.
	inputCost = 16

	maxBacklog    = 255 // the most that a status reports as received but not run
	maxLead       = 1<<14 - 5
	maxStatusBits = 1 + lowBits + 15 + 25
	maxInputSeq   = 1 << 62
)

// inputQueue is the server's half of a viewer's inputs.
type inputQueue struct {
	schedule *inputschedule.Schedule[queuedInput] // made on first use
	width    int
	states   []uint32 // a ring of slots
	slots    int
	nextSlot int
	due      []queuedInput
	held     []uint32
	heldAt   uint64

	received uint64 // the newest input seen
	run      uint64 // the newest whose effect, if any, is in the last tick's world
	taken    uint64 // the newest handed to the game, or passed over
	takenFor uint64 // the tick in which that was
	stamp    uint64 // of the last input scheduled

	began            uint64 // the tick of the first input
	credit, creditAt uint64
	delays           [2]uint64 // the greatest of this span and the one before
	span             uint64
	lead             uint64

	said   inputStatus
	status delivery

	incoming       []stampedInput // of the packet being read
	incomingStates []uint32
}

type queuedInput struct {
	seq  uint64
	saw  Instant
	slot int
}

// inputStatus is what the server tells a client about its inputs.
type inputStatus struct{ received, run, lead uint64 }

func (q *inputQueue) reset() { *q = inputQueue{} }

func (q *inputQueue) state(slot int) []uint32 { return q.states[slot*q.width:][:q.width] }

// readInputs parses the inputs of an acknowledgement of the packet newest.
func (v *Viewer) readInputs(r *reader, newest uint64) {
	q, l := &v.inputs, v.server.catalog.input
	q.incoming, q.incomingStates = q.incoming[:0], q.incomingStates[:0]
	count := r.count(0, maxRepeats)
	if count == 0 {
		return
	}
	if l == nil {
		r.fail("the schema has no input")
		return
	}
	last := firstStamp(r.count(seqOrder, maxInputSeq), newest, v.stream.ticks[newest%window])
	for i := range int(count) {
		last = readStamp(r, last)
		if last.packet > newest {
			r.fail("an input is from the future")
		}
		var state []uint32
		q.incomingStates, state = extend(q.incomingStates, l.width)
		if i > 0 && r.Bool() {
			copy(state, q.incomingStates[(i-1)*l.width:])
		} else {
			l.readWhole(r, state, shapeAll)
		}
		q.incoming = append(q.incoming, last)
	}
}

// acceptInputs schedules what readInputs parsed.
func (v *Viewer) acceptInputs() {
	s, q := v.server, &v.inputs
	if len(q.incoming) == 0 {
		return
	}
	current := s.tick + 1
	late, early := s.cfg.ticks(s.cfg.InputLate), s.cfg.ticks(s.cfg.InputEarly)
	slowest := early + s.cfg.ticks(v.stats.RoundTrip) // any longer, and the client had stalled
	burst := late + early + maxRepeats
	if q.schedule == nil {
		q.schedule = inputschedule.New[queuedInput](inputschedule.Config{MaxLate: late, MaxEarly: early, Capacity: int(burst)})
		q.width, q.slots = s.catalog.input.width, 2*int(burst) // those queued, and those due
		q.states = make([]uint32, q.slots*q.width)
		q.run = q.incoming[0].seq - 1
		q.taken, q.credit, q.creditAt, q.began = q.run, burst*inputCost, current, current
	}
	q.credit = min(q.credit+min(current-q.creditAt, burst)*(inputCost+1), burst*inputCost)
	q.creditAt = current

	for i, in := range q.incoming {
		if in.seq <= q.received {
			continue
		}
		q.received = in.seq
		if delay := int64(current) - (in.stamp - in.lead); i >= len(q.incoming)-leadSamples && delay <= int64(slowest) {
			q.measure(uint64(max(delay, 0)), current/s.cfg.ticks(leadSpan))
		}
		stamp := uint64(max(in.stamp, 0))
		if current <= q.began+slowest && stamp+late < current {
			stamp = current - late // the client has yet to learn its lead
		}
		if stamp+late >= current {
			stamp = max(stamp, q.stamp) // inputs run in order
		}
		saw := Instant{Tick: float64(in.saw) / instantSteps, Packet: in.packet}
		if q.credit < inputCost || !q.schedule.Submit(stamp, queuedInput{in.seq, saw, q.nextSlot}, current).Accepted() {
			v.stats.InputsRefused++
			continue
		}
		copy(q.state(q.nextSlot), q.incomingStates[i*q.width:])
		q.nextSlot = (q.nextSlot + 1) % q.slots
		q.stamp, q.credit = stamp, q.credit-inputCost
		v.stats.InputsAccepted++
		if stamp < current {
			v.stats.InputsLate++
		}
	}
}

// measure notes how many ticks an input took from the client's clock to the server's.
func (q *inputQueue) measure(delay, span uint64) {
	if span != q.span {
		q.delays, q.span = [2]uint64{0, q.delays[0]}, span
	}
	q.delays[0] = max(q.delays[0], delay)
	q.lead = min(max(q.delays[0], q.delays[1]), maxLead)
}

// drain takes the inputs due in the tick after tick, once.
func (q *inputQueue) drain(tick uint64) {
	if q.schedule == nil || q.takenFor > tick {
		return
	}
	q.advance(tick)
	q.due = q.schedule.AppendDue(q.due[:0], tick+1)
	q.takenFor = tick + 1
	if n := len(q.due); n > 0 {
		q.taken, q.heldAt = q.due[n-1].seq, tick+1
		q.held = append(slices.Grow(q.held[:0], q.width), q.state(q.due[n-1].slot)...)
	}
	if q.schedule.Len() == 0 {
		q.taken = q.received
	}
}

// advance counts as run the inputs that were taken for a tick now closed.
func (q *inputQueue) advance(tick uint64) {
	if q.takenFor <= tick {
		q.run = q.taken
	}
}

func (q *inputQueue) current() inputStatus {
	return inputStatus{min(q.received, q.run+maxBacklog), q.run, q.lead}
}

func (q *inputQueue) hasNews() bool {
	return q.received != 0 && (q.current() != q.said || q.status.due())
}

func (q *inputQueue) writeStatus(w *wire.Writer) {
	w.Bool(q.received != 0)
	if s := q.current(); q.received != 0 {
		w.Bits(s.run, lowBits)
		w.Golomb(s.received-s.run, baseOrder)
		w.Golomb(s.lead, baseOrder)
	}
}

// sent records that the status is in the packet seq.
func (q *inputQueue) sent(seq uint64) {
	if q.hasNews() {
		q.said, q.status = q.current(), delivery{sentIn: seq}
	}
}
