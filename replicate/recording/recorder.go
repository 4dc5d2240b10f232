package recording

import (
	"cmp"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/tape"
)

// Config configures a [Recorder]. Zero fields mean defaults.
type Config struct {
	_ [0]func()

	// KeyframeEvery is the stream's time between keyframes. A shorter one makes
	// seeking faster and the file larger. The default is 10 seconds.
	KeyframeEvery time.Duration
	// Queue is how many bytes may wait for the writer. Beyond that the recorder leaves
	// a gap, until half of them are written. The default is 4 MiB.
	Queue int
}

// Stats describes a recorder.
type Stats struct {
	_ [0]func()

	Written int64 // bytes
	Queued  int   // bytes that wait for the writer
	Gaps    int   // times that the queue has filled
}

// Recorder writes a tap's stream to a file, from a goroutine of its own.
type Recorder struct {
	tap      *Tap
	cfg      Config
	frames   tape.Writer
	keyframe schema.Tick // of the last
	tick     schema.Tick // of the last packet
	begun    bool
	inGap    bool

	mu      sync.Mutex
	wake    sync.Cond // when there is more in the queue, or the recorder has stopped
	queue   []byte
	writing int // bytes that have left the queue, and are not written yet
	stopped bool
	err     error
	stats   Stats
	done    chan struct{}
}

// Record starts a file with the stream as it stands. The tap never waits for w, which
// is given whatever has been queued, as soon as it is ready for more.
func (t *Tap) Record(w io.Writer, cfg Config) (*Recorder, error) {
	if err := t.usable(); err != nil {
		return nil, err
	}
	if w == nil || cfg.KeyframeEvery < 0 || cfg.Queue < 0 {
		return nil, fmt.Errorf("%w: the writer is nil, or KeyframeEvery or Queue is negative", replicate.ErrConfig)
	}
	cfg.KeyframeEvery, cfg.Queue = cmp.Or(cfg.KeyframeEvery, 10*time.Second), cmp.Or(cfg.Queue, 4<<20)
	r := &Recorder{tap: t, cfg: cfg, tick: t.tick, done: make(chan struct{})}
	r.wake.L = &r.mu
	if t.shadow.Connected() {
		r.putKeyframe(t.keyframe())
	}
	t.sinks = append(t.sinks, r)
	go r.write(w)
	return r, nil
}

// The methods that queue records hold r.mu, which the goroutine never does while it writes.

func (r *Recorder) took(kind tape.Kind, packet []byte, rewound bool) {
	if rewound && r.begun {
		r.ended(ErrRewound)
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stopped {
		r.tap.sinks = without[sink](r.tap.sinks, r)
		return
	}
	if r.tick = r.tap.tick; !r.begun {
		r.putKeyframe(r.tap.empty)
	}
	switch queued := len(r.queue) + r.writing; {
	case r.inGap && queued > r.cfg.Queue/2:
	case r.inGap:
		r.putKeyframe(r.tap.keyframe())
	case queued >= r.cfg.Queue:
		r.inGap = true
		r.stats.Gaps++
		r.put(tape.Gap, nil)
	default:
		if r.put(kind, packet); r.tap.since(r.keyframe) >= r.cfg.KeyframeEvery {
			r.putKeyframe(r.tap.keyframe())
		}
	}
}

func (r *Recorder) putKeyframe(body []byte) {
	if len(body) > tape.MaxBody {
		r.stop(fmt.Errorf("%w: a keyframe of %d bytes, at most %d", replicate.ErrTooLarge, len(body), tape.MaxBody))
		return
	}
	r.keyframe, r.begun, r.inGap = r.tick, true, false
	r.put(tape.Keyframe, body)
}

func (r *Recorder) put(kind tape.Kind, body []byte) {
	r.queue = r.frames.Append(r.queue, kind, r.tick, body)
	r.wake.Signal()
}

func (r *Recorder) stop(err error) {
	r.stopped, r.err = true, cmp.Or(r.err, err)
	r.wake.Signal()
}

func (r *Recorder) ended(err error) {
	r.tap.sinks = without[sink](r.tap.sinks, r)
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.stopped:
		return
	case !r.begun:
		r.putKeyframe(r.tap.empty)
	case r.inGap && err == nil:
		r.putKeyframe(r.tap.keyframe())
	}
	if !r.stopped {
		r.put(tape.End, nil)
	}
	r.stop(err)
}

func (r *Recorder) write(w io.Writer) {
	defer close(r.done)
	var batch []byte
	for {
		if batch = r.exchange(batch); len(batch) == 0 {
			return
		}
		n, err := w.Write(batch)
		if err == nil && n < len(batch) {
			err = io.ErrShortWrite
		}
		r.mu.Lock()
		r.stats.Written, r.writing = r.stats.Written+int64(n), 0
		if err != nil {
			r.queue, r.err = nil, nil // this matters more than why it may have stopped
			r.stop(fmt.Errorf("recording: after %d bytes: %w", r.stats.Written, err))
		}
		r.mu.Unlock()
	}
}

// exchange waits for the next bytes to write, or returns none if there will be no more.
func (r *Recorder) exchange(written []byte) []byte {
	r.mu.Lock()
	defer r.mu.Unlock()
	for len(r.queue) == 0 && !r.stopped {
		r.wake.Wait()
	}
	batch := r.queue
	r.queue, r.writing = written[:0], len(batch)
	return batch
}

// Stop ends the file, without waiting for the writer. Closing the tap does the same.
func (r *Recorder) Stop() { r.ended(nil) }

// Wait returns once the recorder has stopped and all is written, or as soon as the
// writer fails, as on a full disk. The file is then the caller's to close. Any
// goroutine may call it.
func (r *Recorder) Wait() error {
	<-r.done
	return r.Err()
}

// Err returns what has ended the recording early, or nil. What was written until then
// can be played. Any goroutine may call it.
func (r *Recorder) Err() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.err
}

// Stats describes the recorder. Any goroutine may call it.
func (r *Recorder) Stats() Stats {
	r.mu.Lock()
	defer r.mu.Unlock()
	stats := r.stats
	stats.Queued = len(r.queue) + r.writing
	return stats
}
