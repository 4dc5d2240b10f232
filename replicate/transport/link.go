package transport

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/earshot-go/earshot/replicate/transport/internal/frame"
)

const (
	// checksPerTimeout is how often a link looks for silence. Counting checks, and not
	// time, keeps a process that was itself suspended from blaming the other end.
	checksPerTimeout = 8
	// linger is the longest that a link tries to say why it is closing.
	linger = time.Second
	// repeatClose is the time between Close frames on a datagram carrier.
	repeatClose = 100 * time.Millisecond
	// longestWait is how long a frame waits for a datagram carrier that is not taking any.
	// Sending it later still would only hold up newer ones.
	longestWait = time.Second
)

// linkConfig is what the links of one server or client share.
type linkConfig struct {
	timeout    time.Duration
	queueBytes int
	began      time.Time
	counters   counters
}

// now is the clock of arrival times.
func (c *linkConfig) now() time.Duration { return time.Since(c.began) }

// link is what both ends do with a connection: queue frames each way, notice silence
// and close with a reason. It is open until end is called, which sets cause and closes
// ending. It then lingers, until abort closes the connection.
type link struct {
	conn    Conn
	cfg     *linkConfig
	in, out queue
	wake    chan struct{} // out has frames

	seated  atomic.Bool  // a Welcome has been sent or received, so pings may be
	heardAt atomic.Int64 // on cfg's clock

	cause   atomic.Pointer[CloseError]
	ending  chan struct{}
	aborted chan struct{}
	abort   func()

	mu       sync.Mutex // guards the rest
	timer    *time.Timer
	checked  int64 // heardAt at the last check
	silences int   // checks in a row that found it the same
}

func newLink(conn Conn, cfg *linkConfig) *link {
	l := &link{conn: conn, cfg: cfg, wake: make(chan struct{}, 1), ending: make(chan struct{}), aborted: make(chan struct{})}
	l.in.limit, l.out.limit = cfg.queueBytes, cfg.queueBytes
	l.heardAt.Store(int64(cfg.now()))
	l.abort = sync.OnceFunc(func() {
		close(l.aborted)
		conn.Close(l.cause.Load().Reason)
	})
	l.mu.Lock()
	defer l.mu.Unlock()
	l.timer = time.AfterFunc(cfg.timeout/checksPerTimeout, l.check)
	return l
}

// run reads and writes until the connection is closed. It passes over the frames for
// which allow, given their size, is false, and calls handle with all others but Close.
func (l *link) run(allow func(bytes int) bool, handle func(frame.Frame)) {
	var writer sync.WaitGroup
	writer.Go(func() {
		l.writeAll()
		l.abort()
	})
	l.readAll(allow, handle)
	writer.Wait()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.timer.Stop()
}

func (l *link) readAll(allow func(bytes int) bool, handle func(frame.Frame)) {
	for {
		b, err := l.conn.Read()
		if err != nil {
			l.end(lost(err))
			l.abort()
			return
		}
		l.cfg.counters.framesIn.Add(1)
		l.cfg.counters.bytesIn.Add(uint64(len(b)))
		if !allow(len(b)) {
			continue
		}
		l.heardAt.Store(int64(l.cfg.now()))
		f, err := frame.Parse(b)
		switch {
		case errors.Is(err, frame.ErrVersion):
			l.end(because(Unsupported, err.Error()))
		case err != nil:
			l.end(because(Protocol, err.Error()))
		case f.Type == frame.Close:
			cause := &CloseError{Reason: Reason(f.Reason), Text: frame.Text(string(f.Body)), Remote: true}
			l.end(cause)
			if l.cause.Load() != cause {
				l.abort() // it is the answer to ours
			}
			return
		case l.cause.Load() == nil:
			handle(f)
		}
	}
}

// lost is the cause for a carrier's error, which may itself know the other end's reason.
func lost(err error) *CloseError {
	if cause, ok := errors.AsType[*CloseError](err); ok {
		return &CloseError{Reason: cause.Reason, Text: frame.Text(cause.Text), Remote: cause.Remote, Err: cause.Err}
	}
	return &CloseError{Reason: Lost, Err: err}
}

// play handles a frame of a connection that has its seat.
func (l *link) play(f frame.Frame) {
	switch f.Type {
	case frame.Packet:
		l.push(&l.in, &f, time.Duration(l.heardAt.Load()))
	case frame.Ping:
		l.send(&frame.Frame{Type: frame.Pong})
	}
}

// send queues a frame for the other end, and never blocks.
func (l *link) send(f *frame.Frame) {
	l.push(&l.out, f, l.cfg.now())
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

func (l *link) push(q *queue, f *frame.Frame, at time.Duration) {
	if l.cause.Load() != nil || q.push(f, at) {
		return
	}
	l.cfg.counters.overflowed.Add(1)
	if l.conn.Reliable {
		l.end(because(Slow, "a queue is full"))
	}
}

func (l *link) writeAll() {
	for {
		select {
		case <-l.wake:
			if err := l.flush(); err != nil {
				l.awaitReader(err)
				return
			}
		case <-l.ending:
			l.sayClose()
			return
		}
	}
}

// awaitReader ends the link for a failed write, unless the reader finds a better
// reason first: the other end's Close may be waiting to be read.
func (l *link) awaitReader(err error) {
	select {
	case <-l.ending:
	case <-time.After(linger):
		l.end(lost(err))
	}
}

func (l *link) flush() error {
	for b, queued := range l.out.take() {
		if !l.conn.Reliable && l.cfg.now()-queued > longestWait {
			l.cfg.counters.overflowed.Add(1)
		} else if err := l.write(b); err != nil {
			return err
		}
	}
	return nil
}

func (l *link) write(b []byte) error {
	l.cfg.counters.framesOut.Add(1)
	l.cfg.counters.bytesOut.Add(uint64(len(b)))
	return l.conn.Write(b)
}

// sayClose sends what is queued and then the reason. On a datagram carrier it repeats
// the reason until that is answered, or answers the other end's.
func (l *link) sayClose() {
	cause := l.cause.Load()
	b := (&frame.Frame{Type: frame.Close, Reason: uint8(cause.Reason), Body: []byte(cause.Text)}).Append(nil)
	if cause.Remote {
		if !l.conn.Reliable {
			_ = l.write(b) // if it fails, the other end lingers
		}
		return
	}
	if cause.Reason == Lost || l.flush() != nil {
		return
	}
	for l.write(b) == nil && !l.conn.Reliable {
		select {
		case <-l.aborted:
			return
		case <-time.After(repeatClose):
		}
	}
}

// end begins to close the link, and never blocks. The first cause stands.
func (l *link) end(cause *CloseError) {
	if !l.cause.CompareAndSwap(nil, cause) {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.timer.Stop()
	l.timer = time.AfterFunc(linger, l.abort)
	close(l.ending)
}

// check pings an end that has been silent, and gives up on one that stays so.
func (l *link) check() {
	switch silences := l.countSilence(); {
	case silences >= checksPerTimeout:
		l.end(because(Timeout, "nothing was heard for "+l.cfg.timeout.String()))
	case silences > 0 && l.seated.Load():
		l.send(&frame.Frame{Type: frame.Ping})
	}
}

func (l *link) countSilence() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.cause.Load() != nil {
		return 0
	}
	l.timer.Reset(l.cfg.timeout / checksPerTimeout)
	l.silences++
	if at := l.heardAt.Load(); at != l.checked {
		l.checked, l.silences = at, 0
	}
	return l.silences
}
