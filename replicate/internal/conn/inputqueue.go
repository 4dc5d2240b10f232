package conn

import (
	"slices"
	"time"

	"github.com/earshot-go/earshot/inputschedule"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

const holdFor = time.Second

// InputConfig is what every viewer's inputs have in common.
type InputConfig struct {
	Layout      *schema.Layout // or nil
	Interval    time.Duration
	Late, Early schema.Tick
}

// burst is the most inputs that may arrive at once.
func (c *InputConfig) burst() uint64 { return uint64(c.Late+c.Early) + codec.MaxInputs }

// InputStats counts a viewer's inputs.
type InputStats struct{ Accepted, Late, Refused uint64 }

// DueInput is an input that the game should run.
type DueInput struct {
	Seq   uint64
	Saw   codec.Instant
	State []uint32 // valid until the next tick's inputs are taken
}

// InputQueue is the server's half of a viewer's inputs.
type InputQueue struct {
	cfg      *InputConfig
	stats    InputStats                        // these two outlive a stream
	schedule *inputschedule.Schedule[DueInput] // nil before the first input
	states   []uint32                          // a ring, with room for those queued and those due
	next     int                               // the place in it of the next input
	due      []DueInput
	held     []uint32    // the newest that has come due
	heldAt   schema.Tick // the tick in which it did, or 0

	// These are inputs' numbers: run <= taken <= received.
	run      uint64 // the newest whose effect, if any, is in the last tick's world
	taken    uint64 // the newest handed to the game, or passed over
	received uint64 // the newest seen

	relayed     bool        // the game says which inputs have run; this outlives a stream
	handed      uint64      // the newest handed to the game
	confirmed   uint64      // the newest that it says has run
	confirmedIn schema.Tick // the tick in which it said so

	takenFor schema.Tick // the tick for which inputs were last taken
	timing   inputTiming
	credit   inputCredit

	said     progress // in the last packet that had news of it
	delivery Delivery // of said
	incoming codec.Inputs
	acked    schema.Tick // of the packet that incoming acknowledges
}

// progress is a [codec.InputStatus] with whole numbers.
type progress struct {
	run, received uint64
	lead          schema.Tick
}

// NewInputQueue returns an empty queue.
func NewInputQueue(cfg *InputConfig) InputQueue { return InputQueue{cfg: cfg} }

// Reset drops every input, for a new stream.
func (q *InputQueue) Reset() { *q = InputQueue{cfg: q.cfg, stats: q.stats, relayed: q.relayed} }

// Stats counts the inputs so far.
func (q *InputQueue) Stats() InputStats { return q.stats }

// Lead returns how many ticks ahead the client is asked to send.
func (q *InputQueue) Lead() schema.Tick { return q.timing.leads.lead }

// Read parses the inputs after an acknowledgement of packet, for Accept.
func (q *InputQueue) Read(r *codec.Reader, packet codec.Seq, tick schema.Tick) {
	q.incoming.Read(r, q.cfg.Layout, packet, tick)
	q.acked = tick
}

// Accept schedules those of the inputs just read that are new. Current is the tick
// that the game is working on, and now the time of the one before.
func (q *InputQueue) Accept(current schema.Tick, roundTrip, now time.Duration) {
	stamps := q.incoming.Stamps
	if len(stamps) == 0 || stamps[len(stamps)-1].Seq <= q.received {
		return
	}
	if q.schedule == nil {
		q.begin(stamps[0].Seq)
	}
	silence := q.credit.accrue(current, schema.Tick(now/q.cfg.Interval), q.cfg.burst())
	first := slices.IndexFunc(stamps, func(s codec.Stamp) bool { return s.Seq > q.received })
	q.timing.arrive(stamps[first:], q.acked, current, silence, roundTrip)
	for i := first; i < len(stamps); i++ {
		q.received = stamps[i].Seq
		if i >= len(stamps)-leadSamples {
			q.timing.measure(stamps[i])
		}
		q.submit(stamps[i], q.incoming.State(i), current)
	}
}

func (q *InputQueue) begin(first uint64) {
	burst := q.cfg.burst()
	capacity := int(burst) + int(q.cfg.Early) // drain leaves at most Early waiting
	q.schedule = inputschedule.New[DueInput](inputschedule.Config{MaxLate: uint64(q.cfg.Late), MaxEarly: uint64(q.cfg.Early), Capacity: capacity})
	q.states = make([]uint32, 2*capacity*q.cfg.Layout.Width)
	q.run, q.taken = first-1, first-1
	q.timing, q.credit = inputTiming{cfg: q.cfg}, inputCredit{left: burst * inputCost}
}

// submit queues an input, or counts it as refused.
func (q *InputQueue) submit(stamp codec.Stamp, state []uint32, current schema.Tick) {
	tick, timely := q.timing.place(stamp)
	if !timely || q.credit.left < inputCost {
		q.stats.Refused++
		return
	}
	input := DueInput{stamp.Seq, codec.Instant{Tick: float64(stamp.Saw) / codec.InstantSteps, Packet: stamp.Packet}, q.states[q.next:][:len(state)]}
	verdict := q.schedule.Submit(uint64(tick), input, uint64(current))
	if !verdict.Accepted() {
		q.stats.Refused++
		return
	}
	copy(input.State, state)
	if q.next += len(state); q.next == len(q.states) {
		q.next = 0
	}
	q.timing.last = tick
	q.credit.left -= inputCost
	q.stats.Accepted++
	if tick < current {
		q.stats.Late++
	}
}

// TakeDue returns, once, the inputs due in the tick after tick.
func (q *InputQueue) TakeDue(tick schema.Tick) []DueInput {
	q.drain(tick)
	due := q.due
	q.due = q.due[:0]
	return due
}

// Held returns the newest input that has come due, unless that was long ago.
func (q *InputQueue) Held(tick schema.Tick) ([]uint32, bool) {
	q.drain(tick)
	return q.held, q.heldAt != 0 && tick+1-q.heldAt <= schema.TicksIn(holdFor, q.cfg.Interval)
}

// drain moves the inputs due in the tick after tick out of the schedule, once.
func (q *InputQueue) drain(tick schema.Tick) {
	if q.schedule == nil || q.takenFor > tick {
		return
	}
	q.AdvanceTo(tick)
	q.due = q.schedule.AppendDue(q.due[:0], uint64(tick+1))
	// Inputs pile up when a server is slow, and it is better to run them early than to refuse more.
	for ahead := tick + 2; q.schedule.Len() > int(q.cfg.Early); ahead++ {
		q.due = q.schedule.AppendDue(q.due, uint64(ahead))
	}
	q.takenFor = tick + 1
	if n := len(q.due); n > 0 {
		q.taken, q.heldAt = q.due[n-1].Seq, tick+1
		q.handed, q.held = q.taken, append(q.held[:0], q.due[n-1].State...)
	}
	if q.schedule.Len() == 0 {
		q.taken = q.received
	}
}

// AdvanceTo counts as run the inputs that were taken for a tick now closed.
func (q *InputQueue) AdvanceTo(tick schema.Tick) {
	switch {
	case q.takenFor > tick || q.confirmedIn > tick:
	case q.relayed && q.confirmed < q.handed:
		q.run = max(q.run, q.confirmed)
	default:
		q.run = q.taken
	}
}

// Confirm says that the world of the tick after tick includes the inputs up to seq. From
// then on, an input that was handed to the game counts as run only by this call.
func (q *InputQueue) Confirm(seq uint64, tick schema.Tick) {
	q.AdvanceTo(tick)
	q.relayed, q.confirmed, q.confirmedIn = true, max(q.confirmed, min(seq, q.handed)), tick+1
}

func (q *InputQueue) progress() progress {
	return progress{q.run, min(q.received, q.run+codec.MaxBacklog), q.Lead()}
}

// HasNews reports whether the client has yet to be told the present status.
func (q *InputQueue) HasNews() bool {
	return q.received != 0 && (q.progress() != q.said || q.delivery.Due())
}

// Status returns what a packet says about the inputs.
func (q *InputQueue) Status() codec.InputStatus {
	p := q.progress()
	return codec.InputStatus{Present: q.received != 0, Run: uint16(p.run), Backlog: p.received - p.run, Lead: p.lead}
}

// Sent records that the status is in the packet seq.
func (q *InputQueue) Sent(seq codec.Seq) {
	if q.HasNews() {
		q.said = q.progress()
		q.delivery.Sent(seq)
	}
}

// Settle makes the status due again if its packet was lost.
func (q *InputQueue) Settle(s *Stream) { q.delivery.Settle(s) }
