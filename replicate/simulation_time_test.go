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

	instant  float64  // the last drawn in this stream
	restarts []uint64 // the last tick of each stream that the replica has yet to leave

	inputs, lastInput uint64        // the newest sent, and run
	refused           uint64        // inputs, as of the last tick
	troubledUntil     time.Duration // the end of the last stall or blackout
}

// recovery is how long after a stall or a blackout a link counts as healthy again.
const recovery = 3 * time.Second

func (s *sim) newFrames() frames {
	return frames{steps: clientutils.NewFixedTimestep(clientutils.TimestepConfig{Step: s.interval}), lastFrame: s.now, sendsFirst: s.chance(0.5)}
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
	if w.ack = w.replica.AppendAck(w.ack[:0]); len(w.ack) > 0 {
		s.check(len(w.ack)+s.cfg.Overhead <= s.cfg.PacketLimit, "an ack of %d bytes", len(w.ack))
		w.up.Send(w.ack, s.now)
	}
	s.trace.frame(w, s.kinds)
}

// draw holds the instant to never going back within a stream, and checks the keys drawn.
func (s *sim) draw(w *watcher, dt time.Duration) {
	for len(w.restarts) > 0 && w.replica.Tick() > w.restarts[0] {
		w.restarts, w.instant = w.restarts[1:], 0
	}
	w.replica.Advance(dt)
	instant := w.replica.Instant().Tick
	s.check(instant >= w.instant, "viewer %d's instant went back from %v to %v", w.tag, w.instant, instant)
	if instant > 0 && instant == w.instant {
		s.saw["instant held"]++
	}
	w.instant = instant
	for _, u := range s.units.Drawn(w.replica) {
		s.checkHanded(w, u.Target, "a drawn state")
	}
}

func (s *sim) sendInputs(w *watcher, dt time.Duration) {
	steps := w.steps.Advance(dt)
	if s.frozen || w.tag%2 != 0 || w.replica.Tick() == 0 {
		return
	}
	for range steps {
		w.inputs++
		s.check(must(s.moves.Send(w.replica, move{Fire: w.inputs%3 == 0})) == w.inputs, "inputs are misnumbered")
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
		s.trace.command(w, s.kinds, c)
	}
}

// isHealthy reports whether a link does no worse than delay, reorder and duplicate.
func isHealthy(l clientutils.LinkConfig) bool {
	return l == clientutils.LinkConfig{Latency: l.Latency, Jitter: l.Jitter, Reorder: l.Reorder, DuplicatePercent: l.DuplicatePercent}
}
