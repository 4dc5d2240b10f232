package delta

import "math/bits"

// AckWindow records which recent sequence numbers have arrived: the newest, and
// the 64 before it. The zero value has seen nothing.
//
// It believes what it is told, and a far newer sequence pushes out all the rest,
// so check a packet before observing it.
type AckWindow struct {
	newest, mask uint64
	started      bool
}

// NewAckWindow returns the window that [AckWindow.Encode] described. Mask bits
// that would stand for sequences below zero are dropped.
func NewAckWindow(newest, mask uint64) AckWindow {
	return AckWindow{newest: newest, mask: mask & (1<<newest - 1), started: true}
}

// Observe records seq and reports whether it is new: false for a duplicate, and
// for anything more than 64 behind the newest.
func (w *AckWindow) Observe(seq uint64) bool {
	switch {
	case !w.started:
		*w = AckWindow{newest: seq, started: true}
	case seq > w.newest:
		w.mask = (w.mask<<1 | 1) << (seq - w.newest - 1)
		w.newest = seq
	case w.newest-seq > 64 || w.Contains(seq):
		return false
	default:
		w.mask |= 1 << (w.newest - seq - 1)
	}
	return true
}

// Contains reports whether seq has arrived and is still in the window.
func (w *AckWindow) Contains(seq uint64) bool {
	return w.started && (seq == w.newest || seq < w.newest && w.mask>>(w.newest-seq-1)&1 != 0)
}

// Encode returns the newest sequence and a mask whose bit i says that
// newest-1-i arrived, or false before the first observation.
func (w *AckWindow) Encode() (newest, mask uint64, ok bool) { return w.newest, w.mask, w.started }

// Newest returns the highest sequence observed, if there is one.
func (w *AckWindow) Newest() (uint64, bool) { return w.newest, w.started }

// Len returns the number of arrivals in the window, at most 65.
func (w *AckWindow) Len() int {
	if !w.started {
		return 0
	}
	return 1 + bits.OnesCount64(w.mask)
}

// AppendMissing appends, ascending, the sequences in the window from since on
// that have not arrived.
func (w *AckWindow) AppendMissing(dst []uint64, since uint64) []uint64 {
	for seq := max(since, w.newest-min(w.newest, 64)); seq < w.newest; seq++ {
		if !w.Contains(seq) {
			dst = append(dst, seq)
		}
	}
	return dst
}

// ContiguousBase returns the end of the unbroken run of arrivals that starts at
// from, or false if from is absent or has left the window.
func (w *AckWindow) ContiguousBase(from uint64) (uint64, bool) {
	if !w.Contains(from) {
		return 0, false
	}
	for from < w.newest && w.Contains(from+1) {
		from++
	}
	return from, true
}

// Reset forgets every observation.
func (w *AckWindow) Reset() { *w = AckWindow{} }
