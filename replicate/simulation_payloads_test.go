package replicate_test

// Downloads and uploads: whole and in order, unless cancelled or cut off.

import (
	"bytes"
	"errors"
	"slices"

	"github.com/earshot-go/earshot/replicate"
)

// payloadQueue is one direction of a session.
type payloadQueue struct {
	open []*simPayload // in order, until both ends are done
}

type simPayload struct {
	n         int
	name      string
	data      []byte
	session   *session
	ends      [2]payloadEnd
	cancelled bool
	unwanted  bool // the receiver's schema lacks it
}

type payloadEnd struct {
	replicate.Transfer
	begun, done bool
	err         error
	progress    int
}

const sendingEnd, receivingEnd = 0, 1

var payloadNoise = noiseBytes(2 * mostPayload)

// sendPayload starts a download or an upload, unless a few are on their way.
func (s *sim) sendPayload(w *watcher) {
	s.events++
	p := &simPayload{n: s.events, data: payloadNoise[s.rng.IntN(mostPayload):][:pick(s, 0, 1, 200, 200, 1500, mostPayload)]}
	var queue *payloadQueue
	var t replicate.Transfer
	var err error
	switch down := s.chance(0.5); {
	case down && len(w.session.downloads.open) < 3:
		p.name, p.session, p.unwanted, queue = "download", w.session, w.downloads == nil, &w.session.downloads
		t = must(s.defined.downloads.Send(w.Viewer, label{p.n}, p.data))
	case !down && w.heard != nil && len(w.heard.uploads.open) < 3:
		p.name, p.session, queue = "upload", w.heard, &w.heard.uploads
		if t, err = w.uploads.Send(w.replica, label{p.n}, p.data); !s.connected(w, err) {
			return
		}
	default:
		return
	}
	queue.open, p.ends[sendingEnd] = append(queue.open, p), payloadEnd{Transfer: t, begun: true}
	t.OnDone(func(_ []byte, err error) { s.checkSent(w, p, err) })
}

func (s *sim) cancelPayload(w *watcher) {
	if open := pick(s, w.session.downloads.open, w.session.uploads.open); len(open) > 0 {
		p := pick(s, open...)
		if end := &p.ends[s.rng.IntN(2)]; end.begun && !end.done {
			p.cancelled = true
			end.Cancel()
			s.check(end.done, "%s %d goes on once cancelled", p.name, p.n)
		}
	}
}

func (s *sim) handleUploads() {
	s.ok(s.defined.uploads.Handle(s.server, func(from *replicate.Viewer, l label, t replicate.Transfer) {
		w := s.dispatching
		s.check(w != nil && w.Viewer == from, "upload %d came outside its viewer's Dispatch", l.N)
		s.beginPayload(w, &w.session.uploads, l, t)
	}))
}

func (s *sim) listenForDownloads(w *watcher) {
	s.ok(w.downloads.On(w.replica, func(l label, t replicate.Transfer) { s.beginPayload(w, &w.heard.downloads, l, t) }))
}

func (s *sim) beginPayload(w *watcher, queue *payloadQueue, l label, t replicate.Transfer) {
	i := slices.IndexFunc(queue.open, func(p *simPayload) bool { return !p.ends[receivingEnd].done })
	s.check(i >= 0 && queue.open[i].n == l.N && !queue.open[i].ends[receivingEnd].begun, "payload %d began out of turn", l.N)
	p := queue.open[i]
	p.ends[receivingEnd] = payloadEnd{Transfer: t, begun: true}
	t.OnDone(func(data []byte, err error) { s.checkReceived(w, p, data, err) })
}

func (s *sim) endPayload(w *watcher, p *simPayload, end *payloadEnd, err error) {
	s.trace.values(w, p.name, p.n, err)
	s.check(!end.done, "%s %d was done twice", p.name, p.n)
	end.done, end.err = true, err
	over, result := end.Result()
	done, size := end.Progress()
	s.check(over && errors.Is(result, err) && (err != nil || done == size), "%s %d ended with %v, and says %v at %d of %d", p.name, p.n, err, result, done, size)
}

func (s *sim) checkSent(w *watcher, p *simPayload, err error) {
	s.endPayload(w, p, &p.ends[sendingEnd], err)
	switch other := p.ends[receivingEnd]; {
	case err == nil:
		s.check(other.done && other.err == nil || p.cancelled || p.unwanted, "%s %d is said to have arrived", p.name, p.n)
	case errors.Is(err, replicate.ErrCancelled):
		s.check(p.cancelled || p.unwanted, "nobody cancelled %s %d", p.name, p.n)
		s.saw[p.name+" cancelled"]++
	case errors.Is(err, replicate.ErrNeverSent):
		s.check(p.session.over && (!other.done || other.err != nil), "%s %d is said never to have been sent", p.name, p.n)
		s.saw["payload never sent"]++
	default:
		s.check(p.session.over && errors.Is(err, replicate.ErrOutcomeUnknown), "%s %d failed: %v", p.name, p.n, err)
		s.saw["payload's outcome unknown"]++
	}
}

func (s *sim) checkReceived(w *watcher, p *simPayload, data []byte, err error) {
	s.endPayload(w, p, &p.ends[receivingEnd], err)
	if err != nil {
		s.check(errors.Is(err, replicate.ErrCancelled) && (p.cancelled || p.session.over), "%s %d failed: %v", p.name, p.n, err)
		return
	}
	s.check(bytes.Equal(data, p.data) && !errors.Is(p.ends[sendingEnd].err, replicate.ErrNeverSent), "%s %d arrived changed, or without being sent", p.name, p.n)
	s.saw[p.name]++
}

// checkProgress holds each transfer to never going back, and forgets those that are done.
func (s *sim) checkProgress(queue *payloadQueue) {
	for _, p := range queue.open {
		for i := range p.ends {
			if end := &p.ends[i]; end.begun {
				done, size := end.Progress()
				s.check(size == len(p.data) && end.progress <= done && done <= size, "%s %d went from %d to %d of %d", p.name, p.n, end.progress, done, size)
				if end.progress = done; 0 < done && done < size {
					s.saw[p.name+" under way"]++
				}
			}
		}
	}
	queue.open = slices.DeleteFunc(queue.open, func(p *simPayload) bool {
		return p.ends[sendingEnd].done && (p.ends[receivingEnd].done || p.unwanted)
	})
}
