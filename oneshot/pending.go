// Package oneshot resends a message that nothing else would repeat, such as a
// welcome or a refusal, until the peer shows that it arrived.
//
//   - Note a message as you first send it: [Pending.Declare].
//   - Each tick, learn what to resend and whom to give up on: [Pending.AppendDue].
//   - Stop when the peer answers or leaves: [Pending.Confirm].
//
// A peer may receive the message more than once, so handling it twice must be
// harmless.
package oneshot

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/earshot-go/earshot/internal/mapkey"
)

const (
	defaultRetry    = 400 * time.Millisecond
	defaultAttempts = 8
)

// Config sets the schedule of a [Pending].
type Config struct {
	// Retry is the wait after each attempt. The default is 400 ms.
	Retry time.Duration
	// Attempts is how many times a message is sent, the first included. The
	// default is 8.
	Attempts int
}

// Message is an op and the peer that it is for.
type Message[K comparable, Op any] struct {
	Key K
	Op  Op
}

// Stats counts what has become of messages.
type Stats struct {
	Declared  uint64 // messages noted, superseded ones included
	Resent    uint64 // attempts after the first
	Confirmed uint64 // messages confirmed while pending
	GaveUp    uint64 // messages whose attempts ran out
}

// Pending holds at most one unconfirmed message for each peer, for a bounded
// number of attempts. The zero value is empty and has the default schedule.
type Pending[K comparable, Op any] struct {
	cfg     Config
	entries []entry[K, Op]
	index   map[K]int // into entries
	due     []int     // scratch for AppendDue
	stats   Stats
}

type entry[K comparable, Op any] struct {
	Message[K, Op]
	serial   uint64
	deadline time.Duration
	attempts int
}

// New returns an empty set. It panics if cfg.Retry or cfg.Attempts is negative.
func New[K comparable, Op any](cfg Config) *Pending[K, Op] {
	if cfg.Retry < 0 {
		panic("oneshot: Config.Retry is negative")
	}
	if cfg.Attempts < 0 {
		panic("oneshot: Config.Attempts is negative")
	}
	return &Pending[K, Op]{cfg: cfg}
}

// Declare notes op as pending for key, and returns it for the caller to send as
// the first attempt. It supersedes any pending op for key and starts the
// schedule again. A key with a NaN in it is not noted.
func (p *Pending[K, Op]) Declare(key K, op Op, now time.Duration) Op {
	if mapkey.Invalid(key) {
		return op
	}
	p.stats.Declared++
	e := entry[K, Op]{Message[K, Op]{key, op}, p.stats.Declared, p.deadline(now), 1}
	if i, ok := p.index[key]; ok {
		p.entries[i] = e
		return op
	}
	if p.index == nil {
		p.index = map[K]int{}
	}
	p.index[key] = len(p.entries)
	p.entries = append(p.entries, e)
	return op
}

// AppendDue appends to resend the messages that should be sent again now, each
// once however overdue. It appends to gaveUp, and forgets, those whose last
// attempt has gone unanswered for a whole retry interval; such a peer is usually
// dropped. Both come in the order declared.
//
// Pass lossy as false for a transport that cannot lose a message: everything is
// then forgotten and nothing is appended.
func (p *Pending[K, Op]) AppendDue(resend, gaveUp []Message[K, Op], lossy bool, now time.Duration) (_, _ []Message[K, Op]) {
	if !lossy {
		p.Clear()
	}
	p.due = p.due[:0]
	for i := range p.entries {
		if now >= p.entries[i].deadline {
			p.due = append(p.due, i)
		}
	}
	slices.SortFunc(p.due, func(i, j int) int { return cmp.Compare(p.entries[i].serial, p.entries[j].serial) })

	earlier := len(gaveUp)
	for _, i := range p.due {
		e := &p.entries[i]
		if e.attempts >= cmp.Or(p.cfg.Attempts, defaultAttempts) {
			gaveUp = append(gaveUp, e.Message)
			p.stats.GaveUp++
			continue
		}
		e.attempts++
		e.deadline = p.deadline(now)
		resend = append(resend, e.Message)
		p.stats.Resent++
	}
	for _, m := range gaveUp[earlier:] {
		p.Remove(m.Key)
	}
	return resend, gaveUp
}

// Confirm stops resending to key, and reports whether anything was pending. Call
// it for anything that the peer could send only after receiving the op.
func (p *Pending[K, Op]) Confirm(key K) bool {
	ok := p.Remove(key)
	if ok {
		p.stats.Confirmed++
	}
	return ok
}

// Remove is [Pending.Confirm] for a peer that has left: it is not counted.
func (p *Pending[K, Op]) Remove(key K) bool {
	i, ok := p.index[key]
	if !ok {
		return false
	}
	last := len(p.entries) - 1
	p.entries[i] = p.entries[last]
	p.index[p.entries[i].Key] = i
	p.entries = slices.Delete(p.entries, last, last+1)
	delete(p.index, key)
	return true
}

// Get returns the op pending for key, if there is one.
func (p *Pending[K, Op]) Get(key K) (op Op, ok bool) {
	i, ok := p.index[key]
	if ok {
		op = p.entries[i].Op
	}
	return op, ok
}

// Len returns the number of pending messages.
func (p *Pending[K, Op]) Len() int { return len(p.entries) }

// Stats returns the counters.
func (p *Pending[K, Op]) Stats() Stats { return p.stats }

// Clear forgets every message, and keeps the counters and the memory.
func (p *Pending[K, Op]) Clear() {
	clear(p.entries)
	clear(p.index)
	p.entries = p.entries[:0]
}

// deadline saturates, so that a huge retry interval does not wrap into the past.
func (p *Pending[K, Op]) deadline(now time.Duration) time.Duration {
	retry := cmp.Or(p.cfg.Retry, defaultRetry)
	return min(now, math.MaxInt64-retry) + retry
}
