package clientutils

import (
	"iter"

	"github.com/earshot-go/earshot/internal/ring"
)

// InputBuffer keeps the inputs that the server has yet to acknowledge.
type InputBuffer[I any] struct {
	inputs   ring.Ring[SequencedInput[I]]
	capacity int
	dropped  uint64
}

// NewInputBuffer returns an empty buffer for up to capacity inputs. It panics
// unless capacity is positive.
func NewInputBuffer[I any](capacity int) *InputBuffer[I] {
	must(capacity > 0, "an input buffer's capacity is not positive")
	return &InputBuffer[I]{capacity: capacity}
}

// Record adds an input, and drops the oldest if the buffer is full. It reports
// false, and does nothing, unless seq is above zero and every number held.
func (b *InputBuffer[I]) Record(seq uint64, input I) bool {
	if seq == 0 || b.Len() > 0 && seq <= b.inputs.At(b.Len()-1).Seq {
		return false
	}
	if b.Len() == b.capacity {
		b.inputs.PopFront()
		b.dropped++
	}
	b.inputs.Push(SequencedInput[I]{Seq: seq, Input: input})
	return true
}

// Acknowledge removes the inputs numbered up to and including ack.
func (b *InputBuffer[I]) Acknowledge(ack uint64) {
	for b.Len() > 0 && b.inputs.At(0).Seq <= ack {
		b.inputs.PopFront()
	}
}

// All yields each input with its number, oldest first. The buffer must not
// change meanwhile.
func (b *InputBuffer[I]) All() iter.Seq2[uint64, I] {
	return func(yield func(uint64, I) bool) {
		for i := range b.Len() {
			if held := b.inputs.At(i); !yield(held.Seq, held.Input) {
				return
			}
		}
	}
}

// Len returns the number of inputs held.
func (b *InputBuffer[I]) Len() int { return b.inputs.Len() }

// Dropped returns how many inputs have been pushed out unacknowledged. Replay
// lacks them, so a rising count means that the buffer is too short for the link.
func (b *InputBuffer[I]) Dropped() uint64 { return b.dropped }

// Clear removes every input.
func (b *InputBuffer[I]) Clear() { b.inputs.Clear() }
