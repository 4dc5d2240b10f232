package replicate_test

import (
	"time"

	"github.com/earshot-go/earshot/clientutils"
)

// pace is how the server keeps up with real time.
type pace struct {
	overrun time.Duration // what each tick takes beyond its interval
	behind  time.Duration // lost, and not yet played out by the clients
}

// frames is a client's own time, and what it has sent and drawn.
type frames struct {
	steps     *clientutils.FixedTimestep
	lastFrame time.Duration
	nextFrame time.Duration // at the earliest
	// sendsFirst is the guide's order of calls, in which inputs are stamped before the
	// frame's packets and time are known.
	sendsFirst bool

	timed    bool // both ends are told when packets arrive
	acks     int  // sent so far
	upBudget int
	upSpent  []spending

	instant float64 // the last drawn in this stream
	drawing bool    // Replica.Advance is running

	inputs, lastInput uint64        // the newest sent, and run
	refused           uint64        // inputs, as of the last tick
	troubledUntil     time.Duration // the end of the last stall or blackout
}

// recovery is how long after a stall or a blackout a link counts as healthy again.
const recovery = 3 * time.Second

func (s *sim) newFrames() frames {
	return frames{
		steps: clientutils.NewFixedTimestep(clientutils.TimestepConfig{Step: s.interval}), lastFrame: s.now, sendsFirst: s.chance(0.5),
		timed: s.chance(0.5), upBudget: pick(s, 16_000, 128_000),
	}
}

// disturbServer freezes the server, for less than InputLate and InputEarly together,
// or changes its pace.
func (s *sim) disturbServer() {
	if s.chance(0.5) {
		s.pace.behind += pick(s, 100*time.Millisecond, 300*time.Millisecond, 1300*time.Millisecond)
		s.saw["server freeze"]++
	} else if s.pace.overrun = pick(s, 0, 0, s.interval/20, s.interval/4, s.interval); s.pace.overrun > 0 {
		s.saw["slow server"]++
	}
}

func (s *sim) hitch(w *watcher) {
	w.nextFrame = s.now + pick(s, 100*time.Millisecond, 500*time.Millisecond, time.Second, 2500*time.Millisecond)
	w.nextFrame = min(w.nextFrame, w.lastFrame+3*time.Second) // the model forgets what was served long ago
	s.saw["slow frame"]++
}

// waitForServer runs the clients through the time that the server has lost.
func (s *sim) waitForServer() {
	for s.pace.behind += s.pace.overrun; s.pace.behind >= s.interval; s.pace.behind -= s.interval {
		s.now += s.interval
		for _, w := range s.watchers {
			s.runFrame(w)
			s.receiveAcks(w)
		}
	}
}

// runFrame applies packets, draws, and sends inputs and an acknowledgement.
func (s *sim) runFrame(w *watcher) {
	if s.now < w.nextFrame {
		return
	}
	dt := s.now - w.lastFrame
	w.lastFrame = s.now
	if w.sendsFirst {
		s.sendInputs(w, dt)
	}
	s.applyPackets(w)
	s.draw(w, dt)
	if !w.sendsFirst {
		s.sendInputs(w, dt)
	}
	s.sendAck(w)
	s.trace.frame(w)
}

// bareAck is the usual most for an acknowledgement that has no input and no message, which
// always goes. Its report of heavy loss can take it up to longAck.
const bareAck, longAck = 8 * 24, 8 * 80

func (s *sim) sendAck(w *watcher) {
	if w.timed {
		w.ack = w.replica.AppendAckAt(w.ack[:0], s.now)
	} else {
		w.ack = w.replica.AppendAck(w.ack[:0])
	}
	if len(w.ack) == 0 {
		return
	}
	s.check(len(w.ack)+s.cfg.Overhead <= s.cfg.PacketLimit, "an ack of %d bytes", len(w.ack))
	if w.format == 2 && !w.sendsInputs() {
		total := s.spend(&w.upSpent, max(8*len(w.ack)-bareAck, 0))
		s.check(total <= w.upBudget || 8*len(w.ack) <= longAck, "%d bits of messages in a second, over %d", total, w.upBudget)
	}
	w.up.Send(w.ack, s.now)
	w.acks++
}

func (w *watcher) sendsInputs() bool { return w.tag%2 == 0 }

// draw holds the instant to never going back within a stream, and checks the keys drawn.
func (s *sim) draw(w *watcher, dt time.Duration) {
	w.drawing = true
	w.replica.Advance(dt)
	w.drawing = false
	instant := w.replica.Instant().Tick
	s.check(instant >= w.instant, "viewer %d's instant went back from %v to %v", w.tag, w.instant, instant)
	if instant > 0 && instant == w.instant {
		s.saw["instant held"]++
	}
	w.instant = instant
	for _, u := range w.units.Drawn(w.replica) {
		if w.format == 2 && !w.notified[u.Target] && w.draws(u.Target) {
			s.checkNamed(w, u.Target)
			s.saw["key of what is drawn and has left"]++
		} else {
			s.checkHanded(w, u.Target, "a drawn state")
		}
	}
	for _, e := range w.undrawn {
		s.check(float64(e.tick) > instant, "event %d of tick %d is not drawn at %v", e.n, e.tick, instant)
	}
	if w.format == 2 && s.lastTick()%s.drawnEvery() == 0 {
		s.checkDrawn(w)
	}
}

// drawnEvery spaces the checks of what is drawn, which are costly.
func (s *sim) drawnEvery() uint64 {
	if s.frozen {
		return 23
	}
	return 3 + uint64(s.population/16)
}

func (s *sim) sendInputs(w *watcher, dt time.Duration) {
	steps := w.steps.Advance(dt)
	if s.frozen || !w.sendsInputs() || w.replica.Tick() == 0 {
		return
	}
	for range steps {
		seq, err := w.moves.Send(w.replica, move{Fire: (w.inputs+1)%3 == 0})
		if s.connected(w, err) {
			w.inputs++
			s.check(seq == w.inputs, "inputs are misnumbered")
		}
	}
}

// runInputs holds the inputs to their order, and to none being refused on a healthy link.
func (s *sim) runInputs(w *watcher) {
	if s.lastTick() < w.darkUntil {
		w.troubledUntil = max(w.troubledUntil, s.now)
	}
	healthy := isHealthy(w.link) && (w.troubledUntil == 0 || s.now > w.troubledUntil+2*w.link.Latency+recovery)
	if refused := w.Stats().InputsRefused; refused > w.refused {
		s.check(!healthy, "%d of viewer %d's inputs were refused on a healthy link: %+v", refused-w.refused, w.tag, w.link)
		w.refused = refused
		s.saw["input refused on a bad link"]++
	}
	for _, c := range s.moves.AppendDue(nil, w.Viewer) {
		s.check(c.Seq > w.lastInput && c.Input.Fire == (c.Seq%3 == 0), "input %d ran after %d, as %v", c.Seq, w.lastInput, c.Input)
		w.lastInput = c.Seq
		s.saw["input"]++
		if healthy {
			s.saw["input on a healthy link"]++
		}
		if s.insider == nil { // a rewind shows the server every field
			s.trace.command(w, &s.kinds, c)
		}
	}
}

// isHealthy reports whether a link does no worse than delay, reorder and duplicate.
func isHealthy(l clientutils.LinkConfig) bool {
	return l == clientutils.LinkConfig{Latency: l.Latency, Jitter: l.Jitter, Reorder: l.Reorder, DuplicatePercent: l.DuplicatePercent}
}
